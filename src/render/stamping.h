// The memory in which a frame prepares its overlay.
#pragma once

#include "base/array.h"
#include "kernels/stamp_pixels.h"

// The marks as rectangles of pixels, in the order in which they are drawn.
typedef struct Stamping {
    ARRAY(Stamp) stamps;
    ARRAY(Texture) textures;
    Indices strokes;
    ARRAY(StampTile) tiles;
    Indices entries;
} Stamping;

void stamping_free(Stamping *stamping);

// Fills the frame's stamps and strokes from its overlay.
struct Frame;
bool place_stamps(Context *cx, struct Frame *frame);
