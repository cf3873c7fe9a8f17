// Hands frames to a program's own Vulkan code, with no copy through the host. luxel.h does not include this header.
//
// The handles are those of vulkan_core.h, declared here so that this header needs none of Vulkan's.
//
// Units: pixels and bytes.
// Ownership: every handle is the app's. Destroy none of them.
// Threads: one call at a time on an app, from any thread. Using the queue counts as such a call.
#ifndef LUXEL_VULKAN_H
#define LUXEL_VULKAN_H

#include <luxel/core.h>

typedef struct lx_vulkan_frame {
    uint32_t struct_size;
    uint32_t queue_family;

    // These last until the app is destroyed or its device is lost. Destroy what you make with them before that.
    // The queue has compute and transfer; use it only between calls on the app.
    void (*get_instance_proc_addr)(void); // A PFN_vkGetInstanceProcAddr.
    struct VkInstance_T *instance;
    struct VkPhysicalDevice_T *physical_device;
    struct VkDevice_T *device;
    struct VkQueue_T *queue;

    // These last until the next lx_render(), which waits for transfers and compute shaders submitted before it. The
    // buffer is for storage and transfer, and its pixels are complete: packed, top row first, and of a VkFormat that
    // follows the render options' `format` and `srgb`.
    struct VkBuffer_T *buffer;
    uint64_t offset, size;
    uint32_t width, height;
    uint32_t format;
    uint64_t device_address; // Of the first pixel.
} lx_vulkan_frame;
#define lx_vulkan_frame_DEFAULTS LX_SIZED(lx_vulkan_frame)

// The latest frame. LX_ERROR_NO_DEVICE unless the app draws on a GPU.
LX_API lx_status lx_get_vulkan_frame(lx_app *app, lx_vulkan_frame *frame);

#endif
