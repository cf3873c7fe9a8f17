// A frame's depth, which is made only for a program that asks for it.
#pragma once

#include "render/frame.h"

// Fills FRAME_DEPTH from the frame that was drawn last, as lx_read_depth() describes.
bool frame_make_depth(Context *cx, Frame *frame);
