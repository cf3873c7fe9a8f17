#include "render/depth.h"

#include "shaders/post/linear_depth.h"

bool frame_make_depth(Context *cx, Frame *frame) {
    if (!frame_reserve(cx, frame, FRAME_DEPTH, frame_pixels(frame) * sizeof(float))) return false;
    // A still view's running mean takes one sample a frame, from its second on.
    uint32_t frames = frame->history.frames, last_sample = frames > 1 ? frames - 2 : frame->options.samples - 1;
    LinearDepthArgs args = {.depth = frame_address(frame, FRAME_DEPTH),
                            .visibility = frame_address(frame, FRAME_VISIBILITY),
                            .views = frame_address(frame, FRAME_VIEWS),
                            .view_count = (uint32_t)frame->viewports.count,
                            .width = frame->width,
                            .sample_index = last_sample};
    return RUN_KERNEL(cx, frame->device, linear_depth, &args, frame_pixels(frame));
}
