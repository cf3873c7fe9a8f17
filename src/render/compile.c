// Pass: compiles all of a frame's kernels at once, so that no later frame stalls for one.
//
// A picture of many samples has only the code that its scene needs, which a driver compiles sooner than the whole.
#include "render/renderer.h"

// The ubershaders come last, so a frame that is drawn meanwhile finds its own soonest.
bool frame_compile_ahead(Context *cx, Device *device, uint32_t features, bool later) {
    device_expect(device, COMMON_FEATURES);
    const uint32_t sets[] = {device_expected(device), UBERSHADER};
    KernelVariant variants[2 * KERNEL_COUNT];
    size_t count = 0;
    for (int set = 0; set < (has(features, LX_FEATURE_UBERSHADERS) ? 2 : 1); set++) {
        KernelId kernels[KERNEL_COUNT];
        for (size_t i = 0, listed = frame_kernels(features, sets[set], kernels); i < listed; i++)
            variants[count++] = (KernelVariant){kernels[i], sets[set]};
    }
    if (later) device_compile_later(cx, device, variants, count);
    return later || device_compile(cx, device, variants, count);
}

static bool compile(Context *cx, Frame *frame) {
    if (frame_is_real_time(frame)) device_expect(frame->device, COMMON_FEATURES);
    uint32_t wanted = device_expected(frame->device) + 1;
    if (frame->compiled_for == wanted) return true;
    KernelId kernels[KERNEL_COUNT];
    size_t count = frame_kernels(frame->features, device_expected(frame->device), kernels);
    if (!device_prepare_all(cx, frame->device, kernels, count)) return false;
    frame->compiled_for = wanted;
    return true;
}

const Pass compile_pass = {"compile", .run = compile};
