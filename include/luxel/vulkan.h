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

// A frame on the GPU, and the Vulkan objects that it belongs to. The instance, the devices and the queue last until the
// app is destroyed or its device is lost; destroy what you make with them before that. The buffer lasts until the next
// lx_render(), which waits for transfers and compute shaders submitted before it.
typedef struct lx_vulkan_frame {
    uint32_t struct_size;  // Set by LX_DESC.
    uint32_t queue_family; // The family of `queue`.

    void (*get_instance_proc_addr)(void);       // A PFN_vkGetInstanceProcAddr.
    struct VkInstance_T *instance;              // A VkInstance.
    struct VkPhysicalDevice_T *physical_device; // A VkPhysicalDevice.
    struct VkDevice_T *device;                  // A VkDevice.
    struct VkQueue_T *queue; // A VkQueue with compute and transfer. Use it only between calls on the app.

    // A VkBuffer for storage and transfer. Its pixels are complete, packed, and top row first.
    struct VkBuffer_T *buffer;
    uint64_t offset, size;   // Where the pixels lie in the buffer, in bytes.
    uint32_t width, height;  // The frame's size in pixels.
    uint32_t format;         // A VkFormat, which follows the render options' `format` and `srgb`.
    uint64_t device_address; // The buffer device address of the first pixel.
} lx_vulkan_frame;
#define lx_vulkan_frame_DEFAULTS LX_SIZED(lx_vulkan_frame)

// Describes the latest frame. LX_ERROR_NO_DEVICE unless the app draws on a GPU.
LX_API lx_status lx_get_vulkan_frame(lx_app *app, lx_vulkan_frame *frame);

#endif
