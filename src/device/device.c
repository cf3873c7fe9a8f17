#include "device/backend.h"

#include "base/pool.h"

#include <stdlib.h>

#define KERNEL(name, Args) extern const Kernel kernel_##name;
#include "shaders/kernels.inc"
#undef KERNEL

const Kernel *kernel_of(KernelId id) {
    static const Kernel *const kernels[] = {
#define KERNEL(name, Args) &kernel_##name,
#include "shaders/kernels.inc"
#undef KERNEL
    };
    return kernels[id];
}

static Device *open_backend(Context *cx, DeviceChoice choice) {
    lx_device_kind kind = choice.kind;
    if (kind == LX_DEVICE_CPU) return cpu_device_create(cx);
    if (kind == LX_DEVICE_GPU || (kind == LX_DEVICE_AUTO && choice.gpu && *choice.gpu))
        return vulkan_device_create(cx, (DeviceChoice){LX_DEVICE_GPU, choice.gpu, choice.validate});
    if (kind != LX_DEVICE_AUTO) {
        error_set(cx, LX_ERROR_NO_DEVICE, "there is no device of kind %d", (int)kind);
        return NULL;
    }
    Context attempt = context_fork(cx);
    Device *gpu = vulkan_device_create(&attempt, choice);
    if (gpu) return gpu;
    if (attempt.error.status != LX_ERROR_NO_DEVICE) log_info(cx, "using the CPU: %s", attempt.error.message);
    return cpu_device_create(cx);
}

Device *device_with_builder(Context *cx, Device *device) {
    if (!device || (device->builder = builder_create(cx))) return device;
    device_destroy(device);
    return NULL;
}

Device *device_open(Context *cx, DeviceChoice choice) { return device_with_builder(cx, open_backend(cx, choice)); }

void device_destroy(Device *device) {
    if (!device) return;
    device->preparer.stop = true;
    os_thread_join(&device->preparer.thread);
    builder_destroy(device->builder);
    device->backend->destroy(device);
}

const DeviceInfo *device_info(const Device *device) { return &device->info; }

DeviceCounts device_counts(const Device *device) {
    DeviceCounts counts = device->counts;
    counts.compiles = device->compiles;
    return counts;
}

void device_set_pacer(Device *device, Pacer pacer) { device->pacer = pacer; }
void device_expect(Device *device, uint32_t kernel_features) { device->kernel_features |= kernel_features; }
uint32_t device_expected(const Device *device) { return device->kernel_features; }

bool device_is_lost(const Device *device) { return device->lost; }
void device_lose(Device *device) { device->lost = true; }

bool device_is_usable(Context *cx, const Device *device) {
    return !device->lost || fail(cx, LX_ERROR_DEVICE_LOST, "the device was lost");
}

static bool make_buffer(Context *cx, Device *device, const void *data, size_t size, bool may_borrow, Buffer *buffer) {
    Buffer made = {.device = device, .size = size};
    bool ok = device_is_usable(cx, device) && device->backend->buffer_create(cx, &made, size ? data : NULL, may_borrow);
    *buffer = ok ? made : (Buffer){0};
    if (!ok) return false;
    device->counts.buffers_made++;
    device->counts.buffer_bytes += size;
    if (data) device->counts.bytes_sent += size;
    return true;
}

bool buffer_create(Context *cx, Device *device, size_t size, Buffer *buffer) {
    return make_buffer(cx, device, NULL, size, false, buffer);
}

bool buffer_upload(Context *cx, Device *device, const void *data, size_t size, Buffer *buffer) {
    return make_buffer(cx, device, data, size, false, buffer);
}

bool buffer_borrow(Context *cx, Device *device, const void *data, size_t size, Buffer *buffer) {
    return make_buffer(cx, device, data, size, true, buffer);
}

static bool check_range(Context *cx, const Buffer *buffer, size_t offset, size_t size) {
    if (offset <= buffer->size && size <= buffer->size - offset) return true;
    return fail(cx, LX_ERROR_INVALID_ARGUMENT, "%zu bytes at %zu pass the end of a buffer of %zu", size, offset,
                buffer->size);
}

bool buffer_write(Context *cx, const Buffer *buffer, size_t offset, const void *data, size_t size) {
    if (!check_range(cx, buffer, offset, size)) return false;
    if (!size) return true;
    buffer->device->counts.bytes_sent += size;
    return device_is_usable(cx, buffer->device) &&
           buffer->device->backend->buffer_write(cx, buffer, offset, data, size);
}

bool buffer_write_some(Context *cx, const Buffer *buffer, size_t offset, Span data, size_t *sent, size_t *allowance) {
    size_t size = smaller_size(data.size - *sent, *allowance);
    if (size && !buffer_write(cx, buffer, offset + *sent, data.at + *sent, size)) return false;
    *sent += size;
    *allowance -= size;
    return true;
}

bool buffer_clear(Context *cx, const Buffer *buffer) {
    return !buffer->size || (device_is_usable(cx, buffer->device) && buffer->device->backend->buffer_clear(cx, buffer));
}

bool buffer_copy(Context *cx, const Buffer *to, const Buffer *from, size_t size) {
    if (!check_range(cx, to, 0, size) || !check_range(cx, from, 0, size)) return false;
    return !size || (device_is_usable(cx, to->device) && to->device->backend->buffer_copy(cx, to, from, size));
}

bool buffer_read(Context *cx, const Buffer *buffer, size_t offset, void *data, size_t size) {
    if (!check_range(cx, buffer, offset, size)) return false;
    return !size || (device_is_usable(cx, buffer->device) &&
                     buffer->device->backend->buffer_read(cx, buffer, offset, data, size));
}

static bool extend_buffer(Context *cx, Device *device, size_t size, Buffer *buffer) {
    if (!device_is_usable(cx, device) || !device->backend->buffer_extend(cx, buffer, size)) return false;
    device->counts.buffers_made++;
    device->counts.buffer_bytes += size - buffer->size;
    buffer->device = device;
    buffer->size = size;
    return true;
}

bool buffer_reserve(Context *cx, Device *device, size_t size, size_t kept, Buffer *buffer) {
    if (size <= buffer->size) return true;
    if (buffer->size) size += size / 4;
    if (device->backend->buffer_extend) return extend_buffer(cx, device, size, buffer);
    SCOPED(buffer_free) Buffer other = {0};
    if (!buffer_create(cx, device, size, &other) || !buffer_copy(cx, &other, buffer, kept)) return false;
    Buffer larger = other;
    other = *buffer;
    *buffer = larger;
    return true;
}

void buffer_free(Buffer *buffer) {
    if (!buffer->device) return;
    buffer->device->counts.buffer_bytes -= buffer->size;
    buffer->device->backend->buffer_free(buffer);
    *buffer = (Buffer){0};
}

bool accel_prebuild(Context *cx, Device *device, const AccelInstance *instances, uint32_t instance_count,
                    Accel *accel) {
    Accel made = {.device = device};
    bool ok = device_is_usable(cx, device) && device->backend->accel_prebuild(cx, &made, instances, instance_count);
    *accel = ok ? made : (Accel){0};
    return ok;
}

bool accel_send(Context *cx, Accel *accel, size_t *allowance) {
    return accel->address ||
           (device_is_usable(cx, accel->device) && accel->device->backend->accel_send(cx, accel, allowance));
}

bool accel_build(Context *cx, Device *device, const AccelInstance *instances, uint32_t instance_count, Accel *accel) {
    if (accel_prebuild(cx, device, instances, instance_count, accel) && accel_send(cx, accel, &(size_t){SIZE_MAX}))
        return true;
    accel_free(accel);
    return false;
}

bool accel_update(Context *cx, Accel *accel, const InstanceChanges *changes) {
    return device_is_usable(cx, accel->device) && accel->device->backend->accel_update(cx, accel, changes);
}

void accel_free(Accel *accel) {
    if (accel->device) accel->device->backend->accel_free(accel);
    *accel = (Accel){0};
}

static BlasFormat blas_format(const DeviceInfo *info) {
    return info->kind == LX_DEVICE_CPU ? BLAS_FOR_CPU : info->ray_queries ? BLAS_FOR_RAY_QUERIES : BLAS_FOR_GPU;
}

DeviceBlas *blas_prebuild(Context *cx, Builder *builder, const DeviceInfo *info, const AccelInstance *instance) {
    DeviceBlas *blas = NEW(cx, DeviceBlas, 1);
    if (!blas || shared_blas_build(cx, builder, instance, blas_format(info), &blas->shared)) return blas;
    blas_free(blas);
    return NULL;
}

bool blas_suits(const DeviceBlas *blas, const Device *device) {
    return blas->shared.format == blas_format(&device->info);
}

bool blas_send(Context *cx, Device *device, DeviceBlas *blas, size_t *allowance) {
    blas->device = device;
    blas->is_sent |= !device->backend->blas_send || blas->shared.is_deformable;
    return blas->is_sent || (device_is_usable(cx, device) && device->backend->blas_send(cx, blas, allowance));
}

const SharedBlas *blas_shared(const DeviceBlas *blas) { return blas->is_sent ? &blas->shared : NULL; }

void blas_free(DeviceBlas *blas) {
    if (!blas) return;
    if (blas->device && blas->device->backend->blas_free) blas->device->backend->blas_free(blas);
    buffer_free(&blas->buffer);
    shared_blas_free(&blas->shared);
    mem_free(blas);
}

bool device_prepare(Context *cx, Device *device, KernelId kernel) {
    return !device->backend->prepare || device->backend->prepare(cx, device, kernel);
}

typedef struct VariantList {
    Device *device;
    KernelVariant variants[2 * KERNEL_COUNT];
} VariantList;

// By how long a driver is likely to take.
static int slower_first(const void *left, const void *right) {
    const KernelVariant *a = left, *b = right;
    size_t size_a = kernel_of(a->kernel)->spirv.size << (a->features == UBERSHADER);
    size_t size_b = kernel_of(b->kernel)->spirv.size << (b->features == UBERSHADER);
    return (size_a < size_b) - (size_a > size_b);
}

static bool prepare_listed(Context *cx, void *user, size_t index) {
    const VariantList *list = user;
    return device_prepare(cx, list->device, list->variants[index].kernel);
}

static bool compile_listed(Context *cx, void *user, size_t index) {
    const VariantList *list = user;
    return list->device->backend->compile(cx, list->device, list->variants[index]);
}

bool device_prepare_all(Context *cx, Device *device, const KernelId *kernels, size_t count) {
    if (!device->backend->prepare) return true;
    VariantList list = {.device = device};
    for (size_t i = 0; i < count; i++) list.variants[i].kernel = kernels[i];
    qsort(list.variants, count, sizeof *list.variants, slower_first);
    return parallel_for(cx, count, prepare_listed, &list);
}

bool device_compile(Context *cx, Device *device, const KernelVariant *variants, size_t count) {
    if (!device->backend->compile) return true;
    VariantList list = {.device = device};
    qsort(memcpy(list.variants, variants, count * sizeof *variants), count, sizeof *variants, slower_first);
    return parallel_for(cx, count, compile_listed, &list);
}

static void prepare_wanted(void *user) {
    Device *device = user;
    Preparer *preparer = &device->preparer;
    for (size_t i = 0; i < preparer->count && !preparer->stop; i++)
        device->backend->compile(&preparer->cx, device, preparer->wanted[i]);
    preparer->busy = false;
}

void device_compile_later(Context *cx, Device *device, const KernelVariant *variants, size_t count) {
    Preparer *preparer = &device->preparer;
    if (!device->backend->compile || preparer->started) return;
    preparer->cx = context_fork(cx);
    preparer->count = count;
    memcpy(preparer->wanted, variants, count * sizeof *variants);
    preparer->busy = true;
    preparer->started = os_thread_start(&preparer->thread, prepare_wanted, device);
    if (!preparer->started) prepare_wanted(device);
}

bool device_is_preparing(const Device *device) { return device->preparer.busy; }

bool device_load_cache(Context *cx, Device *device, Span bytes) {
    return !device->backend->load_cache || device->backend->load_cache(cx, device, bytes);
}

bool device_save_cache(Context *cx, Device *device, Bytes *bytes) {
    return !device->backend->save_cache || device->backend->save_cache(cx, device, bytes);
}

bool readback_create(Context *cx, Device *device, size_t size, ReadbackBuffer *readback) {
    ReadbackBuffer made = {.device = device};
    bool ok = device_is_usable(cx, device) && device->backend->readback_create(cx, &made, size);
    *readback = ok ? made : (ReadbackBuffer){0};
    return ok;
}

void readback_free(ReadbackBuffer *readback) {
    if (readback->device) readback->device->backend->readback_free(readback);
    *readback = (ReadbackBuffer){0};
}

uint64_t device_mark(Device *device) { return device->backend->mark ? device->backend->mark(device) : 0; }

bool device_has_reached(Context *cx, Device *device, uint64_t mark, bool *reached) {
    *reached = true;
    return device_is_usable(cx, device) &&
           (!device->backend->has_reached || device->backend->has_reached(cx, device, mark, reached));
}

bool device_wait(Context *cx, Device *device) {
    return device_is_usable(cx, device) && (!device->backend->wait || device->backend->wait(cx, device));
}
