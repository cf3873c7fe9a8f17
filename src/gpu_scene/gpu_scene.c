// The small queries and settings of gpu_scene.h. update.c has the rest.
#include "gpu_scene/store.h"

#include "shaders/integrator/russian_roulette.h"
#include "shaders/light/light_sampling.h"

Affine gpu_scene_from_world(const GpuScene *scene, const Affine *world_from_local) {
    return about_origin(scene->origin, world_from_local);
}

void gpu_scene_set_shadows(GpuScene *scene, bool shadows) { scene->store->options.no_shadows = !shadows; }

InstanceRange gpu_scene_instances_of(const GpuScene *scene, uint32_t mesh) {
    return scene->store->ranges.by_mesh.at[mesh];
}

SceneCounts gpu_scene_counts(const GpuScene *scene) {
    const SceneStore *store = scene->store;
    if (!store) return (SceneCounts){0};
    return (SceneCounts){store->shown_instances,  store->instances_written, store->accel_builds,
                         store->accel_updates,    store->background_builds, store->textures_written,
                         store->emitters_written, store->lights_written};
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

uint32_t gpu_scene_rays_per_path(const GpuScene *scene, uint32_t bounces) {
    uint32_t vertices = 1 + (bounces == LX_ALL_BOUNCES ? LONG_PATH : bounces);
    return vertices * gpu_scene_rays_per_vertex(scene, LIGHT_SAMPLES_INDIRECT);
}
