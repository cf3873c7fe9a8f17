// The inside of the Vulkan device, for this folder alone.
#pragma once

#include "device/backend.h"
#include "device/vulkan/heap.h"
#include "device/vulkan/stream.h"

#define WORKGROUP_SIZE 64

typedef struct Gpu {
    Device device;
    Backend backend;
    Driver vk;
    Heap heap;
    Stream stream;
    struct Structure *retired; // Freed, and perhaps still in use.
    Slab cut_short;            // A flag for each kernel, which entry.comp.in raises.
    VkPipelineLayout layout;
    VkPipelineCache cache; // Or null.
    pthread_mutex_t compiling[KERNEL_COUNT];
    _Atomic(VkPipeline) pipelines[2][KERNEL_COUNT]; // Without volumes, and with.
} Gpu;

static inline Gpu *gpu_of(Device *device) { return (Gpu *)device; }
static inline const Slab *slab_of(const Buffer *buffer) { return &((const Block *)buffer->handle)->slab; }
static inline VkDeviceSize offset_of(const Buffer *buffer) {
    return (uintptr_t)buffer->address - slab_of(buffer)->address;
}

// Members of its Backend.
bool gpu_draft_tracer(Context *cx, Tracer *tracer, const TracedPart *parts, uint32_t part_count);
bool gpu_send_tracer(Context *cx, Tracer *tracer, size_t *allowance);
bool gpu_update_tracer(Context *cx, Tracer *tracer, const PartChanges *changes);
void gpu_free_tracer(const Tracer *tracer);
bool query_draft_tracer(Context *cx, Tracer *tracer, const TracedPart *parts, uint32_t part_count);
bool query_send_tracer(Context *cx, Tracer *tracer, size_t *allowance);
bool query_update_tracer(Context *cx, Tracer *tracer, const PartChanges *changes);
void query_free_tracer(const Tracer *tracer);
VkPipeline gpu_pipeline(Context *cx, Gpu *gpu, KernelId id); // Compiles it if need be. Null on failure.
bool gpu_prepare(Context *cx, Device *device, KernelId id);
bool gpu_load_cache(Context *cx, Device *device, Span bytes);
bool gpu_save_cache(Context *cx, Device *device, Bytes *bytes);
