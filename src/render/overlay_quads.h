// The memory in which a frame prepares its overlay, and the steps by which it does.
#pragma once

#include "render/overlay.h"
#include "shaders/post/draw_overlay.h"

// The commands as rectangles and triangles of pixels.
typedef struct OverlayQuadList {
    ARRAY(OverlayQuad) quads;
    ARRAY(OverlayTriangle) triangles;
    Indices order; // Of drawing, as entries.
    ARRAY(BillboardLight) lights;
    ARRAY(Texture) textures;
    Indices strokes;
    ARRAY(OverlayTile) tiles;
    Indices entries;
    uint32_t atlas_generation; // The device has so many bytes of that generation of the glyph atlas.
    size_t atlas_bytes;
} OverlayQuadList;

void quad_list_free(OverlayQuadList *quad_list);

struct Frame;

// Fills the frame's quads, strokes, triangles and order from its overlay.
bool build_overlay_quads(Context *cx, struct Frame *frame);
bool add_overlay_triangles(Context *cx, struct Frame *frame, const TriangleBatch *batch);

// Fills its tiles and their entries. It leaves only the tiles that have any.
bool bin_overlay(Context *cx, struct Frame *frame);
