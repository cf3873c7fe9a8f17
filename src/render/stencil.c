// Pass: notes the stencil's values, by part.
#include "render/stencil.h"

// Descendants with a value of their own are left for their own turn.
static bool note_family(Context *cx, Frame *frame, const Entity *root) {
    for (const Entity *entity = root; entity; entity = entity_next_within(entity, root)) {
        const Entity *giver = entity;
        while (!giver->stencil) giver = giver->parent;
        if (giver == root && entity->renderer &&
            !array_push(cx, &frame->stencils, (StencilRun){frame->sync.runs.at[entity->id.index], root->stencil}))
            return false;
    }
    return true;
}

static bool note_stencils(Context *cx, Frame *frame) {
    frame->stencils.count = 0;
    const Entity *entity;
    for (size_t i = 0; (entity = world_stencilled(frame->world, i)); i++)
        if (!note_family(cx, frame, entity)) return false;
    return true;
}

bool frame_read_stencil(Context *cx, const Frame *frame, uint8_t *mask) {
    uint32_t parts = frame->sync.scene.part_count;
    for (size_t i = 0; i < frame->stencils.count; i++)
        parts = maxu(parts, frame->stencils.at[i].parts.first + frame->stencils.at[i].parts.count);
    OWNED uint8_t *values = NEW(cx, uint8_t, parts);
    OWNED Sight *sights = NEW(cx, Sight, frame_pixels(frame));
    if (!values || !sights ||
        !buffer_read(cx, &frame->buffers[FRAME_SIGHTS], 0, sights, frame_pixels(frame) * sizeof *sights))
        return false;
    for (size_t i = 0; i < frame->stencils.count; i++) {
        StencilRun run = frame->stencils.at[i];
        memset(values + run.parts.first, run.value, run.parts.count);
    }
    memset(mask, 0, frame_pixels(frame));
    for (size_t i = 0; i < frame->viewports.count; i++) {
        PixelRect rect = frame->viewports.at[i].lens.rect;
        for (uint32_t y = rect.top; y < rect.top + rect.height; y++)
            for (uint32_t at = y * frame->width + rect.left, end = at + rect.width; at < end; at++)
                mask[at] = sights[at].part < parts ? values[sights[at].part] : 0;
    }
    return true;
}

const Pass stencil_pass = {"stencil", LX_FEATURE_STENCIL, .run = note_stencils};
