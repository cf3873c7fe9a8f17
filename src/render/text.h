// Setting text: from characters to the overlay's commands.
#pragma once

#include "render/overlay.h"

#define TEXT_FONTS 2 // A text's font, and its fallback.

// Measures the text, and adds its characters unless `overlay` is null. Either font may be null.
bool set_text(Context *cx, Overlay *overlay, const lx_text *text, Font *const fonts[TEXT_FONTS], lx_vec2 *size);
