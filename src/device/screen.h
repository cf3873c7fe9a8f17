// Where a GPU device's pixels can go besides the host: to a window, or to a program's own Vulkan code.
#pragma once

#include "device/device.h"

#include <luxel/vulkan.h>
#include <luxel/window.h>

typedef struct Screen Screen;

Screen *screen_open(Context *cx, Device *gpu, const lx_window *window);
void screen_close(Screen *screen); // Accepts null.

typedef struct ScreenShape {
    uint32_t width, height; // 0 while the window is minimised.
    bool translucent, blue_first;
} ScreenShape;

// Follows the window, and gives the shape that it wants. The size that is passed in serves where the program decides.
bool screen_fit(Context *cx, Screen *screen, ScreenShape *shape);
bool screen_show(Context *cx, Screen *screen, const Buffer *pixels); // Four bytes each, sRGB, in that shape.

// Fills in all but the sizes.
void vulkan_describe(const Buffer *pixels, bool blue_first, bool srgb, lx_vulkan_frame *frame);
