// Eye adaptation: automatic exposure and white balance follow what is metered, over time.
#pragma once

#include "world/world.h"

typedef enum AdaptedValue {
    ADAPTED_WHITE,
    ADAPTED_BRIGHTEST,
    ADAPTED_MIRED,
    ADAPTED_TINT,
    ADAPTED_VALUES
} AdaptedValue;

// All zeros is one that has seen nothing.
typedef struct Adaptation {
    float earlier[ADAPTED_VALUES], values[ADAPTED_VALUES]; // Of the frame before, and of this one. NaN for none.
    bool under_way;                                        // A value has not yet reached what was metered.

    // Of the latest frame, by which a cut is known.
    lx_entity camera; // Null makes the next frame a cut.
    double eye[3];
    float distance;
    uint32_t show;
} Adaptation;

struct Frame;

// Moves a value toward `metered`, and returns it. Where that is NaN, it stays as it was, which may be NaN too.
float adapt(struct Frame *frame, AdaptedValue which, float metered);
