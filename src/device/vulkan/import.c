// What Luxel asks of a program's own device, and whether the program has enabled it.
#include "device/import.h"

#include "device/vulkan/physical_device.h"

#include <stdio.h>

// Where a feature's flag lies, in a chain of structs.
typedef struct FlagPlace {
    VkStructureType type;
    size_t offset;
} FlagPlace;

typedef struct Feature {
    const char *name;
    FlagPlace places[2]; // Those of Vulkan 1.2 also have a struct of their own.
} Feature;

#define PLACE(TYPE, Type, flag) \
    { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, offsetof(VkPhysicalDevice##Type, flag) }
#define FEATURE_OF_1_2(TYPE, Type, flag) \
    { #flag, {PLACE(VULKAN_1_2_FEATURES, Vulkan12Features, flag), PLACE(TYPE##_FEATURES, Type##Features, flag) }, }

static const Feature NEEDED[] = {
    {"shaderInt64", {PLACE(FEATURES_2, Features2, features.shaderInt64)}},
    FEATURE_OF_1_2(BUFFER_DEVICE_ADDRESS, BufferDeviceAddress, bufferDeviceAddress),
    FEATURE_OF_1_2(SCALAR_BLOCK_LAYOUT, ScalarBlockLayout, scalarBlockLayout),
    FEATURE_OF_1_2(HOST_QUERY_RESET, HostQueryReset, hostQueryReset),
};
static const Feature FOR_RAY_QUERIES[] = {
    {"rayQuery", {PLACE(RAY_QUERY_FEATURES_KHR, RayQueryFeaturesKHR, rayQuery)}},
    {"accelerationStructure",
     {PLACE(ACCELERATION_STRUCTURE_FEATURES_KHR, AccelerationStructureFeaturesKHR, accelerationStructure)}},
};

// Null if the chain has no struct for it.
static VkBool32 *find_flag(const void *chain, const Feature *feature) {
    for (VkBaseInStructure link; chain; chain = link.pNext) {
        memcpy(&link, chain, sizeof link); // To read it in place would break the rule on aliasing.
        for (const FlagPlace *place = feature->places; place < feature->places + COUNT_OF(feature->places); place++)
            if (place->offset && link.sType == place->type) return (VkBool32 *)((const char *)chain + place->offset);
    }
    return NULL;
}

static void adopt_instance(Driver *vk, const lx_vulkan_device *gpu) {
    vk->is_imported = true;
    vk->GetInstanceProcAddr = (PFN_vkGetInstanceProcAddr)gpu->get_instance_proc_addr;
    vk->instance = gpu->instance;
    vk->physical = gpu->physical_device;
    driver_load_instance(vk);
}

// With ray queries if the GPU has them, and they are `wanted`.
static bool examine(Context *cx, Driver *vk, const lx_vulkan_device *gpu, bool wanted, DeviceExtensions *extensions) {
    adopt_instance(vk, gpu);
    if (!vk->GetPhysicalDeviceFeatures2)
        return fail(cx, LX_ERROR_NO_DEVICE, "gpu.instance was made for Vulkan 1.0, and Luxel needs 1.2");
    return check_physical_device(cx, vk) && driver_choose_extensions(cx, vk, wanted, extensions);
}

bool vulkan_find_needs(Context *cx, const lx_vulkan_device *gpu, VkPhysicalDeviceFeatures2 *features,
                       lx_vulkan_needs *needs) {
    if (features->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "features.sType is not that of a VkPhysicalDeviceFeatures2");
    for (size_t i = 0; i < COUNT_OF(NEEDED); i++)
        if (!find_flag(features, &NEEDED[i]))
            return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                        "features has no place for %s: add a VkPhysicalDeviceVulkan12Features to its chain",
                        NEEDED[i].name);
    bool may_query = true;
    for (size_t i = 0; i < COUNT_OF(FOR_RAY_QUERIES); i++)
        may_query &= find_flag(features, &FOR_RAY_QUERIES[i]) != NULL;
    Driver vk = {0};
    DeviceExtensions extensions;
    if (!examine(cx, &vk, gpu, may_query, &extensions)) return false;

    for (size_t i = 0; i < COUNT_OF(NEEDED); i++) *find_flag(features, &NEEDED[i]) = VK_TRUE;
    for (size_t i = 0; vk.has_ray_queries && i < COUNT_OF(FOR_RAY_QUERIES); i++)
        *find_flag(features, &FOR_RAY_QUERIES[i]) = VK_TRUE;
    _Static_assert(sizeof extensions.names <= sizeof needs->extensions, "every extension can be told");
    *needs = (lx_vulkan_needs){.queue_families = queue_families_of(&vk, vk.physical).usable,
                               .extension_count = extensions.count};
    memcpy(needs->extensions, extensions.names, extensions.count * sizeof *extensions.names);
    return true;
}

static bool is_enabled(const VkDeviceCreateInfo *info, const Feature *feature) {
    VkPhysicalDeviceFeatures2 head = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                      .pNext = (void *)info->pNext};
    if (info->pEnabledFeatures) head.features = *info->pEnabledFeatures;
    const VkBool32 *flag = find_flag(info->pEnabledFeatures ? &head : info->pNext, feature);
    return flag && *flag;
}

static bool has_extensions(const VkDeviceCreateInfo *info, const DeviceExtensions *extensions) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < extensions->count; i++)
        for (uint32_t k = 0; k < info->enabledExtensionCount; k++)
            if (!strcmp(extensions->names[i], info->ppEnabledExtensionNames[k])) found |= 1u << i;
    return found + 1 == 1u << extensions->count;
}

bool vulkan_check_import(Context *cx, const lx_vulkan_device *gpu, ImportedGpu *imported) {
    const VkDeviceCreateInfo *info = gpu->create_info;
    bool may_query = true;
    for (size_t i = 0; i < COUNT_OF(FOR_RAY_QUERIES); i++) may_query &= is_enabled(info, &FOR_RAY_QUERIES[i]);
    Driver vk = {0};
    DeviceExtensions extensions;
    if (!examine(cx, &vk, gpu, may_query, &extensions)) return false;
    for (size_t i = 0; i < COUNT_OF(NEEDED); i++)
        if (!is_enabled(info, &NEEDED[i]))
            return fail(cx, LX_ERROR_NO_DEVICE, "gpu.device was made without %s, which lx_get_vulkan_needs() turns on",
                        NEEDED[i].name);
    if (gpu->queue_family >= MOST_QUEUE_FAMILIES ||
        !(queue_families_of(&vk, vk.physical).usable >> gpu->queue_family & 1))
        return fail(cx, LX_ERROR_NO_DEVICE, "gpu.queue_family is %u, which lacks compute or timestamps",
                    gpu->queue_family);
    *imported = (ImportedGpu){*gpu, .has_ray_queries = vk.has_ray_queries && has_extensions(info, &extensions)};
    imported->handles.create_info = NULL;
    vk.GetPhysicalDeviceProperties(vk.physical, &vk.properties);
    snprintf(imported->name, sizeof imported->name, "%s", vk.properties.deviceName);
    return true;
}

bool driver_import(Context *cx, Driver *vk, const ImportedGpu *imported) {
    const lx_vulkan_device *gpu = &imported->handles;
    DeviceExtensions extensions;
    adopt_instance(vk, gpu);
    if (!driver_choose_extensions(cx, vk, imported->has_ray_queries, &extensions)) return false;
    vk->device = gpu->device;
    vk->queue_family = vk->graphics_family = gpu->queue_family;
    vk->queue = vk->graphics_queue = gpu->queue;
    driver_load_device(vk);
    return true;
}
