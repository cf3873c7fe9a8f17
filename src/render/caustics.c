// Pass: traces the photons for the caustics of the reference, whenever it starts afresh.
#include "render/frame.h"

static bool run_work(Context *cx, void *user, const Work *work) {
    (void)user;
    return device_run_range(cx, work->device, work->kernel, work->args, work->args_size, work->first, work->end);
}

static bool trace_photons(Context *cx, Frame *frame) {
    caustics_free(&frame->caustics);
    if (!frame->options.reference || frame->options.show != LX_SHOW_LIT) return true;
    uint32_t samples =
        frame->options.temporal ? maxu(frame->options.samples, ACCUMULATED_FRAMES) : frame->options.samples;
    CausticsJob job = {&frame->sync->scene, frame_pixels(frame), samples, reference_bounces(frame), .run = run_work};
    return caustics_trace(cx, &job, &frame->caustics);
}

static bool starts_afresh(const Frame *frame) { return !frame->history.frames; }

const Pass caustics_pass = {"caustics", .wanted = starts_afresh, .run = trace_photons};
