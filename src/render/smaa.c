// Pass: SMAA antialiasing. It is listed twice, before bloom and after it, and runs in one of the two places.
#include "render/effects.h"

#include "shaders/post/smaa_edges.h"

static bool smaa(Context *cx, Frame *frame) {
    const lx_post_process *stack = frame_effects(frame);
    HdrImage source = frame_light(frame);
    if (!frame_reserve(cx, frame, FRAME_SMAA_EDGES, frame_pixels(frame) * sizeof(uint32_t)) ||
        !frame_next_effect(cx, frame))
        return false;
    SmaaArgs args = {.source = source,
                     .edges = frame_address(frame, FRAME_SMAA_EDGES),
                     .target = frame->effect,
                     .exposure = frame->report.exposure,
                     .threshold = stack->smaa_threshold,
                     .search_pixels = stack->smaa_search_pixels,
                     .diagonals = stack->smaa_diagonals,
                     .corners = stack->smaa_corners};
    return RUN_KERNEL(cx, frame->device, smaa_edges, &args, frame_pixels(frame)) &&
           RUN_KERNEL(cx, frame->device, smaa_blend, &args, frame_pixels(frame));
}

static bool wants_smaa(const Frame *frame, bool early) {
    const lx_post_process *stack = frame_effects(frame);
    return stack->smaa && (stack->smaa_order < stack->bloom_order) == early;
}

static bool wants_it_early(const Frame *frame) { return wants_smaa(frame, true); }
static bool wants_it_late(const Frame *frame) { return wants_smaa(frame, false); }

const Pass early_smaa_pass = {
    "smaa", LX_FEATURE_POST_PROCESSING,      wants_it_early,
    smaa,   .pixel_bytes = sizeof(uint32_t), PASS_KERNELS(KERNEL_smaa_edges, KERNEL_smaa_blend)};
const Pass smaa_pass = {"smaa", LX_FEATURE_POST_PROCESSING,      wants_it_late,
                        smaa,   .pixel_bytes = sizeof(uint32_t), PASS_KERNELS(KERNEL_smaa_edges, KERNEL_smaa_blend)};
