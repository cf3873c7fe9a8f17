// Implements include/luxel/vulkan.h.
#include "api/app.h"

#include "device/swapchain.h"
#include "render/depth.h"

static bool read_gpu(Context *cx, const lx_vulkan_device *given, lx_vulkan_device *whole) {
    if (!check_pointer(cx, "gpu", given) || !READ_DESCRIPTOR(cx, lx_vulkan_device, given, whole)) return false;
    const lx_vulkan_device gpu = *whole;
    return (gpu.get_instance_proc_addr || check_pointer(cx, "gpu.get_instance_proc_addr", NULL)) &&
           CHECK_POINTER(cx, gpu.instance) && CHECK_POINTER(cx, gpu.physical_device);
}

lx_status lx_get_vulkan_needs(const lx_vulkan_device *given, lx_vulkan_features *features, lx_vulkan_needs *needs,
                              lx_error *error) {
    SCOPED(context_close) Context cx = {0};
    lx_vulkan_device gpu;
    lx_vulkan_needs whole;
    if (context_open(&cx, &LX_DESC(lx_app_desc, .threads = 1)) && read_gpu(&cx, given, &gpu) &&
        CHECK_POINTER(&cx, features) && CHECK_RESULT(&cx, lx_vulkan_needs, needs) &&
        vulkan_find_needs(&cx, &gpu, features, &whole))
        WRITE_RESULT(&cx, lx_vulkan_needs, &whole, needs);
    if (error) *error = cx.error;
    return cx.error.status;
}

static bool check_import(Context *cx, const lx_vulkan_device *given, ImportedGpu *imported) {
    lx_vulkan_device gpu;
    return read_gpu(cx, given, &gpu) && CHECK_POINTER(cx, gpu.device) && CHECK_POINTER(cx, gpu.queue) &&
           CHECK_POINTER(cx, gpu.create_info) && vulkan_check_import(cx, &gpu, imported);
}

lx_app *lx_app_create_on_vulkan(const lx_app_desc *desc, const lx_vulkan_device *gpu, lx_error *error) {
    SCOPED(context_close) Context cx = {0};
    ImportedGpu imported;
    if (context_open(&cx, &LX_DESC(lx_app_desc, .threads = 1)) && check_import(&cx, gpu, &imported))
        return create_app(desc, &imported, error);
    if (error) *error = cx.error;
    return NULL;
}

static bool describe_frame(lx_app *app, bool depth, lx_vulkan_frame *result) {
    const Frame *frame = latest_frame(app);
    if (!frame) return false;
    if (device_info(app->device)->kind != LX_DEVICE_GPU)
        return fail(&app->cx, LX_ERROR_NO_DEVICE, "the app draws on the CPU, and has no Vulkan frame");
    if (depth && !frame_make_depth(&app->cx, app->frame)) return false;
    lx_vulkan_frame whole = {
        .size = frame_pixels(frame) * sizeof(uint32_t), .width = frame->width, .height = frame->height};
    if (depth)
        vulkan_describe_depth(&frame->buffers[FRAME_DEPTH], &whole);
    else
        vulkan_describe_image(frame_output(frame), frame->options.format == LX_OUTPUT_BGRA8, frame->options.srgb,
                              &whole);
    return device_wait(&app->cx, app->device) && WRITE_RESULT(&app->cx, lx_vulkan_frame, &whole, result);
}

lx_status lx_get_vulkan_frame(lx_app *app, lx_vulkan_frame *frame) {
    return status_of(app, describe_frame(app, false, frame));
}

lx_status lx_get_vulkan_depth(lx_app *app, lx_vulkan_frame *depth) {
    return status_of(app, describe_frame(app, true, depth));
}
