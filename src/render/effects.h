// What the post-processing passes share. Each reads the frame's HDR image and writes another, so the
// radiance stays as it was shaded.
#pragma once

#include "render/frame.h"

#include "shaders/post/hdr_image.h"

// All zeros where no effect is to run.
static inline const lx_post_process *frame_effects(const Frame *frame) {
    static const lx_post_process none;
    const lx_post_process *stack = frame_shows_light(frame) ? frame_post_process(frame) : NULL;
    return stack ? stack : &none;
}

static inline HdrImage frame_light(const Frame *frame) {
    return (HdrImage){frame->effect ? frame->effect : frame_address(frame, frame->picture), frame->width,
                      frame->height};
}
