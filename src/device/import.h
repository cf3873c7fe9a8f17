// A Vulkan device that a program has made, and shares with its app.
#pragma once

#include "device/device.h"

#include <luxel/vulkan.h>

// All zeros is none.
typedef struct ImportedGpu {
    lx_vulkan_device handles; // Without their `create_info`.
    bool has_ray_queries;
    char name[256];
} ImportedGpu;

// As lx_get_vulkan_needs(). It reads only the instance and the physical device.
bool vulkan_find_needs(Context *cx, const lx_vulkan_device *gpu, lx_vulkan_features *features, lx_vulkan_needs *needs);

// Refuses a device that lacks what Luxel needs, or was made without it.
bool vulkan_check_import(Context *cx, const lx_vulkan_device *gpu, ImportedGpu *imported);

Device *device_import(Context *cx, const ImportedGpu *imported);
