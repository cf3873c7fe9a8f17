#include "render/scene_sync.h"

#include "world/changes.h"
#include "world/deformer.h"
#include "world/describe.h"

bool sync_run(Context *cx, Device *device, World *world, const double focus[3], Sync *sync) {
    GpuScene *scene = &sync->scene;
    if (!scene->address) {
        gpu_scene_free(scene);
        if (!gpu_scene_open(cx, device, &sync->options, scene)) return false;
    }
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
    if (!sync->valid) return false;
    sync->lights_changed |= changes.lights;
    SceneCounts after = gpu_scene_counts(scene);
    bool repainted = after.textures_written != before.textures_written;
    sync->revision += repainted;
    sync->light_revision += repainted || changes.lights || changes.volumes.count || changes.materials ||
                            changes.daylight || after.instances_written != before.instances_written ||
                            after.tree_updates != before.tree_updates;
    world_clear_changes(world);
    sync->shadows_changed = false;
    return true;
}

bool sync_await_bake(Context *cx, Sync *sync, World *world, const BakeResult *bake, bool *ready) {
    *ready = !sync->valid || sync->options.no_baked_light;
    if (*ready) return true;
    if (sync->staging) return gpu_scene_step_staging(cx, &sync->scene, ready);
    sync->staging = sync_run(cx, sync->scene.device, world, NULL, sync) &&
                    gpu_scene_begin_staging(cx, &sync->scene, &sync->desc, bake);
    return sync->staging;
}

void sync_stop_awaiting(Sync *sync, bool applied) {
    gpu_scene_end_staging(&sync->scene, applied);
    sync->staging = false;
}

void sync_set_shadows(Sync *sync, bool shadows) {
    sync->shadows_changed |= sync->options.no_shadows == shadows;
    sync->options.no_shadows = !shadows;
}

void sync_drop_description(Sync *sync) {
    scene_desc_free(&sync->desc);
    sync->valid = false;
}

void sync_free(Sync *sync) {
    gpu_scene_free(&sync->scene);
    scene_desc_free(&sync->desc);
}
