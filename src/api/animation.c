// Implements include/luxel/animation.h: clips.
#include "api/clip_events.h"
#include "api/voxels.h"
#include "asset/voxel_rig.h"
#include "world/animator.h"
#include "world/weather.h"

static bool has_clip(Context *cx, const ModelAsset *asset, uint32_t clip) {
    return clip < asset->clips.count ||
           fail(cx, LX_ERROR_NOT_FOUND, "clip is %u, and %s has %zu", clip, asset->name, asset->clips.count);
}

lx_status lx_get_clip_info(lx_app *app, lx_model_asset asset, uint32_t clip, lx_clip_info *info) {
    const RegistryEntry *entry = app ? FIND(app, models, asset) : NULL;
    if (!entry || !has_clip(&app->cx, entry->asset, clip)) return status_of(app, false);
    const Clip *found = &((const ModelAsset *)entry->asset)->clips.at[clip];
    lx_clip_info whole = {.seconds = found->seconds,
                          .name = found->name,
                          .event_count = (uint32_t)found->events.count,
                          .events = found->events.at};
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

lx_status lx_set_clip_events(lx_app *app, lx_model_asset asset, uint32_t clip, const lx_clip_event *events,
                             uint32_t count) {
    const RegistryEntry *entry = app ? FIND(app, models, asset) : NULL;
    if (!entry || !has_clip(&app->cx, entry->asset, clip)) return status_of(app, false);
    Clip *found = &((ModelAsset *)entry->asset)->clips.at[clip];
    if (!check_clip_events(&app->cx, events, count, found->seconds)) return status_of(app, false);
    lx_clip_event *copy = count ? COPY(&app->cx, events, count) : NULL;
    if (count && !copy) return status_of(app, false);
    sort_clip_events(copy, count);
    array_free(&found->events);
    found->events = (ClipEvents){copy, count, count};
    return LX_OK;
}

static bool model_has_clip(lx_app *app, const Entity *owner, uint32_t clip) {
    const Model *model = animated_model(app->world, owner);
    return has_component(app, owner, model, "model") && has_clip(&app->cx, model->asset, clip);
}

static bool can_play(lx_app *app, const Entity *owner, uint32_t clip) {
    const Voxels *grid = owner->volume ? owner->volume->voxels : NULL;
    return grid && (voxel_clip_count(grid) || !animated_model(app->world, owner)) ? grid_has_clip(&app->cx, grid, clip)
                                                                                  : model_has_clip(app, owner, clip);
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
                              WRITE_RESULT(&app->cx, lx_animator, &owner->animator->playbacks[0].settings, animator));
}

lx_status lx_animate(lx_app *app, double seconds) {
    if (!app || !CHECK_RANGE(&app->cx, seconds, 0, LARGEST) || !world_animate(&app->cx, app->world, seconds))
        return status_of(app, false);
    world_advance_weather(app->world, seconds);
    app->is_animated = true;
    app->animated_seconds += seconds;
    return LX_OK;
}

lx_status lx_get_animation_events(lx_app *app, const lx_animation_event **events, uint32_t *count) {
    if (!app || !CHECK_POINTER(&app->cx, events) || !CHECK_POINTER(&app->cx, count)) return status_of(app, false);
    size_t listed;
    *events = world_animation_events(app->world, &listed);
    *count = (uint32_t)listed;
    return LX_OK;
}

lx_status lx_apply_clip(lx_app *app, lx_entity model, uint32_t clip, double seconds, float weight) {
    const Entity *owner = find_entity(app, "model", model);
    if (!owner || !model_has_clip(app, owner, clip) || !CHECK_RANGE(&app->cx, seconds, -LARGEST, LARGEST) ||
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
    world_set_bone_control(app->world, found, controlled);
    return LX_OK;
}

lx_status lx_get_bone_control(lx_app *app, lx_entity bone, uint32_t *controlled) {
    const Entity *found = find_entity(app, "bone", bone);
    if (!found || !CHECK_POINTER(&app->cx, controlled)) return status_of(app, false);
    *controlled = found->controlled;
    return LX_OK;
}
