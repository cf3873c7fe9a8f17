// Pass: compiles all of a frame's kernels at once, so that no later frame stalls for one.
//
// The first frame has only the code that its scene needs, which a driver compiles several times as fast as the whole.
// If a second follows, the kernels with all common features are compiled in the background, and take over once the
// scene gains any.
#include "render/renderer.h"

bool frame_compile_kernels(Context *cx, Device *device, uint32_t features, bool later) {
    KernelId kernels[KERNEL_COUNT];
    size_t count = frame_kernels(device, features, kernels);
    if (later) device_prepare_later(cx, device, kernels, count);
    return later || device_prepare_all(cx, device, kernels, count);
}

static bool compile(Context *cx, Frame *frame) {
    Device *device = frame->device;
    Compiled *compiled = &frame->compiled;
    if (compiled->any && compiled->kernel_features == device_expected(device))
        return (compiled->kernel_features & COMMON_FEATURES) == COMMON_FEATURES ||
               frame_compile_kernels(cx, device, frame->features, true);
    if (compiled->any) device_expect(device, COMMON_FEATURES);
    *compiled = (Compiled){true, device_expected(device)};
    return frame_compile_kernels(cx, device, frame->features, false);
}

const Pass compile_pass = {"compile", .run = compile};
