// Pass: temporal anti-aliasing of a view that is in motion.
#include "render/frame.h"

#include "shaders/temporal/resolve_taa.h"

static bool resolve(Context *cx, Frame *frame) {
    if (!frame_reserve_scratch(cx, frame, frame_images_bytes(frame))) return false;
    TaaArgs args = {frame_address(frame, FRAME_REPROJECTION), frame_address(frame, FRAME_RADIANCE),
                    frame_address(frame, FRAME_PREVIOUS_RADIANCE), frame_scratch_image(frame, 0)};
    return RUN_KERNEL(cx, frame->device, resolve_taa, &args, frame_pixels(frame)) &&
           buffer_copy(cx, &frame->buffers[FRAME_RADIANCE], &frame->buffers[FRAME_SCRATCH],
                       frame_pixels(frame) * sizeof(Float4));
}

static bool wants_taa(const Frame *frame) { return frame->is_shaded && frame->has_taa; }

const Pass taa_pass = {"taa", .wanted = wants_taa, .run = resolve, .pixel_bytes = sizeof(Float4),
                       PASS_KERNELS(KERNEL_resolve_taa)};
