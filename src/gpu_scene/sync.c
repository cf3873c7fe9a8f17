#include "gpu_scene/sync.h"

#include "gpu_scene/sources.h"
#include "gpu_scene/staged_upload.h"
#include "world/changes.h"
#include "world/deformer.h"

#define FLOATING_METERS 1024 // How far the focus may stray from the scene's zero, where a float's step is 0.1 mm.

static bool take_run(Context *cx, Sync *sync, uint32_t count, InstanceRange *run) {
    uint32_t entry = map_get(&sync->vacant_by_length, count);
    *run = (InstanceRange){entry == MAP_ABSENT ? sync->scene.instance_count : sync->vacant.at[entry].first, count};
    if (entry == MAP_ABSENT) return scene_add_instances(cx, &sync->scene, count);
    uint32_t next = sync->vacant.at[entry].next;
    sync->vacant.at[entry].next = sync->unused_vacant;
    sync->unused_vacant = entry;
    if (next == NONE) map_remove(&sync->vacant_by_length, count);
    return next == NONE || map_put(cx, &sync->vacant_by_length, count, next);
}

static bool leave_run(Context *cx, Sync *sync, InstanceRange run) {
    _Static_assert(MAP_ABSENT == NONE, "an absent list is an empty one");
    if (!run.count) return true;
    for (uint32_t i = 0; i < run.count; i++)
        if (!scene_set_instance(cx, &sync->scene, run.first + i, &(InstanceDesc){0})) return false;
    uint32_t entry = sync->unused_vacant;
    if (entry != NONE) {
        sync->unused_vacant = sync->vacant.at[entry].next;
    } else {
        entry = (uint32_t)sync->vacant.count;
        if (!array_push(cx, &sync->vacant, (VacantRun){0})) return false;
    }
    sync->vacant.at[entry] = (VacantRun){run.first, map_get(&sync->vacant_by_length, run.count)};
    return map_put(cx, &sync->vacant_by_length, run.count, entry);
}

// Gives the entity with that index a run of `count` parts. Null on failure.
static const InstanceRange *fit_run(Context *cx, Sync *sync, uint32_t index, uint32_t count, bool *let_go) {
    while (sync->runs.count <= index)
        if (!array_push(cx, &sync->runs, (InstanceRange){0})) return NULL;
    InstanceRange *run = &sync->runs.at[index];
    if (run->count == count) return run;
    *let_go |= run->count > 0;
    return leave_run(cx, sync, *run) && take_run(cx, sync, count, run) ? run : NULL;
}

// `entity` is whichever has that index now, or null. Sets `let_go` if an asset may have lost its last user.
static bool follow_entity(Context *cx, Sync *sync, World *world, uint32_t index, Entity *entity, bool *let_go) {
    if (!entity || !entity->renderer) return fit_run(cx, sync, index, 0, let_go) != NULL;
    EntityInstances instances =
        entity_instances(world, entity, sync->options.no_baked_light ? NULL : entity->renderer->lightmap);
    const InstanceRange *run = fit_run(cx, sync, index, instances.mesh->primitive_count, let_go);
    for (uint32_t i = 0; run && i < run->count; i++) {
        const InstanceState *former = &sync->scene.store->states.at[run->first + i];
        const InstanceDesc *source = entity_instance(&instances, i);
        *let_go |= former->geometry && (former->geometry != source->geometry || former->material != source->material);
        if (!scene_set_instance(cx, &sync->scene, run->first + i, source)) return false;
    }
    return run != NULL;
}

static bool follow_all_entities(Context *cx, Sync *sync, World *world) {
    bool let_go = false;
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer)
        if (entity->renderer && !follow_entity(cx, sync, world, entity->id.index, entity, &let_go)) return false;
    return true;
}

static bool follow_lights(Context *cx, Sync *sync, World *world) {
    return world_snapshot_lights(cx, world, &sync->surroundings) &&
           scene_set_lights(cx, &sync->scene, &sync->surroundings);
}

static bool follow_volumes(Context *cx, Sync *sync, World *world) {
    return world_snapshot_volumes(cx, world, &sync->surroundings) &&
           scene_set_volumes(cx, &sync->scene, &sync->surroundings);
}

static bool send_surroundings(Context *cx, Sync *sync) {
    return scene_set_sky(cx, &sync->scene, &sync->surroundings.environment) &&
           scene_set_probes(cx, &sync->scene, &sync->surroundings);
}

// A camera that is as far from the scene as from its zero gains nothing by a new one.
static bool has_strayed(const double focus[3], const double origin[3], Bounds about_origin) {
    if (!focus || bounds_empty(about_origin)) return false;
    vec3 at = vec3((float)(focus[0] - origin[0]), (float)(focus[1] - origin[1]), (float)(focus[2] - origin[2]));
    return length(at) > FLOATING_METERS + 2 * length(at - min3(max3(at, about_origin.min), about_origin.max));
}

// Numbers the parts as the forecast's tracers do. The runs of entities that have gone are left vacant.
static bool take_staged_ranges(Context *cx, Sync *sync, World *world, const StagedUpload *staged) {
    bool let_go = false;
    for (size_t i = 0; i < staged->entities.count; i++)
        if (!fit_run(cx, sync, staged->entities.at[i].index, staged->entities.at[i].mesh->primitive_count, &let_go))
            return false;
    for (uint32_t index = 0; index < sync->runs.count; index++) {
        const Entity *entity = world_entity_at(world, index);
        if ((!entity || !entity->renderer) && !fit_run(cx, sync, index, 0, &let_go)) return false;
    }
    return true;
}

// `forecast` is ready, or is null.
static bool rebuild_about(Context *cx, Sync *sync, World *world, const double origin[3], StagedUpload *staged) {
    sync->runs.count = sync->vacant.count = 0;
    sync->unused_vacant = NONE;
    map_free(&sync->vacant_by_length);
    world_snapshot_surroundings(world, &sync->surroundings); // These two first, so that nothing old is still held.
    return world_snapshot_lights(cx, world, &sync->surroundings) && scene_empty(cx, &sync->scene, origin) &&
           (!staged || take_staged_ranges(cx, sync, world, staged)) && follow_all_entities(cx, sync, world) &&
           (!staged || accels_adopt(cx, sync->scene.store, &staged->drafts)) && follow_volumes(cx, sync, world) &&
           scene_set_lights(cx, &sync->scene, &sync->surroundings) && send_surroundings(cx, sync);
}

static bool rebuild(Context *cx, Sync *sync, World *world, const double focus[3]) {
    if (sync->staged_is_due) {
        bool rebuilt = rebuild_about(cx, sync, world, sync->staged->origin, sync->staged);
        sync_stop_awaiting(sync, false);
        return rebuilt;
    }
    double origin[3];
    Bounds bounds = world_bounds(world, NULL);
    choose_origin(bounds, origin);
    vec3 shift = vec3((float)origin[0], (float)origin[1], (float)origin[2]);
    if (has_strayed(focus, origin, (Bounds){bounds.min - shift, bounds.max - shift}))
        memcpy(origin, focus, sizeof origin);
    return rebuild_about(cx, sync, world, origin, NULL);
}

static bool has_lists(const Snapshot *surroundings) {
    for (size_t i = 0; i < surroundings->lights.count; i++)
        if (surroundings->lights.at[i].has_lists) return true;
    return false;
}

// Sets `worn` if a rebuild would now serve better.
static bool follow_changes(Context *cx, Sync *sync, World *world, bool *worn) {
    const WorldChanges *changes = world_changes(world);
    const SceneStore *store = sync->scene.store;
    bool let_go = changes->materials || changes->volumes || changes->surroundings, traits_changed = false;
    if (changes->materials && !scene_refresh_materials(cx, &sync->scene, &traits_changed)) return false;
    for (size_t i = 0; i < changes->entities.count; i++) {
        uint32_t index = changes->entities.at[i];
        if (!follow_entity(cx, sync, world, index, world_entity_at(world, index), &let_go)) return false;
    }
    if (traits_changed && !follow_all_entities(cx, sync, world)) return false;
    if (changes->volumes && !follow_volumes(cx, sync, world)) return false;
    // An environment is noted whenever its entity moves, which is often a camera.
    bool new_surroundings = changes->surroundings && world_snapshot_surroundings(world, &sync->surroundings);
    if (new_surroundings && !send_surroundings(cx, sync)) return false;
    bool relight = sync->relight || changes->lights || new_surroundings ||
                   (changes->entities.count && has_lists(&sync->surroundings));
    if ((relight && !follow_lights(cx, sync, world)) || (let_go && !scene_sweep_materials(cx, &sync->scene)))
        return false;
    *worn =
        store->has_new_bake || accels_want_rebuilding(store) || (let_go && residents_want_sweeping(&store->residents));
    return true;
}

bool sync_run(Context *cx, Device *device, World *world, const double focus[3], Sync *sync) {
    GpuScene *scene = &sync->scene;
    if (!scene->address) {
        gpu_scene_free(scene);
        if (!scene_open(cx, device, &sync->options, scene)) return false;
    }
    world_update_skin_poses(world);
    bool worn = !sync->sound || sync->staged_is_due;
    sync->sound = false;
    sync->revision += worn || sync->relight || world_has_changed(world);
    if (!worn && !follow_changes(cx, sync, world, &worn)) return false;
    if ((worn || has_strayed(focus, scene->origin, scene->bounds)) && !rebuild(cx, sync, world, focus)) return false;
    world_forget_changes(world);
    sync->relight = false;
    sync->sound = scene_commit(cx, scene);
    return sync->sound;
}

bool sync_await_bake(Context *cx, Sync *sync, World *world, const Snapshot *baked, const BakedLighting *lighting,
                     bool *ready) {
    if (sync->staged_is_due) sync_stop_awaiting(sync, false); // No frame has been drawn since the bake before.
    *ready = !sync->sound || sync->options.no_baked_light || (sync->staged && sync->staged->ready);
    if (*ready) return true;
    if (sync->staged) return staged_upload_advance(cx, sync->staged, &sync->scene);
    world_update_skin_poses(world);
    sync->staged = staged_upload_start(cx, &sync->scene, world, baked, lighting);
    return sync->staged != NULL;
}

void sync_stop_awaiting(Sync *sync, bool applied) {
    sync->staged_is_due = applied && !sync->staged_is_due && sync->staged && sync->staged->ready;
    if (!sync->staged_is_due) staged_upload_free(TAKE(sync->staged));
}

void sync_set_shadows(Sync *sync, bool shadows) {
    sync->relight |= sync->options.no_shadows == shadows;
    sync->options.no_shadows = !shadows;
    if (sync->scene.store) sync->scene.store->options = sync->options;
}

SyncCounts sync_counts(const Sync *sync) {
    const SceneStore *store = sync->scene.store;
    if (!store) return (SyncCounts){0};
    return (SyncCounts){store->shown_instances, store->instances_written, store->accel_builds, store->accel_updates};
}

void sync_free(Sync *sync) {
    sync_stop_awaiting(sync, false);
    gpu_scene_free(&sync->scene);
    snapshot_free(&sync->surroundings);
    array_free(&sync->runs);
    array_free(&sync->vacant);
    map_free(&sync->vacant_by_length);
}
