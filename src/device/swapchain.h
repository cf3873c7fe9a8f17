// Where a GPU device's pixels can go besides the host: to a window, or to a program's own Vulkan code.
#pragma once

#include "device/device.h"

#include <luxel/vulkan.h>
#include <luxel/window.h>

typedef struct Swapchain Swapchain;

Swapchain *swapchain_open(Context *cx, Device *gpu, const lx_window *window);
void swapchain_close(Swapchain *swapchain); // Accepts null.

typedef struct SwapchainFormat {
    uint32_t width, height; // 0 while the window is minimised.
    bool translucent, blue_first;
} SwapchainFormat;

// Follows the window, and gives the format that it wants. The size that is passed in serves where the program decides.
bool swapchain_fit(Context *cx, Swapchain *swapchain, SwapchainFormat *format);
bool swapchain_present(Context *cx, Swapchain *swapchain,
                       const Buffer *pixels); // Four bytes each, sRGB, in that format.

// Each fills in all but the sizes.
void vulkan_describe_image(const Buffer *pixels, bool blue_first, bool srgb, lx_vulkan_frame *frame);
void vulkan_describe_depth(const Buffer *pixels, lx_vulkan_frame *frame);
