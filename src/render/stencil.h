// The stencil. A frame only records which instances have a value; the mask is made from the visibility buffer when it
// is read.
#pragma once

#include "render/frame.h"

// Fills a byte for each pixel of the frame that was last drawn.
bool frame_read_stencil(Context *cx, const Frame *frame, uint8_t *mask);
