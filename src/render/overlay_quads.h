// The memory in which a frame prepares its overlay.
#pragma once

#include "base/array.h"
#include "shaders/post/draw_overlay.h"

// The commands as rectangles of pixels, in the order in which they are drawn.
typedef struct OverlayQuadList {
    ARRAY(OverlayQuad) quads;
    ARRAY(BillboardLight) lights;
    ARRAY(Texture) textures;
    Indices strokes;
    ARRAY(OverlayTile) tiles;
    Indices entries;
} OverlayQuadList;

void quad_list_free(OverlayQuadList *quad_list);

// Fills the frame's quads and strokes from its overlay.
struct Frame;
bool build_overlay_quads(Context *cx, struct Frame *frame);
