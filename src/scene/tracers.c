// Keeps the two tracers in step with the parts. Both number the parts alike, and each sees the other's as empty.
//
// A part that is only hidden or shown changes its mask. One that moves or arrives comes loose: see accel/parts.h.
#include "scene/store.h"

// Rays find a loose part more slowly, so they are built in again once this many have lain still a while.
enum { MANY_STILL_PARTS = 2048 };

static bool is_built(const SceneStore *store) { return store->tracers[TRACER_SOLID].device != NULL; }

static bool same_place(const TracedPart *a, const TracedPart *b) {
    return a->positions == b->positions && a->posed.stamp == b->posed.stamp && a->two_sided == b->two_sided &&
           same_bits(&a->world_from_local, &b->world_from_local, sizeof(Affine));
}

static void set_mask(SceneStore *store, TracerKind kind, uint32_t index, uint32_t mask) {
    store->masks_changed[kind] |= store->masks[kind].at[index] != mask;
    store->masks[kind].at[index] = (uint8_t)mask;
}

static bool add_pending(Context *cx, SceneStore *store, TracerKind kind, uint32_t index) {
    PartState *state = &store->states.at[index];
    store->loose_changed[kind] = true;
    if (has(state->pending, 1u << kind)) return true;
    state->pending |= (uint8_t)(1u << kind);
    return array_push(cx, &store->pending[kind], index);
}

static void set_loose(SceneStore *store, PartState *state, bool loose) {
    if (state->loose && store->commits - state->touched < STILL_COMMITS)
        store->placed_lately[state->touched % STILL_COMMITS]--;
    store->loose_parts += (uint32_t)(loose - state->loose);
    store->placed_lately[store->commits % STILL_COMMITS] += loose;
    state->loose = loose;
    state->touched = store->commits;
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
    } else if (former.mask && !add_pending(cx, store, former_kind, index)) {
        return false;
    }
    set_loose(store, state, traced->mask && !traced->posed.stamp);
    if (!traced->mask) return true;
    if (traced->positions != former.positions && !traced->movable) store->arrived_triangles += traced->triangle_count;
    return add_pending(cx, store, kind, index);
}

bool tracers_want_rebuilding(const SceneStore *store) {
    if (store->arrived_triangles + store->departed_triangles > store->built_triangles / 2) return true;
    if (!store->loose_changed[TRACER_SOLID] && !store->loose_changed[TRACER_SHEER]) return false;
    uint32_t still = store->loose_parts;
    for (size_t i = 0; i < STILL_COMMITS; i++) still -= store->placed_lately[i];
    return still > MANY_STILL_PARTS && still > store->loose_parts / 2;
}

static bool build_tracer(Context *cx, DeviceScene *scene, TracerKind kind) {
    SceneStore *store = scene->store;
    uint32_t count = kind == TRACER_SOLID || has(scene->root.flags, SCENE_HAS_SHEER_MESHES) ? scene->part_count : 0;
    OWNED TracedPart *parts = NEW(cx, TracedPart, count);
    if (!parts || !array_reserve(cx, &store->masks[kind], count)) return false;
    for (uint32_t i = 0; i < count; i++) {
        PartState *state = &store->states.at[i];
        bool present = state->kind == kind && store->traced.at[i].mask;
        if (present && store->traced.at[i].posed.stamp) {
            if (!add_pending(cx, store, kind, i)) return false;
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
    uint32_t *pending = store->pending[kind].at, count = (uint32_t)store->pending[kind].count, loose = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = pending[i];
        if (store->states.at[index].kind != kind || !store->traced.at[index].mask) continue;
        pending[i] = pending[loose];
        pending[loose++] = index;
    }
    PartChanges changes = {.masks = store->masks_changed[kind] ? store->masks[kind].at : NULL,
                           .parts = store->traced.at,
                           .loose = pending,
                           .gone = count ? pending + loose : NULL,
                           .loose_count = loose,
                           .gone_count = count - loose};
    if (!tracer_update(cx, &store->tracers[kind], &changes)) return false;

    store->pending[kind].count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i < loose && store->traced.at[pending[i]].posed.stamp)
            pending[store->pending[kind].count++] = pending[i];
        else
            store->states.at[pending[i]].pending &= (uint8_t) ~(1u << kind);
    }
    return true;
}

static void forget_changes(SceneStore *store) {
    store->built_triangles = store->departed_triangles = store->loose_parts = 0;
    memset(store->placed_lately, 0, sizeof store->placed_lately);
    for (TracerKind kind = 0; kind < TRACER_KINDS; kind++) {
        store->masks_changed[kind] = store->loose_changed[kind] = false;
        store->pending[kind].count = 0;
    }
}

bool tracers_adopt(Context *cx, SceneStore *store, TracerDrafts *drafts) {
    size_t count = drafts->parts[TRACER_SOLID].count;
    forget_changes(store);
    for (TracerKind kind = 0; kind < TRACER_KINDS; kind++) {
        if (!array_reserve(cx, &store->masks[kind], count)) return false;
        for (size_t i = 0; i < count; i++) store->masks[kind].at[i] = (uint8_t)drafts->parts[kind].at[i].mask;
        store->tracers[kind] = drafts->tracers[kind];
        drafts->tracers[kind] = (Tracer){0};
    }
    for (uint32_t i = 0; i < store->states.count; i++) {
        PartState *state = &store->states.at[i];
        const TracedPart present = store->traced.at[i];
        TracerKind kind = state->kind;
        state->kind = i < count && store->masks[TRACER_SHEER].at[i] ? TRACER_SHEER : TRACER_SOLID;
        const TracedPart *built = &store->traced.at[i];
        store->traced.at[i] = i < count ? drafts->parts[state->kind].at[i] : (TracedPart){0};
        state->built = built->mask != 0;
        store->shown_parts += state->built - !!present.mask;
        store->built_triangles += built->triangle_count;
        if (!tracers_follow_part(cx, store, i, &present, kind)) return false;
    }
    return true;
}

bool tracers_commit(Context *cx, DeviceScene *scene) {
    SceneStore *store = scene->store;
    bool building = !is_built(store), updated = false;
    if (building) forget_changes(store);
    for (TracerKind kind = 0; kind < TRACER_KINDS; kind++) {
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
    store->placed_lately[++store->commits % STILL_COMMITS] = 0;
    scene->root.solid = store->tracers[TRACER_SOLID].address;
    scene->root.sheer = store->tracers[TRACER_SHEER].address;
    return true;
}
