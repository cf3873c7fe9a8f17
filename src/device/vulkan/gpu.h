// The inside of the Vulkan device, for this folder alone.
#pragma once

#include "device/backend.h"
#include "device/vulkan/heap.h"
#include "device/vulkan/stream.h"
#include "shaders/layout/dialect.h"

typedef struct VariantChain {
    OsMutex compiling;
    _Atomic(struct Variant *) first;
} VariantChain;

typedef struct Gpu {
    Device device;
    Backend backend;
    Driver vk;
    Heap heap;
    Stream stream;
    struct Structure *retired; // Freed, and perhaps still in use.
    MemoryBlock cut_short;     // A flag for each kernel, which entry.comp.in raises.
    VkPipelineLayout layout;
    VkPipelineCache cache;                  // Or null.
    VariantChain variants[KERNEL_COUNT][2]; // The second has the ubershader, so that it can be compiled beside another.
    VkPipeline latest_run[KERNEL_COUNT];
} Gpu;

static inline Gpu *gpu_of(Device *device) { return (Gpu *)device; }
static inline const MemoryBlock *block_of(const Buffer *buffer) { return &((const Block *)buffer->handle)->memory; }
static inline VkDeviceSize offset_of(const Buffer *buffer) {
    return (uintptr_t)buffer->address - block_of(buffer)->address;
}

// Members of its Backend.
bool gpu_prebuild_accel(Context *cx, Accel *accel, const AccelInstance *instances, uint32_t instance_count);
bool gpu_send_accel(Context *cx, Accel *accel, size_t *allowance);
bool gpu_update_accel(Context *cx, Accel *accel, const InstanceChanges *changes);
void gpu_free_accel(const Accel *accel);
bool gpu_send_blas(Context *cx, DeviceBlas *blas, size_t *allowance);
bool query_prebuild_accel(Context *cx, Accel *accel, const AccelInstance *instances, uint32_t instance_count);
bool query_send_accel(Context *cx, Accel *accel, size_t *allowance);
bool query_update_accel(Context *cx, Accel *accel, const InstanceChanges *changes);
void query_free_accel(const Accel *accel);
bool query_send_blas(Context *cx, DeviceBlas *blas, size_t *allowance);
void query_free_blas(const DeviceBlas *blas);
VkPipeline gpu_pipeline(Context *cx, Gpu *gpu, KernelId id); // Compiles it if need be. Null on failure.
void gpu_destroy_pipelines(Gpu *gpu);
bool gpu_prepare(Context *cx, Device *device, KernelId id);
bool gpu_compile(Context *cx, Device *device, KernelVariant variant);
bool gpu_load_cache(Context *cx, Device *device, Span bytes);
bool gpu_save_cache(Context *cx, Device *device, Bytes *bytes);
