// Keeps a scene's acceleration structures in step with it. Once updates have worn them, new ones are made over many
// frames, and take their place at a cost that depends on what has changed meanwhile.
#include "gpu_scene/store.h"

#define INSTANCES_PER_STEP 1024 // That are listed for a rebuild.
#define FEW_TRIANGLES 512       // A scene with no more than this, and as few instances, is rebuilt with no thread.

typedef enum RebuildStage {
    REBUILD_LISTING,
    REBUILD_BUILDING,
    REBUILD_ABANDONED, // Its thread may still be building.
    REBUILD_FREEING,
} RebuildStage;

typedef struct Rebuild {
    RebuildStage stage;
    PrebuiltAccels prebuilt;
    uint32_t count, listed; // Of instances. Those from `count` on are newer than it.
    Indices changed;        // The instances that are `changed_since_listed`.
} Rebuild;

static bool is_under_way(const Rebuild *rebuild) { return rebuild && rebuild->stage <= REBUILD_BUILDING; }

static void rebuild_free(Rebuild *rebuild) {
    prebuilt_free(&rebuild->prebuilt);
    array_free(&rebuild->changed);
}

// ---- Following the instances ----

static bool note_change(Context *cx, SceneStore *store, Rebuild *rebuild, uint32_t index) {
    InstanceState *state = &store->states.at[index];
    if (state->changed_since_listed) return true;
    state->changed_since_listed = true;
    return array_push(cx, &rebuild->changed, index);
}

static bool tell_rebuild(Context *cx, SceneStore *store, uint32_t index, bool is_dynamic) {
    Rebuild *rebuild = store->rebuild;
    if (!is_under_way(rebuild) || (index >= rebuild->listed && index < rebuild->count)) return true;
    return note_change(cx, store, rebuild, index) &&
           ((!is_dynamic && prebuilt_instance(&rebuild->prebuilt, index)->mask) ||
            prebuilt_want_tree(cx, &rebuild->prebuilt, index, &store->traced.at[index], store->states.at[index].kind));
}

static bool differs_but_for_mask(AccelInstance former, const AccelInstance *traced) {
    former.mask = traced->mask;
    return !same_bits(&former, traced, sizeof former);
}

bool scene_follow_instance(Context *cx, SceneStore *store, uint32_t index, const AccelInstance *traced,
                           AccelKind kind) {
    const AccelInstance former = store->traced.at[index];
    bool same_kind = kind == store->states.at[index].kind;
    if (same_kind && same_bits(traced, &former, sizeof former)) return true;
    store->traced.at[index] = *traced;
    store->states.at[index].kind = kind;
    store->shown_instances += !!traced->mask - !!former.mask;
    if (former.mask) store->shown_triangles -= former.triangle_count;
    if (traced->mask) store->shown_triangles += traced->triangle_count;
    if (!accels_are_built(&store->accels))
        return tell_rebuild(cx, store, index, !same_kind || differs_but_for_mask(former, traced));
    if (traced->mask && traced->positions != former.positions && !traced->movable && !traced->geometry->revision &&
        !traced->deformed.stamp && !traced->blas)
        store->arrived_triangles += traced->triangle_count;
    return accels_follow(cx, &store->accels, index, &former, traced, kind) &&
           tell_rebuild(cx, store, index, !store->accels.instances.at[index].built);
}

bool scene_is_mostly_new(const SceneStore *store) { return 3 * store->arrived_triangles > store->shown_triangles; }

// ---- Rebuilding ----

static bool frame_awaits_build(const SceneStore *store) {
    return store->stage == SCENE_BUILT && !accels_are_built(&store->accels);
}

static Rebuild rebuild_of(const GpuScene *scene) {
    return (Rebuild){.prebuilt = {scene->device, .has_non_opaque = has(scene->root.flags, SCENE_HAS_NON_OPAQUE_MESHES)},
                     .count = scene->instance_count};
}

static bool list_instances(Context *cx, SceneStore *store, Rebuild *rebuild, uint32_t most) {
    PrebuiltAccels *prebuilt = &rebuild->prebuilt;
    if (!array_reserve(cx, &prebuilt->instances[ACCEL_OPAQUE], rebuild->count) ||
        !array_reserve(cx, &prebuilt->instances[ACCEL_NON_OPAQUE], prebuilt->has_non_opaque ? rebuild->count : 0))
        return false;
    for (; most && rebuild->listed < rebuild->count; most--) {
        uint32_t index = rebuild->listed++;
        AccelInstance instance = store->traced.at[index];
        AccelKind kind = store->states.at[index].kind;
        instance.movable |= accels_moved_lately(&store->accels, index);
        // One that is only hidden is built too, and masked before any ray meets it.
        bool is_hidden = !instance.mask && !instance.deformed.stamp && accels_have(&store->accels, index), is_left_out;
        if (is_hidden) instance.mask = MASK_VISIBLE;
        if (is_hidden && !note_change(cx, store, rebuild, index)) return false;
        // Where a frame waits for the build, one that brings its own tree stays dynamic until the next.
        bool can_wait = instance.blas && instance.mask && frame_awaits_build(store);
        if (!prebuilt_add(cx, prebuilt, can_wait ? &(AccelInstance){0} : &instance, kind, &is_left_out) ||
            ((is_left_out || can_wait) &&
             !(note_change(cx, store, rebuild, index) && prebuilt_want_tree(cx, prebuilt, index, &instance, kind))))
            return false;
    }
    return true;
}

static bool catch_up(Context *cx, SceneStore *store, const PrebuiltAccels *prebuilt, uint32_t index) {
    return accels_follow(cx, &store->accels, index, prebuilt_instance(prebuilt, index), &store->traced.at[index],
                         store->states.at[index].kind);
}

// Leaves the scene's former structures in the rebuild.
static bool take_over(Context *cx, SceneStore *store, Rebuild *rebuild) {
    SWAP(store->accels, rebuild->prebuilt.accels);
    for (size_t i = 0; i < rebuild->changed.count; i++) {
        store->states.at[rebuild->changed.at[i]].changed_since_listed = false;
        if (!catch_up(cx, store, &rebuild->prebuilt, rebuild->changed.at[i])) return false;
    }
    return true;
}

static bool build_now(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    SCOPED(rebuild_free) Rebuild rebuild = rebuild_of(scene);
    if (!list_instances(cx, store, &rebuild, UINT32_MAX)) return false;
    rebuild.prebuilt.wanted.count = 0; // The update that follows builds them.
    prebuilt_build(cx, &rebuild.prebuilt, false);
    return prebuilt_step(cx, &rebuild.prebuilt, NULL, 0, &(size_t){SIZE_MAX}, &(bool){false}) &&
           take_over(cx, store, &rebuild);
}

static bool step_rebuild(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    Rebuild *rebuild = store->rebuild;
    PrebuiltAccels *prebuilt = &rebuild->prebuilt;
    if (rebuild->stage == REBUILD_LISTING) {
        if (!list_instances(cx, store, rebuild, INSTANCES_PER_STEP)) return false;
        if (rebuild->listed < rebuild->count) return true;
        prebuilt->wanted_triangles = 0;
        prebuilt_build(cx, prebuilt, true);
        rebuild->stage = REBUILD_BUILDING;
        return true;
    }
    if (rebuild->stage == REBUILD_BUILDING) {
        bool ready;
        if (!prebuilt_step(cx, prebuilt, store->traced.at, store->traced.count, &(size_t){step_bytes(scene)}, &ready))
            return false;
        if (!ready) return true;
        if (!take_over(cx, store, rebuild)) return false;
        store->background_builds++;
    }
    if (prebuilt->is_busy) return true;
    if (rebuild->stage == REBUILD_FREEING) {
        scene_free_rebuild(store);
    } else {
        prebuilt_free_later(prebuilt);
        rebuild->stage = REBUILD_FREEING;
    }
    return true;
}

static bool renew_if_worn(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    if (store->rebuild) return step_rebuild(cx, scene);
    if (store->stage == SCENE_BUILT && !accels_are_worn(&store->accels)) return true;
    bool is_small = store->shown_triangles <= FEW_TRIANGLES && scene->instance_count <= FEW_TRIANGLES;
    if (is_small || store->options.for_bake) return build_now(cx, scene);
    Rebuild rebuild = rebuild_of(scene);
    store->rebuild = COPY(cx, &rebuild, 1);
    return store->rebuild != NULL;
}

static void abandon(Rebuild *rebuild) {
    rebuild->prebuilt.task.cancelled = true;
    rebuild->stage = REBUILD_ABANDONED;
}

void scene_drop_accels(SceneStore *store) {
    accels_free(&store->accels);
    Rebuild *rebuild = store->rebuild;
    if (!is_under_way(rebuild)) return;
    for (size_t i = 0; i < rebuild->changed.count; i++)
        store->states.at[rebuild->changed.at[i]].changed_since_listed = false;
    abandon(rebuild);
}

void scene_free_rebuild(SceneStore *store) {
    if (store->rebuild) rebuild_free(store->rebuild);
    mem_free(TAKE(store->rebuild));
}

// They go as those that a rebuild has replaced do.
bool scene_free_some_accels(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    Context attempt = context_fork(cx);
    if (is_under_way(store->rebuild)) abandon(store->rebuild);
    if (!store->rebuild && accels_are_built(&store->accels) && (store->rebuild = NEW(&attempt, Rebuild, 1))) {
        *store->rebuild = (Rebuild){REBUILD_ABANDONED, .prebuilt.device = scene->device};
        SWAP(store->accels, store->rebuild->prebuilt.accels);
    }
    if (!store->rebuild) return true;
    step_rebuild(cx, scene);
    return false;
}

bool scene_commit_accels(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    if (store->stage == SCENE_FILLING) return true;
    bool building = frame_awaits_build(store);
    bool changed = false;
    for (AccelKind kind = 0; kind < ACCEL_KINDS; kind++)
        changed |= store->accels.masked[kind].count || store->accels.dynamic_changed[kind];
    if (!(building ? build_now : renew_if_worn)(cx, scene)) return false;
    if (!accels_are_built(&store->accels)) return true;
    if (!accels_update(cx, &store->accels, store->traced.at)) return false;
    store->stage = SCENE_BUILT;
    store->accel_builds += building;
    store->accel_updates += changed;
    store->arrived_triangles = 0;
    scene->root.opaque = store->accels.accels[ACCEL_OPAQUE].address;
    scene->root.non_opaque = store->accels.accels[ACCEL_NON_OPAQUE].address;
    return true;
}
