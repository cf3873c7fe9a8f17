// A device: memory, ray-tracing structures, and "run this kernel over this range".
//
// Work takes effect in the order in which it is asked for. One thread uses a device at a time.
#pragma once

#include "accel/parts.h"
#include "base/memory.h"

typedef struct Device Device;

typedef struct DeviceInfo {
    lx_device_kind kind; // LX_DEVICE_CPU or LX_DEVICE_GPU.
    char name[256];
    uint64_t memory_bytes;
    uint32_t width;               // Invocations that it takes to keep the device busy.
    uint32_t rays_per_invocation; // The most that one invocation may trace.
} DeviceInfo;

Device *device_create(Context *cx, lx_device_kind kind, bool validate);
void device_destroy(Device *device); // Accepts null. Its buffers and tracers must have gone.
const DeviceInfo *device_info(const Device *device);

// All zeros is no buffer, and may be freed. `SCOPED(buffer_free) Buffer sums = {0}` goes with its scope.
typedef struct Buffer {
    Device *device;
    void *address; // For a kernel's arguments. Aligned to 16 bytes; the host may offset it, but not follow it.
    size_t size;
    void *handle;
} Buffer;

// Each takes any size, 0 included, and leaves `buffer` as no buffer on failure.
bool buffer_create(Context *cx, Device *device, size_t size, Buffer *buffer); // Zeroed.
bool buffer_upload(Context *cx, Device *device, const void *data, size_t size, Buffer *buffer);
// For data that kernels only read, and that outlives the buffer unchanged. The CPU uses it in place.
bool buffer_borrow(Context *cx, Device *device, const void *data, size_t size, Buffer *buffer);

bool buffer_write(Context *cx, const Buffer *buffer, size_t offset, const void *data, size_t size);
bool buffer_clear(Context *cx, const Buffer *buffer);
bool buffer_read(Context *cx, const Buffer *buffer, size_t offset, void *data, size_t size); // Waits.
void buffer_free(Buffer *buffer); // Safe while work that uses it is under way.

// All zeros is no tracer, and may be freed.
typedef struct Tracer {
    Device *device;
    void *address; // A kernel's TracerAddress.
    void *handle;
} Tracer;

bool tracer_build(Context *cx, Device *device, const TracedPart *parts, uint32_t part_count, Tracer *tracer);
void tracer_free(Tracer *tracer);

typedef enum KernelId {
#define KERNEL(name, Args) KERNEL_##name,
#include "kernels/list.inc"
#undef KERNEL
    KERNEL_COUNT
} KernelId;

// Starts the kernel for each index from `first` and below `end`. It may still be running when this returns.
bool device_run_range(Context *cx, Device *device, KernelId kernel, const void *args, size_t args_size, uint32_t first,
                      uint32_t end);

static inline bool device_run(Context *cx, Device *device, KernelId kernel, const void *args, size_t args_size,
                              uint32_t count) {
    return device_run_range(cx, device, kernel, args, args_size, 0, count);
}
#define RUN_KERNEL(cx, device, name, args, count) device_run(cx, device, KERNEL_##name, args, sizeof *(args), count)

// Compiles a kernel now, rather than at its first run.
bool device_prepare(Context *cx, Device *device, KernelId kernel);

// Returns when all work is done, and fails if any of it did.
bool device_wait(Context *cx, Device *device);
