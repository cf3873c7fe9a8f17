#include "gpu_scene/scene_accels.h"

#include "shaders/layout/math.h"

// Dynamic instances are slower to trace. So many of them that are still, or so many triangles, are worth a build.
enum { MANY_STILL_INSTANCES = 2048, MANY_UNMERGED_TRIANGLES = 4096 };

HeldGeometry *accels_hold(Context *cx, SceneAccels *accels, const Geometry *geometry) {
    uint32_t index = map_get(&accels->index_by_geometry, pointer_key(geometry));
    if (index != MAP_ABSENT) return &accels->geometries.at[index];
    index = (uint32_t)accels->geometries.count;
    if (!array_reserve(cx, &accels->geometries, index + 1) ||
        !map_put(cx, &accels->index_by_geometry, pointer_key(geometry), index))
        return NULL;
    accels->geometries.at[accels->geometries.count++] = (HeldGeometry){.geometry = retain_in_cache(geometry)};
    accels->held_triangles += geometry->triangle_count;
    accels->unused_triangles += geometry->triangle_count;
    return &accels->geometries.at[index];
}

// An instance that is hidden stays a user of what it had.
static bool use_geometry(Context *cx, SceneAccels *accels, FollowedInstance *state, const AccelInstance *traced) {
    HeldGeometry *held = state->geometry ? &accels->geometries.at[state->geometry - 1] : NULL;
    if (held && held->geometry == traced->geometry) return true;
    if (held && !--held->users) accels->unused_triangles += held->geometry->triangle_count;
    state->geometry = 0;
    if (!traced->mask) return true;
    held = accels_hold(cx, accels, traced->geometry);
    if (!held) return false;
    if (!held->users++) accels->unused_triangles -= held->geometry->triangle_count;
    state->geometry = (uint32_t)(held - accels->geometries.at) + 1;
    return true;
}

bool accels_add_built(Context *cx, SceneAccels *accels, const AccelInstance *instance, AccelKind kind) {
    FollowedInstance state = {.kind = (uint8_t)kind, .built = instance->mask != 0};
    accels->built_triangles += instance->triangle_count;
    for (AccelKind other = 0; other < ACCEL_KINDS; other++)
        if (!array_push(cx, &accels->masks[other], other == kind ? (uint8_t)instance->mask : 0)) return false;
    return use_geometry(cx, accels, &state, instance) && array_push(cx, &accels->instances, state);
}

static bool same_place(const AccelInstance *a, const AccelInstance *b) {
    return a->positions == b->positions && a->deformed.stamp == b->deformed.stamp && a->two_sided == b->two_sided &&
           same_bits(&a->world_from_local, &b->world_from_local, sizeof(Affine));
}

static bool set_mask(Context *cx, SceneAccels *accels, AccelKind kind, uint32_t index, uint32_t mask) {
    if (accels->masks[kind].at[index] == mask) return true;
    accels->masks[kind].at[index] = (uint8_t)mask;
    return array_push(cx, &accels->masked[kind], index);
}

static bool add_pending(Context *cx, SceneAccels *accels, AccelKind kind, uint32_t index) {
    FollowedInstance *state = &accels->instances.at[index];
    accels->dynamic_changed[kind] = true;
    if (has(state->pending, 1u << kind)) return true;
    state->pending |= (uint8_t)(1u << kind);
    return array_push(cx, &accels->pending[kind], index);
}

static bool is_recent(const SceneAccels *accels, const FollowedInstance *state) {
    return state->dynamic && accels->commits - state->moved_at < STILL_COMMITS;
}

bool accels_have(const SceneAccels *accels, uint32_t index) {
    return index < accels->instances.count && accels->instances.at[index].geometry;
}

bool accels_moved_lately(const SceneAccels *accels, uint32_t index) {
    return index < accels->instances.count && is_recent(accels, &accels->instances.at[index]) &&
           !accels->instances.at[index].unmerged;
}

static void set_dynamic(SceneAccels *accels, FollowedInstance *state, bool dynamic) {
    if (is_recent(accels, state)) accels->moved_recently[state->moved_at % STILL_COMMITS]--;
    accels->dynamic_instances += (uint32_t)(dynamic - state->dynamic);
    accels->moved_recently[accels->commits % STILL_COMMITS] += dynamic;
    state->dynamic = dynamic;
    state->moved_at = accels->commits;
}

bool accels_follow(Context *cx, SceneAccels *accels, uint32_t index, const AccelInstance *former,
                   const AccelInstance *traced, AccelKind kind) {
    while (accels->instances.count <= index)
        if (!array_push(cx, &accels->instances, (FollowedInstance){0})) return false;
    FollowedInstance *state = &accels->instances.at[index];
    AccelKind former_kind = state->kind;
    state->kind = (uint8_t)kind;
    if (!use_geometry(cx, accels, state, traced)) return false;
    bool stays = kind == former_kind && same_place(traced, former), arrives = traced->positions != former->positions;
    if (stays && traced->mask == former->mask) return true;

    if (state->built) {
        state->built = stays;
        if (!set_mask(cx, accels, former_kind, index, stays ? traced->mask : 0)) return false;
        if (stays) return true;
        if (arrives) accels->departed_triangles += former->triangle_count;
    } else if (former->mask && !add_pending(cx, accels, former_kind, index)) {
        return false;
    }
    set_dynamic(accels, state, traced->mask && !traced->deformed.stamp);
    if (state->unmerged) accels->unmerged_triangles -= former->triangle_count;
    state->unmerged = state->dynamic && arrives && !traced->movable && !traced->geometry->revision;
    if (state->unmerged) accels->unmerged_triangles += traced->triangle_count;
    return !traced->mask || add_pending(cx, accels, kind, index);
}

static bool update_accel(Context *cx, SceneAccels *accels, AccelKind kind, const AccelInstance *traced) {
    uint32_t *pending = accels->pending[kind].at, count = (uint32_t)accels->pending[kind].count, dynamic = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = pending[i];
        if (accels->instances.at[index].kind != kind || !traced[index].mask) continue;
        pending[i] = pending[dynamic];
        pending[dynamic++] = index;
    }
    InstanceChanges changes = {.masks = accels->masks[kind].at,
                               .masked = accels->masked[kind].at,
                               .masked_count = (uint32_t)accels->masked[kind].count,
                               .instances = traced,
                               .dynamic = pending,
                               .gone = count ? pending + dynamic : NULL,
                               .dynamic_count = dynamic,
                               .gone_count = count - dynamic};
    if (!accel_update(cx, &accels->accels[kind], &changes)) return false;

    accels->pending[kind].count = 0;
    for (uint32_t i = 0; i < count; i++) accels->instances.at[pending[i]].pending &= (uint8_t) ~(1u << kind);
    return true;
}

bool accels_update(Context *cx, SceneAccels *accels, const AccelInstance *traced) {
    for (AccelKind kind = 0; kind < ACCEL_KINDS; kind++) {
        if (!accels->masked[kind].count && !accels->dynamic_changed[kind]) continue;
        if (!update_accel(cx, accels, kind, traced)) return false;
        accels->masked[kind].count = 0;
        accels->dynamic_changed[kind] = false;
    }
    accels->moved_recently[++accels->commits % STILL_COMMITS] = 0;
    return true;
}

bool accels_are_worn(const SceneAccels *accels) {
    uint32_t still = accels->dynamic_instances;
    for (size_t i = 0; i < STILL_COMMITS; i++) still -= accels->moved_recently[i];
    uint64_t used = accels->held_triangles - accels->unused_triangles + accels->instances.count;
    return accels->unused_triangles > used / 2 || accels->departed_triangles > accels->built_triangles / 2 ||
           accels->unmerged_triangles > accels->built_triangles / 2 + MANY_UNMERGED_TRIANGLES ||
           (still > MANY_STILL_INSTANCES && still > accels->dynamic_instances / 2);
}

void accels_free(SceneAccels *accels) {
    for (AccelKind kind = 0; kind < ACCEL_KINDS; kind++) {
        accel_free(&accels->accels[kind]);
        array_free(&accels->masks[kind]);
        array_free(&accels->masked[kind]);
        array_free(&accels->pending[kind]);
    }
    for (size_t i = 0; i < accels->geometries.count; i++) release_from_cache(accels->geometries.at[i].geometry);
    array_free(&accels->geometries);
    map_free(&accels->index_by_geometry);
    array_free(&accels->instances);
    *accels = (SceneAccels){0};
}
