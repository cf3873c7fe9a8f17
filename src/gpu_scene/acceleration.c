// Keeps the two acceleration structures, of opaque and of non-opaque instances, in step with the scene. Both number the
// instances alike, and each sees the other's as empty.
//
// An instance that is only hidden or shown changes its mask. One that moves or arrives becomes dynamic: see
// accel/instances.h.
#include "gpu_scene/store.h"

// Dynamic instances are slower to trace, so a rebuild makes them static once this many have been still for a while.
enum { MANY_STILL_INSTANCES = 2048 };

static bool is_built(const SceneStore *store) { return store->accels[ACCEL_OPAQUE].device != NULL; }

static bool same_place(const AccelInstance *a, const AccelInstance *b) {
    return a->positions == b->positions && a->deformed.stamp == b->deformed.stamp && a->two_sided == b->two_sided &&
           same_bits(&a->world_from_local, &b->world_from_local, sizeof(Affine));
}

static void set_mask(SceneStore *store, AccelKind kind, uint32_t index, uint32_t mask) {
    store->masks_changed[kind] |= store->masks[kind].at[index] != mask;
    store->masks[kind].at[index] = (uint8_t)mask;
}

static bool add_pending(Context *cx, SceneStore *store, AccelKind kind, uint32_t index) {
    InstanceState *state = &store->states.at[index];
    store->dynamic_changed[kind] = true;
    if (has(state->pending, 1u << kind)) return true;
    state->pending |= (uint8_t)(1u << kind);
    return array_push(cx, &store->pending[kind], index);
}

static void set_dynamic(SceneStore *store, InstanceState *state, bool dynamic) {
    if (state->dynamic && store->commits - state->moved_at < STILL_COMMITS)
        store->moved_recently[state->moved_at % STILL_COMMITS]--;
    store->dynamic_instances += (uint32_t)(dynamic - state->dynamic);
    store->moved_recently[store->commits % STILL_COMMITS] += dynamic;
    state->dynamic = dynamic;
    state->moved_at = store->commits;
}

bool accels_follow_instance(Context *cx, SceneStore *store, uint32_t index, const AccelInstance *traced,
                            AccelKind kind) {
    InstanceState *state = &store->states.at[index];
    const AccelInstance former = store->traced.at[index];
    AccelKind former_kind = state->kind;
    store->traced.at[index] = *traced;
    store->shown_instances += !!traced->mask - !!former.mask;
    state->kind = kind;
    bool stays = kind == former_kind && same_place(traced, &former);
    if (!is_built(store) || (stays && traced->mask == former.mask)) return true;

    if (state->built) {
        state->built = stays;
        set_mask(store, former_kind, index, stays ? traced->mask : 0);
        if (stays) return true;
        if (traced->positions != former.positions) store->departed_triangles += former.triangle_count;
    } else if (former.mask && !add_pending(cx, store, former_kind, index)) {
        return false;
    }
    set_dynamic(store, state, traced->mask && !traced->deformed.stamp);
    if (!traced->mask) return true;
    if (traced->positions != former.positions && !traced->movable) store->arrived_triangles += traced->triangle_count;
    return add_pending(cx, store, kind, index);
}

bool accels_want_rebuilding(const SceneStore *store) {
    if (store->arrived_triangles + store->departed_triangles > store->built_triangles / 2) return true;
    if (!store->dynamic_changed[ACCEL_OPAQUE] && !store->dynamic_changed[ACCEL_NON_OPAQUE]) return false;
    uint32_t still = store->dynamic_instances;
    for (size_t i = 0; i < STILL_COMMITS; i++) still -= store->moved_recently[i];
    return still > MANY_STILL_INSTANCES && still > store->dynamic_instances / 2;
}

static bool build_accel(Context *cx, GpuScene *scene, AccelKind kind) {
    SceneStore *store = scene->store;
    uint32_t count =
        kind == ACCEL_OPAQUE || has(scene->root.flags, SCENE_HAS_NON_OPAQUE_MESHES) ? scene->instance_count : 0;
    OWNED AccelInstance *instances = NEW(cx, AccelInstance, count);
    if (!instances || !array_reserve(cx, &store->masks[kind], count)) return false;
    for (uint32_t i = 0; i < count; i++) {
        InstanceState *state = &store->states.at[i];
        bool present = state->kind == kind && store->traced.at[i].mask;
        if (present && store->traced.at[i].deformed.stamp) {
            if (!add_pending(cx, store, kind, i)) return false;
        } else if (present) {
            instances[i] = store->traced.at[i];
            state->built = true;
            store->built_triangles += instances[i].triangle_count;
        }
        store->masks[kind].at[i] = (uint8_t)instances[i].mask;
    }
    return accel_build(cx, scene->device, instances, count, &store->accels[kind]);
}

static bool update_accel(Context *cx, SceneStore *store, AccelKind kind) {
    uint32_t *pending = store->pending[kind].at, count = (uint32_t)store->pending[kind].count, dynamic = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = pending[i];
        if (store->states.at[index].kind != kind || !store->traced.at[index].mask) continue;
        pending[i] = pending[dynamic];
        pending[dynamic++] = index;
    }
    InstanceChanges changes = {.masks = store->masks_changed[kind] ? store->masks[kind].at : NULL,
                               .instances = store->traced.at,
                               .dynamic = pending,
                               .gone = count ? pending + dynamic : NULL,
                               .dynamic_count = dynamic,
                               .gone_count = count - dynamic};
    if (!accel_update(cx, &store->accels[kind], &changes)) return false;

    store->pending[kind].count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i < dynamic && store->traced.at[pending[i]].deformed.stamp)
            pending[store->pending[kind].count++] = pending[i];
        else
            store->states.at[pending[i]].pending &= (uint8_t) ~(1u << kind);
    }
    return true;
}

static void forget_changes(SceneStore *store) {
    store->built_triangles = store->departed_triangles = store->dynamic_instances = 0;
    memset(store->moved_recently, 0, sizeof store->moved_recently);
    for (AccelKind kind = 0; kind < ACCEL_KINDS; kind++) {
        store->masks_changed[kind] = store->dynamic_changed[kind] = false;
        store->pending[kind].count = 0;
    }
}

bool accels_adopt(Context *cx, SceneStore *store, PrebuiltAccels *prebuilt) {
    size_t count = prebuilt->instances[ACCEL_OPAQUE].count;
    forget_changes(store);
    for (AccelKind kind = 0; kind < ACCEL_KINDS; kind++) {
        if (!array_reserve(cx, &store->masks[kind], count)) return false;
        for (size_t i = 0; i < count; i++) store->masks[kind].at[i] = (uint8_t)prebuilt->instances[kind].at[i].mask;
        store->accels[kind] = prebuilt->accels[kind];
        prebuilt->accels[kind] = (Accel){0};
    }
    for (uint32_t i = 0; i < store->states.count; i++) {
        InstanceState *state = &store->states.at[i];
        const AccelInstance present = store->traced.at[i];
        AccelKind kind = state->kind;
        state->kind = i < count && store->masks[ACCEL_NON_OPAQUE].at[i] ? ACCEL_NON_OPAQUE : ACCEL_OPAQUE;
        const AccelInstance *built = &store->traced.at[i];
        store->traced.at[i] = i < count ? prebuilt->instances[state->kind].at[i] : (AccelInstance){0};
        state->built = built->mask != 0;
        store->shown_instances += state->built - !!present.mask;
        store->built_triangles += built->triangle_count;
        if (!accels_follow_instance(cx, store, i, &present, kind)) return false;
    }
    return true;
}

bool accels_commit(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    bool building = !is_built(store), updated = false;
    if (building) forget_changes(store);
    for (AccelKind kind = 0; kind < ACCEL_KINDS; kind++) {
        if (building && !build_accel(cx, scene, kind)) return false;
        bool updating = store->masks_changed[kind] || store->dynamic_changed[kind];
        if (updating && !update_accel(cx, store, kind)) return false;
        store->masks_changed[kind] = store->dynamic_changed[kind] = false;
        updated |= updating;
    }
    store->accel_builds += building;
    store->accel_updates += updated && !building;
    store->arrived_triangles = 0;
    store->has_new_bake = false;
    store->moved_recently[++store->commits % STILL_COMMITS] = 0;
    scene->root.opaque = store->accels[ACCEL_OPAQUE].address;
    scene->root.non_opaque = store->accels[ACCEL_NON_OPAQUE].address;
    return true;
}
