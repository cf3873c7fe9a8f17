// A .vox file's keyframes, as a clip.
#pragma once

#include "asset/model.h"

#define VOX_FRAMES_A_SECOND 12.0 // The file does not say.

typedef struct Keyframe {
    uint32_t node; // Of the model.
    double frame;
    double period; // After how many frames the node's keyframes repeat. Infinite if they do not.
    Pose pose;
} Keyframe;

// Each node's come in a row, in order of frame.
typedef ARRAY(Keyframe) Keyframes;

// Gives a model of several frames the clip "frames". Positions are interpolated, and all else holds until it changes.
bool vox_add_clip(Context *cx, ModelAsset *model, const Keyframes *keyframes);
