// Lists the things that no bake saw, for shaders/light/bake_validity.h.
#include "gpu_scene/box_tree.h"

#include "shaders/light/bake_validity.h"

#define BOUNCE_REACH 2 // Times a light's range.

static bool add_object(Context *cx, SceneStore *store, UnbakedObject object) {
    if (object.area <= 0 && object.candela <= 0) return true;
    object.candela = minf(object.candela, 1e20f);
    float margin = maxf(sqrtf(object.area / (PI * UNSEEN_CHANGE)), object.candela > 0 ? object.reach : 0);
    Bounds affected = {unpack3(object.low) - margin, unpack3(object.high) + margin};
    return scene_add_box(cx, store, affected, (uint32_t)store->unbaked_objects.count) &&
           array_push(cx, &store->unbaked_objects, object);
}

static bool add_geometry(Context *cx, SceneStore *store, Bounds box, bool casts_shadows, float nits) {
    vec3 size = box.max - box.min;
    float area = dot(size, yzx(size)) / 2; // A quarter of its surface, by Cauchy's formula.
    return add_object(cx, store,
                      (UnbakedObject){pack3(box.min), casts_shadows ? area : 0, pack3(box.max), nits * area, FAR_AWAY});
}

// Drops from the list those that are no longer unbaked.
static bool add_instances(Context *cx, SceneStore *store) {
    Indices *listed = &store->unbaked_instances;
    for (size_t i = listed->count; i--;) {
        InstanceState *state = &store->states.at[listed->at[i]];
        if (!state->is_unbaked) {
            state->is_listed_unbaked = false;
            listed->at[i] = listed->at[--listed->count];
        } else if (!add_geometry(cx, store, state->bounds, has(store->traced.at[listed->at[i]].mask, MASK_SHADOW),
                                 luminance(unpack3(state->material->emission_nits)))) {
            return false;
        }
    }
    return true;
}

static bool add_volumes(Context *cx, SceneStore *store) {
    for (size_t i = 0; i < store->volumes.placed.count; i++) {
        const PlacedGrid *placed = &store->volumes.placed.at[i];
        const GpuVoxels *grid = &store->volumes.grids.at[placed->grid];
        bool casts_shadows = !has(store->instances.at[placed->instance].flags, INSTANCE_HIDDEN_EMITTER);
        if (placed->is_unbaked && !add_geometry(cx, store, placed->bounds, casts_shadows, grid->brightest_nits))
            return false;
    }
    return true;
}

static bool add_lights(Context *cx, GpuScene *scene) {
    for (uint32_t i = 0; i < scene->root.light_count; i++) {
        const GpuLight *light = &scene->store->lights.at[i];
        if (!has(light->flags, LIGHT_UNBAKED)) continue;
        float reach = light->inverse_range > 0 ? BOUNCE_REACH / light->inverse_range : FAR_AWAY;
        UnbakedObject object = {light->position, 0, light->position, BOUNCED_SHARE * light_power(light), reach};
        if (i < scene->root.directional_count)
            scene->root.unbaked_lux += light_power(light);
        else if (!add_object(cx, scene->store, object))
            return false;
    }
    return true;
}

static bool has_bake_to_correct(const GpuScene *scene) {
    bool found = scene->store->has_unscaled_probes;
    for (size_t i = 0; i < scene->bakes.count; i++) found |= !bake_is_scaled(scene->bakes.at[i]);
    return found;
}

bool scene_list_unbaked_objects(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    store->unbaked_changed = false;
    store->unbaked_objects.count = store->boxes.count = 0;
    scene->root.unbaked_lux = 0;
    if (has_bake_to_correct(scene) && !(add_instances(cx, store) && add_volumes(cx, store) && add_lights(cx, scene)))
        return false;
    return scene_send_box_tree(cx, scene, &store->unbaked_tree, &scene->root.unbaked_tree) &&
           SEND_ARRAY(cx, scene, store->unbaked_objects, &store->unbaked_buffer, &scene->root.unbaked);
}

bool scene_note_unbaked(Context *cx, SceneStore *store, uint32_t index, bool is_unbaked) {
    InstanceState *state = &store->states.at[index];
    store->unbaked_changed |= is_unbaked || state->is_unbaked;
    state->is_unbaked = is_unbaked;
    if (!is_unbaked || state->is_listed_unbaked) return true;
    state->is_listed_unbaked = true;
    return array_push(cx, &store->unbaked_instances, index);
}
