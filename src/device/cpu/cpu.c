// The CPU device: buffers are host memory, and a kernel has run on the pool by the time its call returns.
#include "accel/cpu_accel.h"
#include "base/pool.h"
#include "device/backend.h"
#include "os/machine.h"

#include "os/clock.h"

#include <stdio.h>

// Chunks are small, so that threads finish together however uneven the invocations are.
enum { CHUNKS_PER_THREAD = 64, LONGEST_CHUNK = 256, BUFFER_ALIGNMENT = 16, PIECE_BYTES = 1 << 19 };

static void destroy(Device *device) { mem_free(device); }

static bool create_buffer(Context *cx, Buffer *buffer, const void *data, bool may_borrow) {
    if (data && may_borrow && (uintptr_t)data % BUFFER_ALIGNMENT == 0)
        buffer->address = (void *)data;
    else
        buffer->address = buffer->handle = data ? mem_copy(cx, data, buffer->size, 1) : mem_alloc(cx, buffer->size, 1);
    return buffer->address != NULL;
}

typedef struct Transfer {
    char *to;
    const char *from; // Null for zeros.
    size_t size;
} Transfer;

static bool transfer_piece(Context *cx, void *user, size_t index) {
    (void)cx;
    const Transfer *whole = user;
    size_t at = index * PIECE_BYTES, size = smaller_size(whole->size - at, PIECE_BYTES);
    if (whole->from)
        memcpy(whole->to + at, whole->from + at, size);
    else
        memset(whole->to + at, 0, size);
    return true;
}

// A large one is shared among the threads, and with it the faults of memory that is touched for the first time.
static bool transfer(Context *cx, Transfer whole) {
    if (whole.size <= PIECE_BYTES) return transfer_piece(cx, &whole, 0);
    return parallel_for(cx, (whole.size - 1) / PIECE_BYTES + 1, transfer_piece, &whole);
}

static bool write_buffer(Context *cx, const Buffer *buffer, size_t offset, const void *data, size_t size) {
    return transfer(cx, (Transfer){(char *)buffer->address + offset, data, size});
}

static bool clear_buffer(Context *cx, const Buffer *buffer) {
    return transfer(cx, (Transfer){buffer->address, NULL, buffer->size});
}

static bool read_buffer(Context *cx, const Buffer *buffer, size_t offset, void *data, size_t size) {
    return transfer(cx, (Transfer){data, (const char *)buffer->address + offset, size});
}

static bool copy_buffer(Context *cx, const Buffer *to, const Buffer *from, size_t size) {
    return write_buffer(cx, to, 0, from->address, size);
}

static void free_buffer(const Buffer *buffer) { mem_free(buffer->handle); }

static bool extend_buffer(Context *cx, Buffer *buffer, size_t size) {
    void *block = mem_extend(cx, buffer->handle, size, 1);
    if (!block) return false;
    if (!buffer->handle && buffer->size) memcpy(block, buffer->address, buffer->size); // It was borrowed.
    buffer->address = buffer->handle = block;
    return true;
}

static bool build_accel(Context *cx, Accel *accel, const AccelInstance *instances, uint32_t instance_count) {
    accel->address = accel->handle = cpu_accel_build(cx, accel->device->builder, instances, instance_count);
    return accel->handle != NULL;
}

static void free_accel(const Accel *accel) { cpu_accel_free(accel->handle); }

static bool update_accel(Context *cx, Accel *accel, const InstanceChanges *changes) {
    return cpu_accel_update(cx, accel->handle, changes);
}

static bool create_readback(Context *cx, ReadbackBuffer *readback, size_t size) {
    readback->contents = readback->address = mem_alloc(cx, size, 1);
    return readback->address != NULL;
}

static void free_readback(const ReadbackBuffer *readback) { mem_free(readback->address); }

typedef struct Launch {
    const Kernel *kernel;
    const void *args;
    uint32_t first, end, chunk;
} Launch;

static bool run_chunk(Context *cx, void *user, size_t index) {
    (void)cx;
    const Launch *launch = user;
    uint32_t first = launch->first + (uint32_t)index * launch->chunk;
    launch->kernel->run(launch->args, first, first + minu(launch->chunk, launch->end - first));
    return true;
}

// Its grids have one row, or none.
static bool run(Context *cx, Device *device, const Dispatch *dispatch) {
    double start = os_clock_seconds();
    for (const Grid *grid = dispatch->grids; grid < dispatch->grids + dispatch->count; grid++) {
        uint32_t length = grid->columns * grid->rows, chunk = minu(maxu(length / device->info.width, 1), LONGEST_CHUNK);
        Launch launch = {kernel_of(grid->kernel), dispatch->args, grid->first, grid->first + length, chunk};
        if (length && !parallel_for(cx, (length - 1) / chunk + 1, run_chunk, &launch)) return false;
    }
    dispatch_timed(device, &dispatch->load, os_clock_seconds() - start);
    return true;
}

Device *cpu_device_create(Context *cx) {
    static const Backend backend = {
        .destroy = destroy,
        .buffer_create = create_buffer,
        .buffer_write = write_buffer,
        .buffer_clear = clear_buffer,
        .buffer_read = read_buffer,
        .buffer_copy = copy_buffer,
        .buffer_free = free_buffer,
        .buffer_extend = extend_buffer,
        .accel_prebuild = build_accel,
        .accel_update = update_accel,
        .accel_free = free_accel,
        .readback_create = create_readback,
        .readback_free = free_readback,
        .run = run,
    };
    Device *device = NEW(cx, Device, 1);
    if (!device) return NULL;
    uint32_t threads = pool_threads(cx->pool);
    device->backend = &backend;
    device->info = (DeviceInfo){
        .kind = LX_DEVICE_CPU,
        .memory_bytes = os_memory_limit(),
        .width = threads * CHUNKS_PER_THREAD,
        .rays_per_invocation = UINT32_MAX,
        .dispatch_seconds = 0.2, // Nothing resets a CPU, so this only paces progress and cancelling.
    };
    snprintf(device->info.name, sizeof device->info.name, "CPU, %u thread%s", threads, threads == 1 ? "" : "s");
    return device;
}
