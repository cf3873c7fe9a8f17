// Shows frames in a window. Those that the CPU draws go by way of a GPU device of the presenter's own.
#pragma once

#include "render/frame.h"

#include <luxel/window.h>

typedef struct Presenter Presenter;

// `gpu` shows the frames of a CPU device.
Presenter *presenter_create(Context *cx, Device *device, const lx_window *window, DeviceChoice gpu);
void presenter_destroy(Presenter *presenter); // Accepts null.

// Stretches the frame's image to the window, and draws the overlay's quads and text over that. The size is for a
// window that takes its own from what is shown in it, as Wayland's do.
bool presenter_show(Context *cx, Presenter *presenter, const Frame *frame, const Overlay *overlay, uint32_t width,
                    uint32_t height);
