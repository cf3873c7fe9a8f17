// Keeps the two tracers in step with the parts. Both number the parts alike, and each sees the other's as empty.
//
// A part that is only hidden or shown changes its mask. One that moves or arrives comes loose: see accel/parts.h.
#include "scene/store.h"

// Every loose part is paid for whenever any moves, so they are built in again once this many have lain still a while.
enum { MANY_STILL_PARTS = 2048, STILL_COMMITS = 256 };

static bool is_built(const SceneStore *store) { return store->tracers[TRACER_SOLID].device != NULL; }

static bool same_place(const TracedPart *a, const TracedPart *b) {
    return a->positions == b->positions && a->posed.stamp == b->posed.stamp && a->two_sided == b->two_sided &&
           same_bits(&a->world_from_local, &b->world_from_local, sizeof(Affine));
}

static void set_mask(SceneStore *store, TracerKind kind, uint32_t index, uint32_t mask) {
    store->masks_changed[kind] |= store->masks[kind].at[index] != mask;
    store->masks[kind].at[index] = (uint8_t)mask;
}

bool tracers_follow_part(Context *cx, SceneStore *store, uint32_t index, const TracedPart *traced, TracerKind kind) {
    PartState *state = &store->states.at[index];
    const TracedPart former = store->traced.at[index];
    TracerKind former_kind = state->kind;
    store->traced.at[index] = *traced;
    store->shown_parts += !!traced->mask - !!former.mask;
    state->kind = kind;
    bool stays = kind == former_kind && same_place(traced, &former);
    if (!is_built(store) || (stays && traced->mask == former.mask)) return true;

    if (state->built) {
        state->built = stays;
        set_mask(store, former_kind, index, stays ? traced->mask : 0);
        if (stays) return true;
        if (traced->positions != former.positions) store->departed_triangles += former.triangle_count;
    } else if (former.mask) {
        store->loose_changed[former_kind] = true;
    }
    if (!traced->mask) return true;
    if (traced->positions != former.positions && !traced->movable) store->arrived_triangles += traced->triangle_count;
    store->loose_changed[kind] = true;
    state->touched = store->commits;
    if (!state->loose && !array_push(cx, &store->loose, index)) return false;
    state->loose = true;
    return true;
}

bool tracers_want_rebuilding(const SceneStore *store) {
    if (store->arrived_triangles + store->departed_triangles > store->built_triangles / 2) return true;
    size_t still = 0;
    if (store->loose_changed[TRACER_SOLID] || store->loose_changed[TRACER_SHEER])
        for (size_t i = 0; i < store->loose.count; i++)
            still += !store->traced.at[store->loose.at[i]].posed.stamp &&
                     store->commits - store->states.at[store->loose.at[i]].touched > STILL_COMMITS;
    return still > MANY_STILL_PARTS && still > store->loose.count / 2;
}

static bool build_tracer(Context *cx, DeviceScene *scene, TracerKind kind) {
    SceneStore *store = scene->store;
    uint32_t count = kind == TRACER_SOLID || has(scene->root.flags, SCENE_HAS_SHEER) ? scene->part_count : 0;
    OWNED TracedPart *parts = NEW(cx, TracedPart, count);
    if (!parts || !array_reserve(cx, &store->masks[kind], count)) return false;
    for (uint32_t i = 0; i < count; i++) {
        PartState *state = &store->states.at[i];
        bool present = state->kind == kind && store->traced.at[i].mask;
        if (present && store->traced.at[i].posed.stamp) {
            if (!array_push(cx, &store->loose, i)) return false;
            state->loose = store->loose_changed[kind] = true;
        } else if (present) {
            parts[i] = store->traced.at[i];
            state->built = true;
            store->built_triangles += parts[i].triangle_count;
        }
        store->masks[kind].at[i] = (uint8_t)parts[i].mask;
    }
    return tracer_build(cx, scene->device, parts, count, &store->tracers[kind]);
}

static bool update_tracer(Context *cx, SceneStore *store, TracerKind kind) {
    size_t kept = 0;
    store->loose_of_kind.count = 0;
    if (!array_reserve(cx, &store->loose_of_kind, store->loose.count)) return false;
    for (size_t i = 0; i < store->loose.count; i++) {
        uint32_t index = store->loose.at[i];
        PartState *state = &store->states.at[index];
        state->loose = store->traced.at[index].mask != 0;
        if (state->loose) store->loose.at[kept++] = index;
        if (state->loose && state->kind == kind) store->loose_of_kind.at[store->loose_of_kind.count++] = index;
    }
    store->loose.count = kept;
    PartChanges changes = {store->masks_changed[kind] ? store->masks[kind].at : NULL, store->traced.at,
                           store->loose_of_kind.at, (uint32_t)store->loose_of_kind.count};
    return tracer_update(cx, &store->tracers[kind], &changes);
}

bool tracers_commit(Context *cx, DeviceScene *scene) {
    SceneStore *store = scene->store;
    bool building = !is_built(store), updated = false;
    if (building) store->built_triangles = store->departed_triangles = 0;
    for (TracerKind kind = 0; kind < TRACER_KINDS; kind++) {
        if (building) store->masks_changed[kind] = store->loose_changed[kind] = false;
        if (building && !build_tracer(cx, scene, kind)) return false;
        bool updating = store->masks_changed[kind] || store->loose_changed[kind];
        if (updating && !update_tracer(cx, store, kind)) return false;
        store->masks_changed[kind] = store->loose_changed[kind] = false;
        updated |= updating;
    }
    store->tracer_builds += building;
    store->tracer_updates += updated && !building;
    store->arrived_triangles = 0;
    store->has_new_bake = false;
    store->commits++;
    scene->root.solid = store->tracers[TRACER_SOLID].address;
    scene->root.sheer = store->tracers[TRACER_SHEER].address;
    return true;
}
