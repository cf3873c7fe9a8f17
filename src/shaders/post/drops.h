// Raindrops and snowflakes. None is stored from frame to frame: each has a place in a box that repeats in all
// directions and travels with the fall, and is drawn in the copy of it that lies before the camera. Each level's box is
// twice as wide as the last, and each of its drops stands for more real ones.
#ifndef SHADERS_POST_DROPS_H
#define SHADERS_POST_DROPS_H

#include "shaders/frame/camera.h"

#define SMALLEST_BOX 3.0f // In metres. Nearer than an eighth of that, a drop would be out of focus.
#define DROP_LEVELS 5u
#define DROP_BITS 16u
#define DROP_COUNT (DROP_LEVELS * 12288u)
#define SPEED_STEPS 8u // A drop's speed is a whole number of these parts of the mean, so that its travel can wrap.

// One on the screen.
STRUCT(Drop) {
    float opacity; // 0 if it is not drawn.
    Float2 head, tail;
    float radius;
    float distance; // From the camera.
    Float3 nits;
};
DEVICE_ARRAY(Drops, Drop, 4)

STRUCT(Fall) {
    float share;     // Of the drops.
    Float3 velocity; // In metres a second.
    Float3 travel;   // In widths of the smallest box.
};

STRUCT(DropArgs) {
    SceneAddress scene;
    ViewAddress view;
    VisibilityBuffer visibility;
    Drops drops;
    Uints strongest; // For each pixel, the opacity of the drop that covers most of it, above that drop's index.
    Fall rain, snow;
    float box;      // The width of the smallest.
    float depth;    // For an orthographic camera, that of the boxes' centre. They all have the same width.
    uint lane_bits; // 2 to this power of invocations draw each drop.
    uint padding;
};

#endif
