// What the post-processing passes share. Each reads the frame's HDR image and writes a buffer of its own, so the
// radiance stays as it was shaded.
#pragma once

#include "render/frame.h"

#include "shaders/post/hdr_image.h"

// All zeros where no effect is to run.
static inline const lx_post_process *frame_effects(const Frame *frame) {
    static const lx_post_process none;
    const Entity *entity = frame_shows_light(frame) ? world_active_post_process(frame->world) : NULL;
    return entity ? entity->post_process : &none;
}

static inline HdrImage frame_light(const Frame *frame) {
    return (HdrImage){frame_address(frame, frame->light), frame->width, frame->height};
}
