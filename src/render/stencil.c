// Pass: records which instances have a stencil value.
#include "render/stencil.h"

// Descendants with a value of their own are left for their own turn.
static bool record_subtree(Context *cx, Frame *frame, const Entity *root) {
    for (const Entity *entity = root; entity; entity = entity_next_within(entity, root)) {
        const Entity *owner = entity;
        while (!owner->stencil) owner = owner->parent;
        if (owner == root && entity->renderer &&
            !array_push(cx, &frame->stencils,
                        (StencilRun){gpu_scene_instances_of(&frame->sync->scene, entity->id.index), root->stencil}))
            return false;
    }
    return true;
}

static bool record_stencils(Context *cx, Frame *frame) {
    frame->stencils.count = 0;
    const Entity *entity;
    for (size_t i = 0; (entity = world_stencilled(frame->world, i)); i++)
        if (!record_subtree(cx, frame, entity)) return false;
    return true;
}

bool frame_read_stencil(Context *cx, const Frame *frame, uint8_t *mask) {
    uint32_t instances = frame->sync->scene.instance_count;
    for (size_t i = 0; i < frame->stencils.count; i++)
        instances = maxu(instances, frame->stencils.at[i].instances.first + frame->stencils.at[i].instances.count);
    OWNED uint8_t *values = NEW(cx, uint8_t, instances);
    OWNED VisibilitySample *visibility = NEW(cx, VisibilitySample, frame_pixels(frame));
    if (!values || !visibility ||
        !buffer_read(cx, &frame->buffers[FRAME_VISIBILITY], 0, visibility, frame_pixels(frame) * sizeof *visibility))
        return false;
    for (size_t i = 0; i < frame->stencils.count; i++) {
        StencilRun run = frame->stencils.at[i];
        memset(values + run.instances.first, run.value, run.instances.count);
    }
    memset(mask, 0, frame_pixels(frame));
    for (size_t i = 0; i < frame->viewports.count; i++) {
        PixelRect rect = frame->viewports.at[i].frustum.rect;
        for (uint32_t y = rect.top; y < rect.top + rect.height; y++)
            for (uint32_t at = y * frame->width + rect.left, end = at + rect.width; at < end; at++)
                mask[at] = visibility[at].instance < instances ? values[visibility[at].instance] : 0;
    }
    return true;
}

const Pass stencil_pass = {"stencil", LX_FEATURE_STENCIL, .run = record_stencils};
