// Pass: for each viewport and each sample, fills the visibility buffer and shades it.
#include "render/frame.h"

#define PIXELS_A_DISPATCH (1u << 21)

static uint32_t invocations_for(uint32_t width, uint32_t height) {
    return tiles_along(width) * tiles_along(height) * TILE_SIDE * TILE_SIDE;
}

static bool report_progress(Context *cx, const Frame *frame, const View *view, const FrameArgs *args, uint32_t count) {
    if (!frame->options.progress || view->asked_samples == 1) return true;
    float done = (float)args->first_index + (float)count * (float)(args->sample_index + 1) / (float)view->samples;
    return frame->options.progress(frame->options.progress_user, "draw",
                                   done / (float)invocations_for(view->width, view->height)) ||
           fail(cx, LX_ERROR_CANCELLED, "the frame was cancelled");
}

static bool shade_run(Context *cx, Frame *frame, const View *view, FrameArgs args, uint32_t count) {
    uint32_t earlier = frame->history.frames;
    for (uint32_t sample = 0; sample < view->asked_samples; sample++) {
        args.sample_index = earlier ? earlier - 1 : sample;
        args.weight = 1 / (float)(earlier + view->asked_samples);
        args.kept = sample ? 1 : (float)earlier * args.weight;
        if ((view->coverage > 1 && !buffer_clear(cx, &frame->buffers[FRAME_EDGE_COUNTS])) ||
            !RUN_KERNEL(cx, frame->device, see_pixels, &args, count))
            return false;
        for (args.layer = 0; args.layer < view->coverage; args.layer++)
            if (!RUN_KERNEL(cx, frame->device, shade_pixels, &args, count)) return false;
        // Waiting now and then keeps each submission far below a driver's watchdog.
        if (sample % 4 == 3 && !device_scene_count_rays(cx, &frame->sync.scene, &frame->report.rays)) return false;
        if (!report_progress(cx, frame, view, &args, count)) return false;
    }
    return true;
}

static bool shade_viewport(Context *cx, Frame *frame, const Viewport *viewport) {
    const View *view = &viewport->view;
    uint32_t edge_room = minu(invocations_for(frame->width, frame->height), PIXELS_A_DISPATCH);
    if (!frame->history.frames &&
        !frame_reserve(cx, frame, FRAME_EDGES, (size_t)(view->coverage - 1) * edge_room * sizeof(Sight)))
        return false;
    FrameArgs args = {.scene = frame->sync.scene.address,
                      .view = viewport->address,
                      .sights = frame_address(frame, FRAME_SIGHTS),
                      .edges = frame_address(frame, FRAME_EDGES),
                      .edge_counts = frame_address(frame, FRAME_EDGE_COUNTS),
                      .radiance = frame_address(frame, FRAME_RADIANCE),
                      .edge_room = edge_room};
    uint32_t count = invocations_for(view->width, view->height);
    for (; args.first_index < count; args.first_index += PIXELS_A_DISPATCH)
        if (!shade_run(cx, frame, view, args, minu(count - args.first_index, PIXELS_A_DISPATCH))) return false;
    frame->report.paths += (uint64_t)view->width * view->height * view->asked_samples;
    return true;
}

static bool shade_frame(Context *cx, Frame *frame) {
    if (!frame_reserve(cx, frame, FRAME_RADIANCE, frame_pixels(frame) * sizeof(Float4)) ||
        !frame_reserve(cx, frame, FRAME_SIGHTS, frame_pixels(frame) * sizeof(Sight)) ||
        !frame_reserve(cx, frame, FRAME_EDGE_COUNTS, COVERAGE_POINTS * sizeof(uint32_t)) ||
        (frame_has_margins(frame) && !frame->history.frames && !buffer_clear(cx, &frame->buffers[FRAME_RADIANCE])))
        return false;
    bool shaded = true;
    for (size_t i = 0; shaded && i < frame->viewports.count; i++)
        shaded = shade_viewport(cx, frame, &frame->viewports.at[i]);
    frame->history.frames = shaded ? frame->history.frames + 1 : 0;
    return shaded;
}

static bool is_unfinished(const Frame *frame) { return frame->history.frames < frame->history.wanted; }

const Pass shade_pass = {"shade", .wanted = is_unfinished, .run = shade_frame,
                         PASS_KERNELS(KERNEL_see_pixels, KERNEL_shade_pixels)};
