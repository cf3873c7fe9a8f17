// The overlay: the lines, sprites, triangles and text that a program has asked to have drawn over the next frame.
#pragma once

#include "asset/material.h"
#include "render/glyph_atlas.h"

#include <luxel/overlay.h>

typedef enum OverlayCommandKind {
    OVERLAY_LINE,
    OVERLAY_BILLBOARD,
    OVERLAY_QUAD,      // This and those below lie on the screen.
    OVERLAY_CHARACTER, // Of Luxel's own font.
    OVERLAY_GLYPH,
    OVERLAY_TRIANGLES
} OverlayCommandKind;

typedef struct OverlayCommand {
    OverlayCommandKind kind;
    lx_sprite sprite; // Of a line, the centre is its start and size.y its width.
    lx_vec3 line_end;
    uint32_t content; // A character, a word of the atlas or a batch of triangles; else a texture, or NONE.
    bool depth_test, additive, fogged, lit;
} OverlayCommand;

typedef struct TriangleBatch {
    size_t first, end; // Of the corners.
    uint32_t texture;  // Or NONE.
    lx_vec2 clip_top_left, clip_bottom_right;
} TriangleBatch;

typedef struct Overlay {
    ARRAY(OverlayCommand) commands;
    ARRAY(TextureUse) textures; // Their images are held.
    ARRAY(TriangleBatch) batches;
    ARRAY(lx_vertex) corners; // Three a triangle.
    GlyphAtlas atlas;
} Overlay;

void overlay_clear(Overlay *overlay); // Keeps its memory, and its glyphs.
void overlay_free(Overlay *overlay);
