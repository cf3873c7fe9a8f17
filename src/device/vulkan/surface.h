// The Vulkan surface of a program's window.
#pragma once

#include "device/vulkan/driver.h"

#include <luxel/window.h>

// Leaves `surface` null if the driver has no extension for that window system.
VkResult surface_create(const Driver *vk, const lx_window *window, VkSurfaceKHR *surface);
