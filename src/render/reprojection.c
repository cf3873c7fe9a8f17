// Passes: the first readies a frame to lean on the one before it, and the last keeps what the next will need.
#include "render/frame.h"

#include "shaders/temporal/motion.h"

#define JITTER_PHASES 8
#define MOST_REUSE_BITS 4 // Larger blocks would show.

static bool fits_previous(const Frame *frame) {
    const PreviousFrame *previous = &frame->previous;
    if (!frame_is_real_time(frame) || previous->width != frame->width || previous->height != frame->height ||
        previous->views.count != frame->viewports.count)
        return false;
    for (size_t i = 0; i < previous->views.count; i++) {
        const View *before = &previous->views.at[i], *now = &frame->viewports.at[i].view;
        if (before->left != now->left || before->top != now->top || before->width != now->width ||
            before->height != now->height)
            return false;
    }
    return true;
}

// Where frames are blended, each has samples of its own. Those of a still view's running mean are one sequence, and are
// left alone.
static void vary_samples(const Frame *frame, View *view) {
    uint32_t count = frame->previous.count;
    if (view->samples == 1 && (frame->denoiser.has_noise || frame->has_taa)) view->seed = count;
    if (!frame->has_taa) return;
    Sampler rng = sampler_for(0, 0, 0, count % JITTER_PHASES, bits_for(JITTER_PHASES));
    view->jitter = pack2((sample_2d(rng, DIM_POSITION) - 0.5f) / sqrtf((float)view->coverage));
}

// Only a frame that leans on those before it can do with fewer paths than pixels.
static void plan_blocks(Frame *frame) {
    if (!frame->is_denoised || !frame_is_real_time(frame)) return;
    uint32_t bits = minu(bits_for((frame_pixels(frame) - 1) / SMALL_FRAME_PIXELS + 1), MOST_REUSE_BITS), blocks = 0;
    for (size_t i = 0; i < frame->viewports.count; i++) {
        View *view = &frame->viewports.at[i].view;
        view->reuse_bits = bits;
        view->first_block = blocks;
        blocks += view_invocations(view) >> bits;
    }
}

static bool begin_reprojection(Context *cx, Frame *frame) {
    PreviousFrame *previous = &frame->previous;
    if (!fits_previous(frame)) previous->count = 0;
    // A frame with jagged edges shows less than one that is smeared with the light before a switch.
    bool is_switch = frame->sync->lights_changed && !previous->lights_changed;
    frame->has_taa =
        previous->count && previous->has_radiance && frame->history.wanted > 1 && !frame->history.frames && !is_switch;
    frame->is_denoised = denoiser_suits(frame);
    plan_blocks(frame);
    if (frame->has_taa) SWAP(frame->buffers[FRAME_RADIANCE], frame->buffers[FRAME_PREVIOUS_RADIANCE]);
    for (size_t i = 0; i < frame->viewports.count; i++) vary_samples(frame, &frame->viewports.at[i].view);
    if (!frame_send_views(cx, frame) || !frame_check_size(cx, frame) ||
        !frame_reserve(cx, frame, FRAME_VISIBILITY, frame_pixels(frame) * sizeof(VisibilitySample)))
        return false;
    if (!frame->is_denoised && !frame->has_taa) return true;

    const GpuScene *scene = &frame->sync->scene;
    size_t view_bytes = previous->views.count * sizeof(View);
    if (!frame_reserve(cx, frame, FRAME_REPROJECTION, sizeof(Reprojection)) ||
        !frame_reserve(cx, frame, FRAME_PREVIOUS_VIEWS, frame->viewports.count * sizeof(View)) ||
        (previous->count &&
         !buffer_write(cx, &frame->buffers[FRAME_PREVIOUS_VIEWS], 0, previous->views.at, view_bytes)))
        return false;
    Reprojection reprojection = {.scene = scene->address,
                                 .views = frame_address(frame, FRAME_VIEWS),
                                 .previous_views = previous->count ? frame_address(frame, FRAME_PREVIOUS_VIEWS) : NULL,
                                 .visibility = frame_address(frame, FRAME_VISIBILITY),
                                 .origin_shift = {(float)(scene->origin[0] - previous->origin[0]),
                                                  (float)(scene->origin[1] - previous->origin[1]),
                                                  (float)(scene->origin[2] - previous->origin[2])},
                                 .frame = scene->frame,
                                 .view_count = (uint32_t)frame->viewports.count,
                                 .width = frame->width,
                                 .height = frame->height};
    return buffer_write(cx, &frame->buffers[FRAME_REPROJECTION], 0, &reprojection, sizeof reprojection);
}

static bool keep_frame(Context *cx, Frame *frame) {
    PreviousFrame *previous = &frame->previous;
    GpuScene *scene = &frame->sync->scene;
    if (!array_reserve(cx, &previous->views, frame->viewports.count)) return false;
    previous->views.count = frame->viewports.count;
    for (size_t i = 0; i < frame->viewports.count; i++) previous->views.at[i] = frame->viewports.at[i].view;
    previous->count = frame_is_real_time(frame) && frame->viewports.count ? previous->count + 1 : 0;
    previous->width = frame->width;
    previous->height = frame->height;
    previous->has_radiance = frame->history.wanted > 1;
    previous->lights_changed = frame->sync->lights_changed && previous->count > 1;
    memcpy(previous->origin, scene->origin, sizeof previous->origin);
    if (frame->is_offscreen) return true; // The main frame has yet to see what has moved.
    scene->frame = maxu(scene->frame + 1, 1);
    frame->sync->lights_changed = false;
    return true;
}

const Pass reprojection_pass = {"reprojection", .wanted = frame_is_shaded, .run = begin_reprojection};
const Pass keep_frame_pass = {"keep_frame", .wanted = frame_is_shaded, .run = keep_frame};
