#include "render/scene_sync.h"

#include "world/changes.h"
#include "world/deformer.h"
#include "world/describe.h"
#include "world/next_bake.h"

#define WORK_PER_STEP 512 // As work_of() counts it. So much takes about half a millisecond.

// ---- The successor ----

// One that is still being freed goes at once.
static void retire_successor(Sync *sync) {
    if (!sync->successor) return;
    successor_free(sync->retired);
    sync->retired = TAKE(sync->successor);
    sync->successor_follows = sync->successor_has_bake = false;
}

static void take_over(Sync *sync) {
    successor_take_over(sync->successor, &sync->scene, &sync->desc);
    sync->light_revision++;
    retire_successor(sync);
}

// In the time that an instance takes. Each emitter goes into a tree.
static uint64_t work_of(const World *world, const GpuScene *scene, const Entity *entity) {
    uint64_t work = 1 + (entity->light ? 5 : 0) + (entity->deformer ? 15 : 0);
    if (entity->volume) work += 7 + gpu_scene_grid_emitters(scene, entity->volume->voxels);
    const MeshRenderer *renderer = entity->renderer;
    for (uint32_t i = 0; renderer && i < renderer->mesh->primitive_count; i++) {
        const Primitive *primitive = &renderer->mesh->primitives[i];
        bool emits = largest(unpack3(world_material(world, renderer, primitive)->emission_nits)) > 0;
        work += (i > 0) + (emits ? primitive->geometry->triangle_count : 0);
    }
    return work;
}

// Lists among the world's changes some more entities that the successor lacks.
static bool relist_some(Context *cx, World *world, Sync *sync) {
    const Entity *entity;
    for (uint64_t work = 0; work < WORK_PER_STEP && (entity = world_next_to_relist(world));) {
        const Lightmap *lightmap = sync->options.no_baked_light ? NULL : entity_lightmap(entity);
        bool sent = true;
        if (lightmap && !successor_send_mesh(cx, sync->successor, &sync->scene, lightmap->layout->mesh, &sent))
            return false;
        if (!sent) break;
        work += work_of(world, &sync->scene, entity);
        world_relist_next(world);
    }
    return true;
}

static bool update_successor(Context *cx, World *world, Sync *sync, bool steps) {
    Successor *successor = sync->successor;
    bool is_first = false;
    if (steps) successor_begin_step(successor);
    if (steps && !sync->successor_follows && !successor_prepare(cx, successor, &sync->scene, &sync->desc, &is_first))
        return false;
    if (is_first) world_begin_relisting(world);
    sync->successor_follows |= is_first;
    if (!sync->successor_follows) return true;

    bool is_whole = !world_next_to_relist(world);
    if (steps && !relist_some(cx, world, sync)) return false;
    SceneChanges changes = *world_changes(world);
    SceneDesc *desc = successor_desc(successor);
    changes.light_lists |= desc->is_filling && is_whole;
    desc->is_filling = !is_whole;
    changes.all_lights |= sync->shadows_changed;
    changes.point_lights |= is_first;
    changes.environment |= is_first;
    return world_update_desc(cx, world, desc, &changes) &&
           successor_update(cx, successor, &sync->scene, &changes, steps && is_whole);
}

// Frames step one that has only a new origin. A failure costs no more than the successor.
static void follow_with_successor(Context *cx, World *world, Sync *sync, bool steps_bake) {
    Context attempt = context_fork(cx);
    bool has_bake = sync->successor_has_bake;
    if (has_bake) world_preview_next_bake(world, true);
    bool updated = update_successor(&attempt, world, sync, steps_bake || !has_bake);
    if (has_bake) world_preview_next_bake(world, false);
    if (!updated) retire_successor(sync);
}

// A bake goes first. The scene may have jumped to another origin by itself.
static void follow_focus(Context *cx, const double focus[3], const double former_origin[3], Sync *sync) {
    if (sync->successor_has_bake) return;
    if (!same_bits(former_origin, sync->scene.origin, sizeof sync->scene.origin)) retire_successor(sync);
    Context attempt = context_fork(cx);
    if (!sync->successor && gpu_scene_wants_origin(&sync->scene, focus))
        sync->successor = successor_create(&attempt, &sync->scene, focus, NULL);
}

// ---- Runs ----

static bool update_scene(Context *cx, World *world, const double focus[3], Sync *sync) {
    GpuScene *scene = &sync->scene;
    gpu_scene_set_shadows(scene, !sync->options.no_shadows);
    gpu_scene_set_dfg_source(scene, sync->dfg_source);
    world_update_skin_poses(world);
    SceneChanges changes = *world_changes(world);
    changes.all |= !sync->valid;
    changes.all_lights |= sync->shadows_changed;
    sync->revision += changes.all || changes.all_lights || world_scene_has_changed(world);
    SceneCounts before = gpu_scene_counts(scene);
    sync->valid = world_update_desc(cx, world, &sync->desc, &changes) &&
                  gpu_scene_update(cx, scene, &sync->desc, &changes, focus);
    if (changes.all || !sync->valid) retire_successor(sync);
    if (!sync->valid) return false;
    sync->lights_changed |= changes.lights;
    SceneCounts after = gpu_scene_counts(scene);
    bool repainted = after.textures_written != before.textures_written;
    sync->revision += repainted;
    sync->light_revision += repainted || changes.lights || changes.volumes.count || changes.materials ||
                            changes.daylight || after.instances_written != before.instances_written ||
                            after.tree_updates != before.tree_updates;
    return true;
}

static bool run(Context *cx, World *world, const double focus[3], Sync *sync, bool steps_bake) {
    if (sync->retired && successor_free_some(cx, sync->retired)) sync->retired = NULL;
    world_sweep_bakes(world, BAKED_ENTITIES_PER_STEP);
    if (sync->successor && !sync->successor_has_bake && successor_is_ready(sync->successor)) take_over(sync);
    double origin[3];
    memcpy(origin, sync->scene.origin, sizeof origin);
    if (!update_scene(cx, world, focus, sync)) return false;
    follow_focus(cx, focus, origin, sync);
    if (sync->successor) follow_with_successor(cx, world, sync, steps_bake);
    world_clear_changes(world);
    sync->shadows_changed = false;
    return true;
}

bool sync_run(Context *cx, Device *device, World *world, const double focus[3], Sync *sync) {
    GpuScene *scene = &sync->scene;
    if (!scene->address) {
        gpu_scene_free(scene);
        if (!gpu_scene_open(cx, device, &sync->options, scene)) return false;
    }
    return run(cx, world, focus, sync, false);
}

// ---- Stepped bakes ----

bool sync_await_bake(Context *cx, Sync *sync, World *world) {
    if (!sync->valid) return true;
    if (!sync->successor_has_bake) {
        const double *origin = sync->successor ? successor_origin(sync->successor) : sync->scene.origin;
        Successor *successor = successor_create(cx, &sync->scene, origin, world_next_lighting(world));
        if (!successor) return true;
        retire_successor(sync);
        sync->successor = successor;
        sync->successor_has_bake = true;
    }
    return !run(cx, world, NULL, sync, true) || !sync->successor || successor_is_ready(sync->successor);
}

bool sync_show_bake(Sync *sync) {
    if (!sync->successor_has_bake || !successor_is_ready(sync->successor)) {
        sync_drop_bake(sync);
        return false;
    }
    take_over(sync);
    sync->revision++;
    sync->lights_changed = true;
    return true;
}

void sync_drop_bake(Sync *sync) {
    if (sync->successor_has_bake) retire_successor(sync);
}

// ---- The rest ----

void sync_set_shadows(Sync *sync, bool shadows) {
    sync->shadows_changed |= sync->options.no_shadows == shadows;
    sync->options.no_shadows = !shadows;
}

void sync_drop_description(Sync *sync) {
    retire_successor(sync);
    successor_free(TAKE(sync->retired));
    scene_desc_free(&sync->desc);
    sync->valid = false;
}

void sync_free(Sync *sync) {
    sync_drop_description(sync);
    gpu_scene_free(&sync->scene);
}
