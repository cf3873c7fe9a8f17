// Shows pictures in a window. Those that the CPU draws go by way of a GPU device of the presenter's own.
#pragma once

#include "device/device.h"

#include <luxel/window.h>

typedef struct Presenter Presenter;

Presenter *presenter_create(Context *cx, Device *device, const lx_window *window, bool validate);
void presenter_destroy(Presenter *presenter); // Accepts null.

// `picture` is sRGB, times alpha.
bool presenter_show(Context *cx, Presenter *presenter, const Buffer *picture, uint32_t width, uint32_t height,
                    bool translucent);
