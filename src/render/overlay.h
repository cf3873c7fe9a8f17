// What a program has asked to have laid over the next frame, and the memory in which a frame prepares it.
#pragma once

#include "asset/material.h"
#include "base/array.h"

#include "kernels/stamp_pixels.h"

#include <luxel/overlay.h>

typedef enum MarkKind { MARK_LINE, MARK_BILLBOARD, MARK_QUAD, MARK_CHARACTER } MarkKind;

typedef struct Mark {
    MarkKind kind;
    lx_sprite sprite; // Of a line, the centre is its start and size.y its width.
    lx_vec3 line_end;
    uint32_t content; // A character; else a place among the textures, or NONE.
    bool depth_test, additive;
} Mark;

typedef struct Overlay {
    ARRAY(Mark) marks;
    ARRAY(TextureUse) textures; // Their images are held.
} Overlay;

void overlay_clear(Overlay *overlay); // Keeps its memory.
void overlay_free(Overlay *overlay);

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
