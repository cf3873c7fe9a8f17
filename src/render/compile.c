// Pass: compiles all of a frame's kernels at once, so that no later frame stalls for one.
//
// A picture of many samples has only the code that its scene needs, which a driver compiles sooner than the whole.
#include "render/renderer.h"

bool frame_compile_kernels(Context *cx, Device *device, uint32_t features, bool later) {
    KernelId kernels[KERNEL_COUNT];
    size_t count = frame_kernels(device, features, kernels);
    if (later) device_prepare_later(cx, device, kernels, count);
    return later || device_prepare_all(cx, device, kernels, count);
}

static bool compile(Context *cx, Frame *frame) {
    if (frame_is_real_time(frame)) device_expect(frame->device, COMMON_FEATURES);
    uint32_t wanted = device_expected(frame->device) + 1;
    if (frame->compiled_for == wanted) return true;
    if (!frame_compile_kernels(cx, frame->device, frame->features, false)) return false;
    frame->compiled_for = wanted;
    return true;
}

const Pass compile_pass = {"compile", .run = compile};
