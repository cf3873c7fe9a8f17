// A Vulkan device and its queues. volk opens the loader at run time.
#pragma once

#include "device/device.h"

#include <volk.h>

// Debian 12's volk has a table for a device's functions, but only globals for an instance's, and each app has its own.
// clang-format off
#define INSTANCE_FUNCTIONS(X)                                                                                      \
    X(DestroyInstance) X(EnumeratePhysicalDevices) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceFeatures2)    \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties) X(CreateDevice)                 \
    X(CreateDebugUtilsMessengerEXT) X(DestroyDebugUtilsMessengerEXT)                          \
    X(EnumerateDeviceExtensionProperties) X(DestroySurfaceKHR) X(GetPhysicalDeviceSurfaceSupportKHR)               \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR) X(GetPhysicalDeviceSurfaceFormatsKHR)                               \
    X(GetPhysicalDeviceSurfacePresentModesKHR) X(GetPhysicalDeviceProperties2)
// clang-format on

#define RAY_QUERIES_SWITCH "LUXEL_RAY_QUERIES" // An environment variable. At 0 they are not used.

typedef struct Driver {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    bool has_surfaces, has_swapchains, has_ray_queries;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkPhysicalDeviceAccelerationStructurePropertiesKHR structure_limits; // With ray queries.
    VkDevice device;
    uint32_t queue_family, timestamp_bits;
    VkQueue queue;
    uint32_t graphics_family; // For presenting. The same as the other where there is no second.
    VkQueue graphics_queue;
    atomic_bool *lost; // Raised when any call finds the device lost.

    atomic_flag complaint_claimed; // The layers may call from threads of their own.
    atomic_bool has_complaint;
    char complaint[480]; // The validation layers' first.

#define DECLARE_FUNCTION(name) PFN_vk##name name;
    INSTANCE_FUNCTIONS(DECLARE_FUNCTION)
#undef DECLARE_FUNCTION
    struct VolkDeviceTable table;
} Driver;

// `vk` starts as zeros, does not move, and is closed whatever the result.
bool driver_open(Context *cx, Driver *vk, DeviceChoice choice);
void driver_close(Driver *vk);

// Makes the messenger through which the validation layers complain to `vk`. driver_open() does so when it validates.
bool driver_listen(Context *cx, Driver *vk);

// Fails if `result` is an error, or if the validation layers have ever complained. `action` completes "could not".
bool driver_check(Context *cx, Driver *vk, VkResult result, const char *action);

// An allocation, and one buffer that spans it.
typedef struct MemoryBlock {
    VkDeviceMemory memory;
    VkBuffer buffer;
    VkDeviceSize size;
    VkDeviceAddress address;
    uint8_t *mapped; // Null unless it is on the host.
} MemoryBlock;

bool block_create(Context *cx, Driver *vk, VkDeviceSize size, bool on_host, MemoryBlock *block);
void block_destroy(Driver *vk, MemoryBlock *block); // Accepts zeros. No work may still use it.
