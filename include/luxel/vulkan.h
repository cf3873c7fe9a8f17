// Sharing a Vulkan device with a program's own code, and handing it frames with no copy through the host. luxel.h does
// not include this header.
//
// The handles are those of vulkan_core.h, declared here so that this header needs none of Vulkan's.
//
// Units: pixels and bytes.
// Ownership: the handles that you give stay yours, and must outlive the app. Any others are the app's.
// Threads: one call at a time on an app, from any thread. Using the queue counts as such a call.
#ifndef LUXEL_VULKAN_H
#define LUXEL_VULKAN_H

#include <luxel/app.h>

// The features that a device is to be made with.
typedef struct VkPhysicalDeviceFeatures2 lx_vulkan_features;

// A program's own Vulkan objects.
typedef struct lx_vulkan_device {
    uint32_t struct_size;  // Set by LX_DESC.
    uint32_t queue_family; // The family of `queue`, which must be among lx_vulkan_needs' `queue_families`.

    void (*get_instance_proc_addr)(void);       // A PFN_vkGetInstanceProcAddr, through which Luxel finds all it calls.
    struct VkInstance_T *instance;              // A VkInstance, made with an `apiVersion` of 1.2 or later.
    struct VkPhysicalDevice_T *physical_device; // A VkPhysicalDevice.
    struct VkDevice_T *device;                  // A VkDevice.
    struct VkQueue_T *queue;                    // A VkQueue, which Luxel uses only within calls on the app.
    // What `device` was made with, from which Luxel sees what is enabled. It is read at once, and not kept.
    const struct VkDeviceCreateInfo *create_info;
} lx_vulkan_device;
#define lx_vulkan_device_DEFAULTS LX_SIZED(lx_vulkan_device)

// What Luxel needs of a device, besides its features.
typedef struct lx_vulkan_needs {
    uint32_t struct_size;      // Set by LX_DESC.
    uint32_t queue_families;   // A bit for each family that Luxel can work on.
    uint32_t extension_count;  // How many device extensions to enable.
    const char *extensions[8]; // Their names, which are never freed.
} lx_vulkan_needs;
#define lx_vulkan_needs_DEFAULTS LX_SIZED(lx_vulkan_needs)

// Tells what to enable, before a device is made: of `gpu` it reads only the function, the instance and the physical
// device. It turns on Luxel's features in `features`, which are those that you will make the device with, and leaves
// the others alone. Their chain must have a VkPhysicalDeviceVulkan12Features. If it also has the structs for ray
// queries and acceleration structures, Luxel asks for those where the GPU has them. LX_ERROR_NO_DEVICE if the GPU will
// not do. It needs no app, and `error` may be null.
LX_API lx_status lx_get_vulkan_needs(const lx_vulkan_device *gpu, lx_vulkan_features *features, lx_vulkan_needs *needs,
                                     lx_error *error);

// As lx_app_create(), on the program's device. The descriptor's `device`, `gpu` and `async_device` are not used. The
// app has no window of its own, so the program presents its frames.
LX_API lx_app *lx_app_create_on_vulkan(const lx_app_desc *desc, const lx_vulkan_device *gpu, lx_error *error);

// A frame on the GPU, and the Vulkan objects that it belongs to. Those that the app made last until it is destroyed or
// its device is lost; destroy what you make with them before that. The frame is complete, so work that you submit to
// the queue needs no barrier or semaphore to read it. The buffer lasts until the next lx_render(), which waits for all
// that was submitted to the queue before it.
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
    uint32_t format;         // A VkFormat. The image's follows the render options' `format` and `srgb`.
    uint64_t device_address; // The buffer device address of the first pixel.
} lx_vulkan_frame;
#define lx_vulkan_frame_DEFAULTS LX_SIZED(lx_vulkan_frame)

// Describes the latest frame. LX_ERROR_NO_DEVICE unless the app draws on a GPU.
LX_API lx_status lx_get_vulkan_frame(lx_app *app, lx_vulkan_frame *frame);

// Describes its depth likewise, as VK_FORMAT_R32_SFLOAT, with the values of lx_read_depth().
LX_API lx_status lx_get_vulkan_depth(lx_app *app, lx_vulkan_frame *depth);

#endif
