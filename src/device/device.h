// A device: memory, ray-tracing structures, and "run this kernel over this range".
//
// Work takes effect in the order in which it is asked for. One thread uses a device at a time.
#pragma once

#include "accel/instances.h"
#include "base/file.h"

typedef struct Device Device;
struct Builder;

typedef struct DeviceInfo {
    lx_device_kind kind; // LX_DEVICE_CPU or LX_DEVICE_GPU.
    char name[256];
    uint64_t memory_bytes;
    uint32_t width;               // Invocations that it takes to keep the device busy.
    uint32_t rays_per_invocation; // The most that one invocation may trace.
    double dispatch_seconds;      // How long a dispatch should take.
    bool ray_queries;             // The GPU's driver traces. The name says so too.
} DeviceInfo;

typedef struct DeviceChoice {
    lx_device_kind kind;
    const char *gpu; // As in lx_app_desc. Null or empty for the most capable.
    bool validate;
} DeviceChoice;

uint32_t device_list_gpus(Context *cx, lx_gpu *gpus, uint32_t capacity);
Device *device_open(Context *cx, DeviceChoice choice);
static inline Device *device_create(Context *cx, lx_device_kind kind, bool validate) {
    return device_open(cx, (DeviceChoice){kind, NULL, validate});
}
void device_destroy(Device *device); // Accepts null. Its buffers and acceleration structures must have gone.
const DeviceInfo *device_info(const Device *device);

// Running totals.
typedef struct DeviceCounts {
    uint64_t buffer_bytes; // Held now.
    uint64_t buffers_made, bytes_sent;
    uint64_t compiles;
} DeviceCounts;

DeviceCounts device_counts(const Device *device);

// All work on a lost device fails. What it holds can still be freed.
bool device_is_lost(const Device *device);
void device_lose(Device *device);

// All zeros is no buffer, and may be freed. `SCOPED(buffer_free) Buffer sums = {0}` goes with its scope.
typedef struct Buffer {
    Device *device;
    void *address; // For a kernel's arguments. Aligned to 16 bytes; the host may offset it, but not follow it.
    size_t size;
    void *handle;
} Buffer;

static inline size_t smaller_size(size_t a, size_t b) { return a < b ? a : b; }

// Each takes any size, 0 included, and leaves `buffer` as no buffer on failure.
bool buffer_create(Context *cx, Device *device, size_t size, Buffer *buffer); // Zeroed.
bool buffer_upload(Context *cx, Device *device, const void *data, size_t size, Buffer *buffer);
// For data that kernels only read, and that outlives the buffer unchanged. The CPU uses it in place.
bool buffer_borrow(Context *cx, Device *device, const void *data, size_t size, Buffer *buffer);

bool buffer_write(Context *cx, const Buffer *buffer, size_t offset, const void *data, size_t size);
// Writes more of `data`, of which `*sent` bytes are there already, and takes what it writes from `*allowance`.
bool buffer_write_some(Context *cx, const Buffer *buffer, size_t offset, Span data, size_t *sent, size_t *allowance);
bool buffer_clear(Context *cx, const Buffer *buffer);
bool buffer_copy(Context *cx, const Buffer *to, const Buffer *from, size_t size);            // Their first bytes.
bool buffer_read(Context *cx, const Buffer *buffer, size_t offset, void *data, size_t size); // Waits.
// Makes a buffer, or no buffer, hold at least `size` bytes, with room to grow further. Its first `kept` bytes stay.
bool buffer_reserve(Context *cx, Device *device, size_t size, size_t kept, Buffer *buffer);
void buffer_free(Buffer *buffer); // Safe while work that uses it is under way.

// All zeros is no acceleration structure, and may be freed.
typedef struct Accel {
    Device *device;
    void *address; // A kernel's AccelAddress.
    void *handle;
} Accel;

bool accel_build(Context *cx, Device *device, const AccelInstance *instances, uint32_t instance_count, Accel *accel);
// The same in two halves. The first is the host's work, which any thread may do while another uses the device. The
// second takes the bytes that it sends from `*allowance`, and is repeated until the acceleration structure has an
// address.
bool accel_prebuild(Context *cx, Device *device, const AccelInstance *instances, uint32_t instance_count, Accel *accel);
bool accel_send(Context *cx, Accel *accel, size_t *allowance);
// Its address may change. After a failure it can only be freed.
bool accel_update(Context *cx, Accel *accel, const InstanceChanges *changes);
void accel_free(Accel *accel);

// A mesh's tree that is built ahead of time: see accel/shared_blas.h.
typedef struct DeviceBlas DeviceBlas;

// The host's work, which any thread may do. It needs no device, but only what one is like. Null on failure.
DeviceBlas *blas_prebuild(Context *cx, struct Builder *builder, const DeviceInfo *info, const AccelInstance *instance);
bool blas_suits(const DeviceBlas *blas, const Device *device);
// Takes the bytes that it sends from `*allowance`, and is repeated until the tree can be shared.
bool blas_send(Context *cx, Device *device, DeviceBlas *blas, size_t *allowance);
const struct SharedBlas *blas_shared(const DeviceBlas *blas); // For an AccelInstance. Null until it has been sent.
void blas_free(DeviceBlas *blas);                             // Accepts null.

typedef enum KernelId {
#define KERNEL(name, Args) KERNEL_##name,
#include "shaders/kernels.inc"
#undef KERNEL
    KERNEL_COUNT
} KernelId;

// Starts the kernel for each index from `first` and below `end`. It may still be running when this returns.
// A GPU cuts long work into short dispatches, as dispatch.h describes.
bool device_run_range(Context *cx, Device *device, KernelId kernel, const void *args, size_t args_size, uint32_t first,
                      uint32_t end);

static inline bool device_run(Context *cx, Device *device, KernelId kernel, const void *args, size_t args_size,
                              uint32_t count) {
    return device_run_range(cx, device, kernel, args, args_size, 0, count);
}
#define RUN_KERNEL(cx, device, name, args, count) device_run(cx, device, KERNEL_##name, args, sizeof *(args), count)

// The same for a kernel whose invocations are all short. A GPU sends it with the next work, since sending would take
// longer than it does.
bool device_run_brief(Context *cx, Device *device, KernelId kernel, const void *args, size_t args_size, uint32_t count);
#define RUN_BRIEF_KERNEL(cx, device, name, args, count) \
    device_run_brief(cx, device, KERNEL_##name, args, sizeof *(args), count)

typedef struct KernelRange {
    KernelId kernel;
    uint32_t first, end; // Its indices, which may be none.
} KernelRange;

// Runs kernels that have the same arguments, and do not need each other's results. A GPU fills the idle end of one with
// the next.
bool device_run_together(Context *cx, Device *device, const KernelRange *ranges, size_t count, const void *args,
                         size_t args_size);

// The seconds of the longest dispatch or transfer that has finished since the last call.
double device_take_longest_dispatch(Device *device);

// A GPU calls this before each piece of a transfer, and so waits while it does.
typedef struct Pacer {
    void (*admit)(void *user, size_t bytes); // Or null.
    void *user;
} Pacer;
void device_set_pacer(Device *device, Pacer pacer);

// From now on kernels have these of the dialect's FEATUREs. A GPU compiles each anew, when it is next prepared or run,
// unless it has the kernel's ubershader. That variant has every feature, so it is slower, and can stand in for any
// other.
void device_expect(Device *device, uint32_t kernel_features);
uint32_t device_expected(const Device *device);

// Compiles a kernel now, if its first run would have to. Several threads may call it at once.
bool device_prepare(Context *cx, Device *device, KernelId kernel);
bool device_prepare_all(Context *cx, Device *device, const KernelId *kernels, size_t count); // On the pool's threads.

#define UBERSHADER UINT32_MAX

typedef struct KernelVariant {
    KernelId kernel;
    uint32_t features; // Or UBERSHADER.
} KernelVariant;

// These compile the very variants, of which there are at most two for each kernel. The first uses the pool's threads,
// and the second one of its own: a kernel that fails there fails again when it is run, and only its first call counts.
bool device_compile(Context *cx, Device *device, const KernelVariant *variants, size_t count);
void device_compile_later(Context *cx, Device *device, const KernelVariant *variants, size_t count);
bool device_is_preparing(const Device *device);

// Compiled kernels, as bytes for a later run. Bytes that are damaged, or are another driver's, are ignored.
bool device_load_cache(Context *cx, Device *device, Span bytes); // Before any kernel is compiled.
bool device_save_cache(Context *cx, Device *device, Bytes *bytes);

// A small buffer that the host can read without waiting, once the work that writes it is done.
typedef struct ReadbackBuffer {
    Device *device;
    void *address; // For a kernel.
    const void *contents;
    void *handle;
} ReadbackBuffer;

bool readback_create(Context *cx, Device *device, size_t size, ReadbackBuffer *readback);
void readback_free(ReadbackBuffer *readback); // Accepts zeros. Waits.

// A mark stands for all the work that has been asked for so far.
uint64_t device_mark(Device *device);
bool device_has_reached(Context *cx, Device *device, uint64_t mark, bool *reached); // Does not wait.

// Returns when all work is done, and fails if any of it did.
bool device_wait(Context *cx, Device *device);
