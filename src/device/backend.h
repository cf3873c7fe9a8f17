// What each kind of device supplies, for src/device alone. device.c has dealt with empty and invalid requests.
#pragma once

#include "accel/shared_blas.h"
#include "device/dispatch.h"
#include "device/kernel.h"
#include "os/thread.h"

// The rays of each kernel in a dispatch.
typedef struct DispatchLoad {
    float rays[KERNEL_COUNT];
} DispatchLoad;

typedef struct Dispatch {
    const Grid *grids; // Some may be empty.
    size_t count;
    const void *args;
    bool continues, is_continued; // It may overlap the dispatch before it, and the one after.
    bool is_brief;                // It may wait to be sent with the next work.
    DispatchLoad load;
} Dispatch;

typedef struct DispatchTime {
    double rays, seconds;
} DispatchTime;

struct DeviceBlas {
    SharedBlas shared;
    Device *device; // From when it begins to be sent.
    Buffer buffer;
    size_t sent_bytes[2]; // Of each of its arrays.
    bool is_sent;
};

typedef struct Backend {
    void (*destroy)(Device *device);

    // Sets the address and the handle of a buffer that has its device and size. Null `data` is zeros.
    bool (*buffer_create)(Context *cx, Buffer *buffer, const void *data, bool may_borrow);
    bool (*buffer_write)(Context *cx, const Buffer *buffer, size_t offset, const void *data, size_t size);
    bool (*buffer_clear)(Context *cx, const Buffer *buffer);
    bool (*buffer_read)(Context *cx, const Buffer *buffer, size_t offset, void *data, size_t size);
    bool (*buffer_copy)(Context *cx, const Buffer *to, const Buffer *from, size_t size);
    void (*buffer_free)(const Buffer *buffer);
    // Sets the same two for a larger size, and adds zeros. Null where a buffer must be copied to grow.
    bool (*buffer_extend)(Context *cx, Buffer *buffer, size_t size);

    // Sets the handle of an acceleration structure that has its device, from any thread; and its address, if nothing is
    // left to send.
    bool (*accel_prebuild)(Context *cx, Accel *accel, const AccelInstance *instances, uint32_t instance_count);
    bool (*accel_send)(Context *cx, Accel *accel, size_t *allowance);
    bool (*accel_update)(Context *cx, Accel *accel, const InstanceChanges *changes);
    void (*accel_free)(const Accel *accel);

    // Null where a tree is used as it was built, and where its buffer is all that it has on the device.
    bool (*blas_send)(Context *cx, DeviceBlas *blas, size_t *allowance); // Sets `is_sent` at the end.
    void (*blas_free)(const DeviceBlas *blas);

    bool (*readback_create)(Context *cx, ReadbackBuffer *readback, size_t size);
    void (*readback_free)(const ReadbackBuffer *readback);

    bool (*run)(Context *cx, Device *device, const Dispatch *dispatch); // Calls dispatch_timed(), now or later.

    // The rest are null where work is done at once, and nothing is compiled.
    bool (*prepare)(Context *cx, Device *device, KernelId kernel); // These two from any thread.
    bool (*compile)(Context *cx, Device *device, KernelVariant variant);
    bool (*load_cache)(Context *cx, Device *device, Span bytes);
    bool (*save_cache)(Context *cx, Device *device, Bytes *bytes);
    bool (*wait)(Context *cx, Device *device);
    bool (*catch_up)(Context *cx, Device *device, uint32_t unfinished); // Waits for all but so many submissions.
    uint64_t (*mark)(Device *device);
    bool (*has_reached)(Context *cx, Device *device, uint64_t mark, bool *reached);
} Backend;

// The thread of device_compile_later().
typedef struct Preparer {
    OsThread thread;
    Context cx;
    KernelVariant wanted[2 * KERNEL_COUNT];
    size_t count;
    bool started;
    atomic_bool busy, stop;
} Preparer;

// Each kind's own struct begins with this.
struct Device {
    const Backend *backend;
    Builder *builder;
    DeviceInfo info;
    DeviceCounts counts;
    _Atomic uint64_t compiles;
    atomic_bool lost;
    atomic_uint kernel_features;
    Preparer preparer;
    Pacer pacer;

    double first_sizes[KERNEL_COUNT]; // The rays with which a kernel's next work starts. 0 until it has been timed.
    DispatchTime latest;
    double longest_dispatch;
};

Device *cpu_device_create(Context *cx);
Device *vulkan_device_create(Context *cx, DeviceChoice choice); // With LX_DEVICE_AUTO it takes no software.
Device *device_with_builder(Context *cx, Device *device);       // The last step of opening one. Accepts null.

const Kernel *kernel_of(KernelId id);
bool device_is_usable(Context *cx, const Device *device);
void dispatch_timed(Device *device, const DispatchLoad *load, double seconds);
