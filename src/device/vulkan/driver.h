// A Vulkan device and its queues. volk opens the loader at run time.
#pragma once

#include "device/import.h"

#include <volk.h>

// Debian 12's volk has a table for a device's functions, but only globals for an instance's, and each app has its own.
// clang-format off
#define INSTANCE_FUNCTIONS(X)                                                                                      \
    X(DestroyInstance) X(EnumeratePhysicalDevices) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceFeatures2)    \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties) X(CreateDevice)                 \
    X(CreateDebugUtilsMessengerEXT) X(DestroyDebugUtilsMessengerEXT)                          \
    X(EnumerateDeviceExtensionProperties) X(DestroySurfaceKHR) X(GetPhysicalDeviceSurfaceSupportKHR)               \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR) X(GetPhysicalDeviceSurfaceFormatsKHR)                               \
    X(GetPhysicalDeviceSurfacePresentModesKHR) X(GetPhysicalDeviceProperties2) X(GetDeviceProcAddr)
// clang-format on

#define RAY_QUERIES_SWITCH "LUXEL_RAY_QUERIES" // An environment variable. At 0 they are not used.

typedef struct Driver {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    bool is_imported; // The instance, the device and the queue are a program's.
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
    bool runs_other_work;     // A program may use the queue for more than transfers and compute shaders.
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
bool driver_import(Context *cx, Driver *vk, const ImportedGpu *imported);
void driver_close(Driver *vk);

typedef struct DeviceExtensions {
    const char *names[5];
    uint32_t count;
} DeviceExtensions;

// The steps that those two share. They need the instance, the physical device, and the device and its queue family.
void driver_load_instance(Driver *vk);
bool driver_choose_extensions(Context *cx, Driver *vk, bool wants_ray_queries, DeviceExtensions *extensions);
void driver_load_device(Driver *vk);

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
