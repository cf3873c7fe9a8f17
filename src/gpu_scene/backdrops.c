// Backdrops: unlit meshes that surround the level, such as a sky dome or the faces of a skybox. They are scenery for
// the camera alone. They cast no shadow, and do not count toward the scene's bounds.
#include "gpu_scene/store.h"

#define SMALLEST_BACKDROP (1.0f / 64) // Of the size of the level, with its ground.
#define MANY_INSTANCES 1024
#define SLACK 0.02f     // Of a backdrop's size. A half dome may start a little above the ground.
#define FAR_LARGER 4.0f // A backdrop that the ground runs out of is this many times the size of what it holds.

typedef ARRAY(Bounds) Boxes;

static float size_of(Bounds box) { return largest(box.max - box.min); }

static Bounds instance_bounds(const SceneStore *store, uint32_t index) {
    const AccelInstance *traced = &store->traced.at[index];
    return affine_bounds(&traced->world_from_local,
                         traced->deformed.stamp ? traced->deformed.bounds : store->states.at[index].geometry->bounds);
}

// It is open below, where a half dome has no floor.
static bool stands_within(Bounds inner, Bounds outer) {
    float slack = SLACK * size_of(outer);
    return inner.min[0] >= outer.min[0] && inner.max[0] <= outer.max[0] && inner.min[2] >= outer.min[2] &&
           inner.max[2] <= outer.max[2] && inner.max[1] < outer.max[1] - slack && inner.max[1] >= outer.min[1] - slack;
}

static bool surrounds_level(Bounds box, const Boxes *lit) {
    Bounds held = BOUNDS_EMPTY;
    size_t outside = 0;
    for (size_t i = 0; i < lit->count && 2 * outside <= lit->count; i++) {
        if (stands_within(lit->at[i], box))
            held = bounds_join(held, lit->at[i]);
        else
            outside++;
    }
    return lit->count && (!outside || (2 * outside <= lit->count && size_of(box) >= FAR_LARGER * size_of(held)));
}

static bool set_backdrop(Context *cx, SceneStore *store, uint32_t index, bool is_backdrop) {
    InstanceState *state = &store->states.at[index];
    if (state->is_backdrop == is_backdrop) return true;
    state->is_backdrop = is_backdrop;
    AccelInstance traced = store->traced.at[index];
    traced.mask = (traced.mask & ~state->shadow_mask) | (is_backdrop ? 0 : state->shadow_mask);
    return scene_follow_instance(cx, store, index, &traced, state->kind);
}

bool may_be_backdrop(const GpuScene *scene, Bounds box) {
    return bounds_empty(scene->bounds) || size_of(box) >= SMALLEST_BACKDROP * size_of(scene->bounds);
}

void scene_note_backdrop_change(SceneStore *store, bool is_urgent) {
    store->backdrops_changed = true;
    if (is_urgent) store->changes_since_backdrops = UINT32_MAX;
    store->changes_since_backdrops += store->changes_since_backdrops < UINT32_MAX;
}

bool scene_find_backdrops(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    store->backdrops_changed = false;
    // It goes by what most instances do, so a few changes among many leave it as it is.
    if (scene->instance_count > MANY_INSTANCES && store->changes_since_backdrops < scene->instance_count / 2)
        return true;
    store->changes_since_backdrops = 0;
    OWNED Boxes lit = {0};
    OWNED Indices unlit = {0};
    float largest_unlit = 0;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        if (!store->traced.at[i].mask) continue;
        Bounds box = instance_bounds(store, i);
        bool is_unlit = store->states.at[i].unlit;
        if (is_unlit) largest_unlit = maxf(largest_unlit, size_of(box));
        if (is_unlit ? !array_push(cx, &unlit, i) : !array_push(cx, &lit, box) || !set_backdrop(cx, store, i, false))
            return false;
    }
    for (size_t i = 0; i < store->volumes.placed.count; i++)
        if (store->volumes.placed.at[i].leaf.kind && !array_push(cx, &lit, store->volumes.placed.at[i].leaf.bounds))
            return false;

    // A skybox may be a mesh for each face, so the largest unlit meshes are also tried as one.
    Bounds skybox = BOUNDS_EMPTY;
    for (size_t i = 0; i < unlit.count; i++) {
        Bounds box = instance_bounds(store, unlit.at[i]);
        if (size_of(box) >= largest_unlit / 2) skybox = bounds_join(skybox, box);
    }
    bool has_skybox = size_of(skybox) <= 2 * largest_unlit && surrounds_level(skybox, &lit);

    Bounds level = BOUNDS_EMPTY;
    for (size_t i = 0; i < lit.count; i++) level = bounds_join(level, lit.at[i]);
    Bounds bounds = level;
    bool has_new_backdrop = false;
    for (size_t i = 0; i < unlit.count; i++) {
        Bounds box = instance_bounds(store, unlit.at[i]);
        bool is_backdrop = (has_skybox && size_of(box) >= largest_unlit / 2) ||
                           (size_of(box) >= SMALLEST_BACKDROP * size_of(level) && surrounds_level(box, &lit));
        if (!is_backdrop) bounds = bounds_join(bounds, box);
        has_new_backdrop |= is_backdrop && !store->states.at[unlit.at[i]].is_backdrop;
        if (!set_backdrop(cx, store, unlit.at[i], is_backdrop)) return false;
    }
    // Ray offsets follow the scene's bounds, so those shrink only to leave a backdrop out, and not whenever something
    // hides.
    scene->bounds = has_new_backdrop ? bounds : bounds_join(scene->bounds, bounds);
    return true;
}

bool gpu_scene_is_backdrop(const GpuScene *scene, uint32_t instance) {
    return scene->store->states.at[instance].is_backdrop;
}
