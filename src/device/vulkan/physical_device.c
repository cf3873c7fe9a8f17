#include "device/vulkan/physical_device.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define NEEDS "Vulkan 1.2 with buffer addresses, scalar layout, 64-bit integers, subgroup votes and timestamps"

// Work goes to a queue without graphics where there is one, since the desktop is then drawn beside it.
QueueFamilies queue_families_of(const Driver *vk, VkPhysicalDevice physical) {
    VkQueueFamilyProperties all[MOST_QUEUE_FAMILIES];
    uint32_t count = COUNT_OF(all);
    vk->GetPhysicalDeviceQueueFamilyProperties(physical, &count, all);
    QueueFamilies found = {NONE, NONE, 0};
    for (uint32_t i = 0; i < count; i++) {
        bool draws = all[i].queueFlags & VK_QUEUE_GRAPHICS_BIT;
        if (draws && found.graphics == NONE) found.graphics = i;
        if (!(all[i].queueFlags & VK_QUEUE_COMPUTE_BIT) || !all[i].timestampValidBits) continue;
        found.usable |= 1u << i;
        if (found.compute == NONE || (!draws && (all[found.compute].queueFlags & VK_QUEUE_GRAPHICS_BIT)))
            found.compute = i;
    }
    if (found.graphics == NONE) found.graphics = found.compute;
    return found;
}

uint64_t local_memory_bytes(const VkPhysicalDeviceMemoryProperties *memory) {
    uint64_t most = 0;
    for (const VkMemoryHeap *heap = memory->memoryHeaps; heap < memory->memoryHeaps + memory->memoryHeapCount; heap++)
        if ((heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) && heap->size > most) most = heap->size;
    return most;
}

static bool has_what_is_needed(const Driver *vk, VkPhysicalDevice physical) {
    VkPhysicalDeviceVulkan12Features has = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &has};
    vk->GetPhysicalDeviceFeatures2(physical, &features);
    VkPhysicalDeviceSubgroupProperties subgroups = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    vk->GetPhysicalDeviceProperties2(
        physical,
        &(VkPhysicalDeviceProperties2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups});
    return features.features.shaderInt64 && has.bufferDeviceAddress && has.scalarBlockLayout && has.hostQueryReset &&
           (subgroups.supportedOperations & VK_SUBGROUP_FEATURE_VOTE_BIT) &&
           queue_families_of(vk, physical).compute != NONE;
}

static lx_gpu_type type_of(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return LX_GPU_DISCRETE;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return LX_GPU_INTEGRATED;
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return LX_GPU_VIRTUAL;
    default: return LX_GPU_SOFTWARE;
    }
}

static lx_gpu describe(const Driver *vk, VkPhysicalDevice physical) {
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    vk->GetPhysicalDeviceProperties(physical, &properties);
    vk->GetPhysicalDeviceMemoryProperties(physical, &memory);
    lx_gpu gpu = {.memory_bytes = local_memory_bytes(&memory),
                  .type = type_of(properties.deviceType),
                  .usable = properties.apiVersion >= VK_API_VERSION_1_2 && has_what_is_needed(vk, physical)};
    snprintf(gpu.name, sizeof gpu.name, "%s", properties.deviceName);
    return gpu;
}

bool check_physical_device(Context *cx, const Driver *vk) {
    lx_gpu gpu = describe(vk, vk->physical);
    return gpu.usable || fail(cx, LX_ERROR_NO_DEVICE, "%s lacks " NEEDS, gpu.name);
}

void list_physical_devices(const Driver *vk, GpuList *list) {
    list->count = LX_MAX_GPUS;
    if (vk->EnumeratePhysicalDevices(vk->instance, &list->count, list->handles) < 0) list->count = 0;
    for (uint32_t i = 0; i < list->count; i++) list->gpus[i] = describe(vk, list->handles[i]);
    uint32_t best = find_gpu(list->gpus, list->count, "");
    if (best != NONE) list->gpus[best].is_default = true;
}

static bool contains_in_any_case(const char *text, const char *part) {
    for (;; text++) {
        size_t i = 0;
        while (part[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i])) i++;
        if (!part[i] || !*text) return !part[i];
    }
}

// One or two digits are an index. More are a model's number.
static bool is_named(const lx_gpu *gpu, uint32_t index, const char *wanted) {
    size_t digits = strspn(wanted, "0123456789");
    bool is_index = digits && digits <= 2 && !wanted[digits];
    return is_index ? strtoul(wanted, NULL, 10) == index : contains_in_any_case(gpu->name, wanted);
}

uint32_t find_gpu(const lx_gpu *gpus, uint32_t count, const char *wanted) {
    uint32_t best = NONE;
    for (uint32_t i = 0; i < count; i++)
        if (gpus[i].usable && is_named(&gpus[i], i, wanted) && (best == NONE || gpus[i].type > gpus[best].type))
            best = i;
    return best;
}

static bool refuse_name(Context *cx, const GpuList *list, const char *wanted) {
    char names[sizeof cx->error.message] = "";
    for (uint32_t i = 0; i < list->count; i++) {
        const lx_gpu *gpu = &list->gpus[i];
        if (is_named(gpu, i, wanted)) return fail(cx, LX_ERROR_NO_DEVICE, "%s lacks " NEEDS, gpu->name);
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "; %u is %s", i, gpu->name);
    }
    return fail(cx, LX_ERROR_NO_DEVICE, "no GPU is \"%s\"%s", wanted, names);
}

bool choose_physical_device(Context *cx, Driver *vk, DeviceChoice choice) {
    GpuList list;
    list_physical_devices(vk, &list);
    const char *wanted = choice.gpu ? choice.gpu : "";
    uint32_t index = find_gpu(list.gpus, list.count, wanted);
    if (index == NONE && *wanted) return refuse_name(cx, &list, wanted);
    if (index == NONE || (choice.kind == LX_DEVICE_AUTO && list.gpus[index].type == LX_GPU_SOFTWARE))
        return fail(cx, LX_ERROR_NO_DEVICE, "no GPU has " NEEDS);
    vk->physical = list.handles[index];
    return true;
}
