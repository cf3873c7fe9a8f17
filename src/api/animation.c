// Implements include/luxel/animation.h: clips.
#include "api/app.h"

#include "world/animator.h"

static bool has_clip(Context *cx, const ModelAsset *asset, uint32_t clip) {
    return clip < asset->clips.count ||
           fail(cx, LX_ERROR_NOT_FOUND, "clip is %u, and %s has %zu", clip, asset->name, asset->clips.count);
}

lx_status lx_get_clip_info(lx_app *app, lx_model_asset asset, uint32_t clip, lx_clip_info *info) {
    const RegistryEntry *entry = app ? FIND(app, models, asset) : NULL;
    if (!entry || !has_clip(&app->cx, entry->asset, clip)) return status_of(app, false);
    const Clip *found = &((const ModelAsset *)entry->asset)->clips.at[clip];
    lx_clip_info whole = {.seconds = found->seconds, .name = found->name};
    return status_of(app, WRITE_RESULT(&app->cx, lx_clip_info, &whole, info));
}

lx_status lx_find_clip(lx_app *app, lx_model_asset asset, const char *name, uint32_t *clip) {
    const RegistryEntry *entry = app ? FIND(app, models, asset) : NULL;
    if (!entry || !CHECK_POINTER(&app->cx, name) || !CHECK_POINTER(&app->cx, clip)) return status_of(app, false);
    const ModelAsset *model = entry->asset;
    for (uint32_t i = 0; i < model->clips.count; i++) {
        if (strcmp(model->clips.at[i].name, name) != 0) continue;
        *clip = i;
        return LX_OK;
    }
    return status_of(app, fail(&app->cx, LX_ERROR_NOT_FOUND, "%s has no clip named \"%s\"", model->name, name));
}

static bool can_play(lx_app *app, const Entity *owner, uint32_t clip) {
    const Model *model = animated_model(app->world, owner);
    return has_component(app, owner, model, "model") && has_clip(&app->cx, model->asset, clip);
}

static bool set_animator(lx_app *app, Entity *owner, const lx_animator *given) {
    Context *cx = &app->cx;
    lx_animator animator;
    if (!given) return world_set_animator(cx, app->world, owner, NULL);
    return READ_DESCRIPTOR(cx, lx_animator, given, &animator) && can_play(app, owner, animator.clip) &&
           CHECK_RANGE(cx, animator.speed, -LARGEST, LARGEST) && CHECK_RANGE(cx, animator.fade_seconds, 0, LARGEST) &&
           CHECK_RANGE(cx, animator.seconds, -LARGEST, LARGEST) && world_set_animator(cx, app->world, owner, &animator);
}

lx_status lx_set_animator(lx_app *app, lx_entity model, const lx_animator *animator) {
    Entity *owner = find_entity(app, "model", model);
    return status_of(app, owner && set_animator(app, owner, animator));
}

lx_status lx_get_animator(lx_app *app, lx_entity model, lx_animator *animator) {
    const Entity *owner = find_entity(app, "model", model);
    return status_of(app, owner && has_component(app, owner, owner->animator, "animator") &&
                              WRITE_RESULT(&app->cx, lx_animator, &owner->animator->playing, animator));
}

lx_status lx_animate(lx_app *app, double seconds) {
    if (!app || !CHECK_RANGE(&app->cx, seconds, 0, LARGEST)) return status_of(app, false);
    world_animate(app->world, seconds);
    app->is_animated = true;
    app->animated_seconds += seconds;
    return LX_OK;
}

lx_status lx_apply_clip(lx_app *app, lx_entity model, uint32_t clip, double seconds, float weight) {
    const Entity *owner = find_entity(app, "model", model);
    if (!owner || !can_play(app, owner, clip) || !CHECK_RANGE(&app->cx, seconds, -LARGEST, LARGEST) ||
        !CHECK_RANGE(&app->cx, weight, 0, 1))
        return status_of(app, false);
    world_apply_clip(app->world, owner, clip, seconds, weight);
    return LX_OK;
}

lx_status lx_set_bone_control(lx_app *app, lx_entity bone, uint32_t controlled) {
    Entity *found = find_entity(app, "bone", bone);
    if (!found || !CHECK_RANGE(&app->cx, controlled, 0, LX_CONTROL_ALL)) return status_of(app, false);
    if (controlled && !(app->desc.features & LX_FEATURE_BONE_CONTROL))
        return status_of(app, fail(&app->cx, LX_ERROR_INVALID_ARGUMENT, "LX_FEATURE_BONE_CONTROL is off"));
    found->controlled = controlled;
    return LX_OK;
}

lx_status lx_get_bone_control(lx_app *app, lx_entity bone, uint32_t *controlled) {
    const Entity *found = find_entity(app, "bone", bone);
    if (!found || !CHECK_POINTER(&app->cx, controlled)) return status_of(app, false);
    *controlled = found->controlled;
    return LX_OK;
}
