// Implements include/luxel/effects.h.
#include "api/app.h"

#include "render/stencil.h"

static bool set_post_process(lx_app *app, Entity *entity, const lx_post_process *given) {
    Context *cx = &app->cx;
    lx_post_process stack;
    if (!given) return world_set_post_process(cx, app->world, entity, NULL);
    return READ_DESCRIPTOR(cx, lx_post_process, given, &stack) && CHECK_RANGE(cx, stack.bloom_weight, 0, LARGEST) &&
           CHECK_RANGE(cx, stack.bloom_threshold, 0, LARGEST) && CHECK_RANGE(cx, stack.bloom_exposure, 0, LARGEST) &&
           CHECK_RANGE(cx, stack.bloom_pixels, 1, LARGEST) && CHECK_RANGE(cx, stack.bloom_scale, 0.05, 1) &&
           CHECK_RANGE(cx, stack.smaa_threshold, 0, 1) && CHECK_RANGE(cx, stack.smaa_search_pixels, 1, 256) &&
           world_set_post_process(cx, app->world, entity, &stack);
}

lx_status lx_set_post_process(lx_app *app, lx_entity entity, const lx_post_process *stack) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && set_post_process(app, found, stack));
}

lx_status lx_get_post_process(lx_app *app, lx_entity entity, lx_post_process *stack) {
    const Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && has_component(app, found, found->post_process, "post-process stack") &&
                              WRITE_RESULT(&app->cx, lx_post_process, found->post_process, stack));
}

lx_status lx_set_stencil(lx_app *app, lx_entity entity, uint8_t value) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && world_set_stencil(&app->cx, app->world, found, value));
}

lx_status lx_get_stencil(lx_app *app, lx_entity entity, uint8_t *value) {
    const Entity *found = find_entity(app, "entity", entity);
    if (!found || !CHECK_POINTER(&app->cx, value)) return status_of(app, false);
    *value = found->stencil;
    return LX_OK;
}

static bool read_stencil(Context *cx, const Frame *frame, uint8_t *mask, size_t size) {
    if (!has(frame->features, LX_FEATURE_STENCIL))
        return fail(cx, LX_ERROR_NOTHING_TO_DO, "the frame was drawn without LX_FEATURE_STENCIL");
    if (size < frame_pixels(frame))
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "size is %zu, and the mask takes %u bytes", size,
                    frame_pixels(frame));
    return CHECK_POINTER(cx, mask) && frame_read_stencil(cx, frame, mask);
}

lx_status lx_read_stencil(lx_app *app, uint8_t *mask, size_t size) {
    const Frame *frame = latest_frame(app);
    return status_of(app, frame && read_stencil(&app->cx, frame, mask, size));
}
