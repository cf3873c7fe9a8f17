#include "gpu_scene/store.h"

Affine gpu_scene_from_world(const GpuScene *scene, const Affine *world_from_local) {
    Affine placed = *world_from_local;
    for (int axis = 0; axis < 3; axis++) placed.m[axis][3] -= scene->origin[axis];
    return placed;
}

static Bounds bounds_of(const Snapshot *snapshot) {
    Bounds bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < snapshot->meshes.count; i++) {
        const PlacedMesh *placed = &snapshot->meshes.at[i];
        for (uint32_t k = 0; k < placed->mesh->primitive_count; k++)
            bounds = bounds_join(
                bounds, affine_bounds(&placed->world_from_local, placed->mesh->primitives[k].geometry->bounds));
    }
    for (size_t i = 0; i < snapshot->volumes.count; i++)
        bounds = bounds_join(bounds, placed_volume_bounds(&snapshot->volumes.at[i]));
    return bounds;
}

static bool add_mesh(Context *cx, GpuScene *scene, const PlacedMesh *placed) {
    const Mesh *mesh = drawn_mesh(placed);
    uint32_t first = scene->instance_count;
    if (!scene_add_instances(cx, scene, mesh->primitive_count)) return false;
    for (uint32_t k = 0; k < mesh->primitive_count; k++) {
        InstanceDesc source = {.geometry = mesh->primitives[k].geometry,
                               .material = placed->materials[mesh->primitives[k].slot],
                               .lightmap = placed->lightmap,
                               .primitive = k,
                               .world_from_local = &placed->world_from_local,
                               .entity = placed->entity,
                               .shown = true,
                               .movable = placed->movable,
                               .cast_shadows = placed->cast_shadows,
                               .receive_shadows = placed->receive_shadows};
        if (!scene_set_instance(cx, scene, first + k, &source)) return false;
    }
    return true;
}

bool gpu_scene_build(Context *cx, Device *device, const Snapshot *snapshot, const SceneOptions *options,
                     GpuScene *scene) {
    double origin[3];
    choose_origin(bounds_of(snapshot), origin);
    if (!scene_open(cx, device, options, scene) || !scene_empty(cx, scene, origin)) return false;
    for (size_t i = 0; i < snapshot->meshes.count; i++)
        if (!add_mesh(cx, scene, &snapshot->meshes.at[i])) return false;
    return scene_set_volumes(cx, scene, snapshot) && scene_set_lights(cx, scene, snapshot) &&
           scene_set_sky(cx, scene, &snapshot->environment) && scene_set_probes(cx, scene, snapshot) &&
           scene_commit(cx, scene);
}

bool gpu_scene_count_rays(Context *cx, GpuScene *scene, uint64_t *rays) {
    uint32_t counts[RAY_COUNTERS][RAY_COUNTER_STRIDE];
    if (!buffer_read(cx, &scene->ray_counts, 0, counts, sizeof counts)) return false;
    for (uint32_t i = 0; i < RAY_COUNTERS; i++) *rays += counts[i][0];
    return buffer_clear(cx, &scene->ray_counts);
}

uint32_t gpu_scene_rays_per_vertex(const GpuScene *scene, uint32_t lights) {
    const Scene *root = &scene->root;
    uint32_t queries =
        1 + minu(root->light_count, root->directional_count + lights) + !!root->emitter_tree + !!root->environment.cdf;
    return queries * (has(root->flags, SCENE_HAS_NON_OPAQUE) ? 3 : 1);
}
