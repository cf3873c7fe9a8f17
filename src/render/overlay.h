// The overlay: the lines, sprites and text that a program has asked to have drawn over the next frame.
#pragma once

#include "asset/material.h"
#include "base/array.h"

#include <luxel/overlay.h>

typedef enum OverlayCommandKind { OVERLAY_LINE, OVERLAY_BILLBOARD, OVERLAY_QUAD, OVERLAY_CHARACTER } OverlayCommandKind;

typedef struct OverlayCommand {
    OverlayCommandKind kind;
    lx_sprite sprite; // Of a line, the centre is its start and size.y its width.
    lx_vec3 line_end;
    uint32_t content; // A character; else an index among the textures, or NONE.
    bool depth_test, additive, fogged, lit;
} OverlayCommand;

typedef struct Overlay {
    ARRAY(OverlayCommand) commands;
    ARRAY(TextureUse) textures; // Their images are held.
} Overlay;

void overlay_clear(Overlay *overlay); // Keeps its memory.
void overlay_free(Overlay *overlay);
