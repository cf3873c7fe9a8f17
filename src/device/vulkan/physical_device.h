// The machine's GPUs: what each offers, and which to take.
#pragma once

#include "device/vulkan/driver.h"
#include "shaders/layout/dialect.h"

typedef struct GpuList {
    VkPhysicalDevice handles[LX_MAX_GPUS];
    lx_gpu gpus[LX_MAX_GPUS];
    uint32_t count;
} GpuList;

// Each needs only the instance of `vk`.
void list_physical_devices(const Driver *vk, GpuList *list);
bool choose_physical_device(Context *cx, Driver *vk, DeviceChoice choice); // Sets `physical`.
bool check_physical_device(Context *cx, const Driver *vk);                 // Fails if that will not do.

// The most capable usable GPU that `wanted` names, or NONE. An empty string names all.
uint32_t find_gpu(const lx_gpu *gpus, uint32_t count, const char *wanted);

#define MOST_QUEUE_FAMILIES 16

typedef struct QueueFamilies {
    uint32_t compute; // NONE if no family has both compute and timestamps.
    uint32_t graphics;
    uint32_t usable; // A bit for each that has both.
} QueueFamilies;

QueueFamilies queue_families_of(const Driver *vk, VkPhysicalDevice physical);

uint64_t local_memory_bytes(const VkPhysicalDeviceMemoryProperties *memory); // Of the largest heap on the device.
