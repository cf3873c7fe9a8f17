#include "device/backend.h"

#define KERNEL(name, Args) extern const Kernel kernel_##name;
#include "kernels/list.inc"
#undef KERNEL

const Kernel *kernel_of(KernelId id) {
    static const Kernel *const kernels[] = {
#define KERNEL(name, Args) &kernel_##name,
#include "kernels/list.inc"
#undef KERNEL
    };
    return kernels[id];
}

static Device *open_device(Context *cx, lx_device_kind kind, bool validate) {
    if (kind == LX_DEVICE_CPU) return cpu_device_create(cx);
    if (kind == LX_DEVICE_GPU) return vulkan_device_create(cx, true, validate);
    if (kind != LX_DEVICE_AUTO) {
        error_set(cx, LX_ERROR_NO_DEVICE, "there is no device of kind %d", (int)kind);
        return NULL;
    }
    Context attempt = context_fork(cx);
    Device *gpu = vulkan_device_create(&attempt, false, validate);
    if (gpu) return gpu;
    if (attempt.error.status != LX_ERROR_NO_DEVICE) log_info(cx, "using the CPU: %s", attempt.error.message);
    return cpu_device_create(cx);
}

Device *device_create(Context *cx, lx_device_kind kind, bool validate) {
    Device *device = open_device(cx, kind, validate);
    if (!device || (device->builder = builder_create(cx))) return device;
    device_destroy(device);
    return NULL;
}

void device_destroy(Device *device) {
    if (!device) return;
    builder_destroy(device->builder);
    device->backend->destroy(device);
}

const DeviceInfo *device_info(const Device *device) { return &device->info; }

static bool make_buffer(Context *cx, Device *device, const void *data, size_t size, bool may_borrow, Buffer *buffer) {
    Buffer made = {.device = device, .size = size};
    bool ok = device->backend->buffer_create(cx, &made, size ? data : NULL, may_borrow);
    *buffer = ok ? made : (Buffer){0};
    return ok;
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
    return !size || buffer->device->backend->buffer_write(cx, buffer, offset, data, size);
}

bool buffer_clear(Context *cx, const Buffer *buffer) {
    return !buffer->size || buffer->device->backend->buffer_clear(cx, buffer);
}

bool buffer_read(Context *cx, const Buffer *buffer, size_t offset, void *data, size_t size) {
    if (!check_range(cx, buffer, offset, size)) return false;
    return !size || buffer->device->backend->buffer_read(cx, buffer, offset, data, size);
}

void buffer_free(Buffer *buffer) {
    if (buffer->device) buffer->device->backend->buffer_free(buffer);
    *buffer = (Buffer){0};
}

bool tracer_build(Context *cx, Device *device, const TracedPart *parts, uint32_t part_count, Tracer *tracer) {
    Tracer made = {.device = device};
    bool ok = device->backend->tracer_build(cx, &made, parts, part_count);
    *tracer = ok ? made : (Tracer){0};
    return ok;
}

void tracer_free(Tracer *tracer) {
    if (tracer->device) tracer->device->backend->tracer_free(tracer);
    *tracer = (Tracer){0};
}

bool device_run_range(Context *cx, Device *device, KernelId kernel, const void *args, size_t args_size, uint32_t first,
                      uint32_t end) {
    const Kernel *code = kernel_of(kernel);
    if (args_size != code->args_size)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "kernel %s takes %zu bytes of arguments, not %zu", code->name,
                    code->args_size, args_size);
    return first >= end || device->backend->run(cx, device, kernel, args, first, end);
}

bool device_prepare(Context *cx, Device *device, KernelId kernel) {
    return !device->backend->prepare || device->backend->prepare(cx, device, kernel);
}

bool device_wait(Context *cx, Device *device) { return !device->backend->wait || device->backend->wait(cx, device); }
