#ifndef __clang_analyzer__ // The linter is not to look inside volk.
#define VOLK_IMPLEMENTATION
#endif
#include "device/vulkan/physical_device.h"

#include "os/path.h"
#include "os/thread.h"

#include <stdio.h>
#include <stdlib.h>

static OsMutex volk_lock; // Guards volk's globals, which are only passed through.

bool driver_check(Context *cx, Driver *vk, VkResult result, const char *action) {
    if (result == VK_ERROR_DEVICE_LOST) *vk->lost = true;
    if (vk->has_complaint) return fail(cx, LX_ERROR_DEVICE_LOST, "Vulkan validation: %s", vk->complaint);
    switch (result) {
    case VK_SUCCESS: return true;
    case VK_ERROR_OUT_OF_HOST_MEMORY: return fail(cx, LX_ERROR_OUT_OF_MEMORY, "could not %s: out of memory", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS: return fail(cx, LX_ERROR_OUT_OF_MEMORY, "could not %s: out of GPU memory", action);
    case VK_ERROR_DEVICE_LOST: return fail(cx, LX_ERROR_DEVICE_LOST, "could not %s: the GPU was lost", action);
    case VK_ERROR_INCOMPATIBLE_DRIVER: return fail(cx, LX_ERROR_NO_DEVICE, "no GPU: no Vulkan driver is installed");
    case VK_ERROR_LAYER_NOT_PRESENT:
        return fail(cx, LX_ERROR_NO_DEVICE, "Vulkan's validation layers are not installed");
    default:
        return fail(cx, vk->device ? LX_ERROR_DEVICE_LOST : LX_ERROR_NO_DEVICE, "could not %s: Vulkan error %d", action,
                    (int)result);
    }
}

static VkBool32 keep_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
                               const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity, (void)type;
    Driver *vk = user;
    if (atomic_flag_test_and_set(&vk->complaint_claimed)) return VK_FALSE;
    snprintf(vk->complaint, sizeof vk->complaint, "%s", data->pMessage);
    vk->has_complaint = true;
    return VK_FALSE;
}

bool driver_listen(Context *cx, Driver *vk) {
    VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = keep_complaint,
        .pUserData = vk,
    };
    return driver_check(cx, vk, vk->CreateDebugUtilsMessengerEXT(vk->instance, &info, NULL, &vk->messenger),
                        "listen to the validation layers");
}

#define MOST_EXTENSIONS 512
#define PORTABILITY_SUBSET "VK_KHR_portability_subset" // A device that has it must be opened with it.

static bool is_listed(const VkExtensionProperties *list, uint32_t count, const char *name) {
    while (count && strcmp(list[count - 1].extensionName, name) != 0) count--;
    return count > 0;
}

static bool holds_absolute_path(const char *variable) {
    const char *value = getenv(variable);
    return value && os_path_is_absolute(value);
}

// A window may come at any time, so every kind that there can be gets its extension. Given Wayland's, Mesa looks for a
// compositor at once, and libwayland prints an error where the environment names no place for one.
static void add_surface_extensions(Driver *vk, const VkExtensionProperties *list, uint32_t count, const char **names,
                                   uint32_t *name_count) {
    static const char *const wanted[] = {"VK_KHR_surface",       "VK_KHR_xlib_surface",  "VK_KHR_xcb_surface",
                                         "VK_KHR_win32_surface", "VK_EXT_metal_surface", "VK_KHR_wayland_surface"};
    vk->has_surfaces = is_listed(list, count, wanted[0]);
    bool wayland = holds_absolute_path("XDG_RUNTIME_DIR") || holds_absolute_path("WAYLAND_DISPLAY");
    for (size_t i = 0; vk->has_surfaces && i < COUNT_OF(wanted) - !wayland; i++)
        if (is_listed(list, count, wanted[i])) names[(*name_count)++] = wanted[i];
}

void driver_load_instance(Driver *vk) {
#define LOAD(name) vk->name = (PFN_vk##name)vk->GetInstanceProcAddr(vk->instance, "vk" #name);
    INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
}

static bool open_instance(Context *cx, Driver *vk, bool validate) {
    os_mutex_lock(&volk_lock);
    PFN_vkGetInstanceProcAddr find =
        vkGetInstanceProcAddr || volkInitialize() == VK_SUCCESS ? vkGetInstanceProcAddr : NULL;
    os_mutex_unlock(&volk_lock);
    if (!find) return fail(cx, LX_ERROR_NO_DEVICE, "no GPU: the Vulkan loader is not installed");

    vk->GetInstanceProcAddr = find;
    OWNED VkExtensionProperties *list = NEW(cx, VkExtensionProperties, MOST_EXTENSIONS);
    if (!list) return false;
    uint32_t count = MOST_EXTENSIONS;
    PFN_vkVoidFunction enumerate = find(NULL, "vkEnumerateInstanceExtensionProperties");
    if (((PFN_vkEnumerateInstanceExtensionProperties)enumerate)(NULL, &count, list) < 0) count = 0;
    const char *extensions[9] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    uint32_t extension_count = validate ? 2 : 0;
    add_surface_extensions(vk, list, count, extensions, &extension_count);
    // The loader hides MoltenVK from a program that does not ask for drivers of its kind.
    bool lists_subsets = is_listed(list, count, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    if (lists_subsets) extensions[extension_count++] = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
    VkValidationFeaturesEXT checks = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures =
            &(VkValidationFeatureEnableEXT){VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT},
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validate ? &checks : NULL,
        .flags = lists_subsets ? VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR : 0,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pEngineName = "Luxel",
                                                 .apiVersion = VK_API_VERSION_1_2},
        .enabledLayerCount = validate ? 1 : 0,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    VkInstance instance;
    VkResult result = ((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(&info, NULL, &instance);
    if (!driver_check(cx, vk, result, "start Vulkan")) return false;
    vk->instance = instance;
    driver_load_instance(vk);
    return !validate || driver_listen(cx, vk);
}

static const char *const ray_query_extensions[] = {VK_KHR_RAY_QUERY_EXTENSION_NAME,
                                                   VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                                   VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME};

static void look_for_ray_queries(Driver *vk, const VkExtensionProperties *list, uint32_t count) {
    const char *setting = getenv(RAY_QUERIES_SWITCH);
    vk->has_ray_queries = !setting || strcmp(setting, "0") != 0;
    for (size_t i = 0; i < COUNT_OF(ray_query_extensions); i++)
        vk->has_ray_queries &= is_listed(list, count, ray_query_extensions[i]);
    if (!vk->has_ray_queries) return;

    VkPhysicalDeviceRayQueryFeaturesKHR queries = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, .pNext = &queries};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &structures};
    vk->GetPhysicalDeviceFeatures2(vk->physical, &features);
    vk->has_ray_queries = queries.rayQuery && structures.accelerationStructure;

    vk->structure_limits.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR;
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &vk->structure_limits};
    vk->GetPhysicalDeviceProperties2(vk->physical, &properties);
}

bool driver_choose_extensions(Context *cx, Driver *vk, bool wants_ray_queries, DeviceExtensions *extensions) {
    OWNED VkExtensionProperties *list = NEW(cx, VkExtensionProperties, MOST_EXTENSIONS);
    if (!list) return false;
    uint32_t count = MOST_EXTENSIONS;
    if (vk->EnumerateDeviceExtensionProperties(vk->physical, NULL, &count, list) < 0) count = 0;
    vk->has_swapchains = vk->has_surfaces && is_listed(list, count, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    if (wants_ray_queries) look_for_ray_queries(vk, list, count);

    *extensions = (DeviceExtensions){{VK_KHR_SWAPCHAIN_EXTENSION_NAME}, vk->has_swapchains};
    if (is_listed(list, count, PORTABILITY_SUBSET)) extensions->names[extensions->count++] = PORTABILITY_SUBSET;
    for (size_t i = 0; vk->has_ray_queries && i < COUNT_OF(ray_query_extensions); i++)
        extensions->names[extensions->count++] = ray_query_extensions[i];
    return true;
}

void driver_load_device(Driver *vk) {
    os_mutex_lock(&volk_lock);
    vkGetDeviceProcAddr = vk->GetDeviceProcAddr;
    volkLoadDeviceTable(&vk->table, vk->device);
    os_mutex_unlock(&volk_lock);
    vk->GetPhysicalDeviceProperties(vk->physical, &vk->properties);
    vk->GetPhysicalDeviceMemoryProperties(vk->physical, &vk->memory);
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    vk->GetPhysicalDeviceQueueFamilyProperties(vk->physical, &(uint32_t){COUNT_OF(families)}, families);
    vk->timestamp_bits = families[vk->queue_family].timestampValidBits;
    vk->runs_other_work = vk->is_imported || (families[vk->queue_family].queueFlags & VK_QUEUE_GRAPHICS_BIT);
}

static bool open_device(Context *cx, Driver *vk) {
    DeviceExtensions extensions;
    if (!driver_choose_extensions(cx, vk, true, &extensions)) return false;
    VkPhysicalDeviceAccelerationStructureFeaturesKHR ray_queries = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .pNext =
            &(VkPhysicalDeviceRayQueryFeaturesKHR){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
                                                   .rayQuery = VK_TRUE},
        .accelerationStructure = VK_TRUE,
    };
    if (!vk->has_swapchains) vk->graphics_family = vk->queue_family;
    VkDeviceQueueCreateInfo queues[2];
    const float priority = 0.5f;
    for (int i = 0; i < 2; i++)
        queues[i] = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                              .queueFamilyIndex = i ? vk->graphics_family : vk->queue_family,
                                              .queueCount = 1,
                                              .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &(VkPhysicalDeviceVulkan12Features){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                     .pNext = vk->has_ray_queries ? &ray_queries : NULL,
                                                     .bufferDeviceAddress = VK_TRUE,
                                                     .scalarBlockLayout = VK_TRUE,
                                                     .hostQueryReset = VK_TRUE},
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.shaderInt64 = VK_TRUE},
        .enabledExtensionCount = extensions.count,
        .ppEnabledExtensionNames = extensions.names,
        .queueCreateInfoCount = vk->graphics_family == vk->queue_family ? 1 : 2,
        .pQueueCreateInfos = queues,
    };
    VkDevice device;
    VkResult result = vk->CreateDevice(vk->physical, &info, NULL, &device);
    if (result == VK_SUCCESS) {
        vk->device = device;
        driver_load_device(vk);
        vk->table.vkGetDeviceQueue(device, vk->queue_family, 0, &vk->queue);
        vk->table.vkGetDeviceQueue(device, vk->graphics_family, 0, &vk->graphics_queue);
    }
    return driver_check(cx, vk, result, "open the GPU");
}

bool driver_open(Context *cx, Driver *vk, DeviceChoice choice) {
    if (!open_instance(cx, vk, choice.validate) || !choose_physical_device(cx, vk, choice)) return false;
    QueueFamilies families = queue_families_of(vk, vk->physical);
    vk->queue_family = families.compute;
    vk->graphics_family = families.graphics;
    return open_device(cx, vk);
}

uint32_t device_list_gpus(Context *cx, lx_gpu *gpus, uint32_t capacity) {
    atomic_bool lost = false;
    SCOPED(driver_close) Driver vk = {.lost = &lost};
    GpuList list = {0};
    if (open_instance(cx, &vk, false)) list_physical_devices(&vk, &list);
    uint32_t count = minu(list.count, capacity);
    memcpy(gpus, list.gpus, count * sizeof *gpus);
    return count;
}

void driver_close(Driver *vk) {
    if (vk->is_imported) return;
    if (vk->device) vk->table.vkDestroyDevice(vk->device, NULL);
    if (vk->messenger) vk->DestroyDebugUtilsMessengerEXT(vk->instance, vk->messenger, NULL);
    if (vk->instance) vk->DestroyInstance(vk->instance, NULL);
}

// Tries each memory type that has the `preferred` properties too, and then those that have only the `needed`.
static VkResult allocate(Driver *vk, MemoryBlock *block, VkMemoryPropertyFlags needed,
                         VkMemoryPropertyFlags preferred) {
    VkMemoryRequirements requirements;
    vk->table.vkGetBufferMemoryRequirements(vk->device, block->buffer, &requirements);
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &(VkMemoryAllocateFlagsInfo){.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                              .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT},
        .allocationSize = requirements.size,
    };
    for (int choosy = 1; choosy >= 0; choosy--) {
        for (uint32_t i = 0; i < vk->memory.memoryTypeCount; i++) {
            VkMemoryType type = vk->memory.memoryTypes[i];
            bool suits = (type.propertyFlags & needed) == needed && !!(type.propertyFlags & preferred) == choosy;
            bool fits = requirements.size <= vk->memory.memoryHeaps[type.heapIndex].size;
            if (!suits || !fits || !(requirements.memoryTypeBits >> i & 1u)) continue;
            info.memoryTypeIndex = i;
            VkDeviceMemory memory;
            VkResult result = vk->table.vkAllocateMemory(vk->device, &info, NULL, &memory);
            if (result == VK_SUCCESS) block->memory = memory;
            if (result != VK_ERROR_OUT_OF_DEVICE_MEMORY) return result;
        }
    }
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult fill_block(Driver *vk, MemoryBlock *block, bool on_host) {
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = block->size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    if (vk->has_ray_queries && !on_host)
        info.usage |= VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                      VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
    VkBuffer buffer;
    VkResult result = vk->table.vkCreateBuffer(vk->device, &info, NULL, &buffer);
    if (result) return result;
    block->buffer = buffer;
    result = on_host ? allocate(vk, block, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
                     : allocate(vk, block, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    if (!result) result = vk->table.vkBindBufferMemory(vk->device, buffer, block->memory, 0);
    if (result) return result;
    block->address = vk->table.vkGetBufferDeviceAddress(
        vk->device,
        &(VkBufferDeviceAddressInfo){.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer});
    return on_host ? vk->table.vkMapMemory(vk->device, block->memory, 0, VK_WHOLE_SIZE, 0, (void **)&block->mapped)
                   : VK_SUCCESS;
}

bool block_create(Context *cx, Driver *vk, VkDeviceSize size, bool on_host, MemoryBlock *block) {
    *block = (MemoryBlock){.size = size};
    if (driver_check(cx, vk, fill_block(vk, block, on_host), "make a buffer")) return true;
    block_destroy(vk, block);
    return false;
}

void block_destroy(Driver *vk, MemoryBlock *block) {
    if (block->buffer) vk->table.vkDestroyBuffer(vk->device, block->buffer, NULL);
    if (block->memory) vk->table.vkFreeMemory(vk->device, block->memory, NULL);
    *block = (MemoryBlock){0};
}
