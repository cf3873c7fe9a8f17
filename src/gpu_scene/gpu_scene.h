// A world on a device: built once from a snapshot, as here, or kept up to date by gpu_scene/sync.h.
#pragma once

#include "base/map.h"
#include "device/device.h"
#include "shaders/layout/scene.h"
#include "world/snapshot.h"

typedef struct SceneOptions {
    bool for_bake; // Leaves out a realtime sun.
    float ray_max; // 0 is no limit.
    float softness_degrees;
    bool no_shadows, no_baked_light;
} SceneOptions;

// Parts follow the snapshot's meshes in order, one for each primitive of what is drawn.
typedef struct GpuScene {
    Device *device;
    SceneAddress address;
    double origin[3]; // The world position of the scene's zero.
    Bounds bounds;    // Relative to it.
    uint32_t instance_count;

    Scene root; // What lies at `address`.
    Buffer ray_counts;
    ARRAY(const BakedLighting *) bakes; // Parts and lamps name a bake by its place here.
    struct SceneStore *store;
} GpuScene;

// `scene` starts as all zeros, and is to be freed even after a failure. What the snapshot holds must outlive it.
bool gpu_scene_build(Context *cx, Device *device, const Snapshot *snapshot, const SceneOptions *options,
                     GpuScene *scene);
void gpu_scene_free(GpuScene *scene);

// Waits for the device, and adds the rays that it has traced since the last call.
bool gpu_scene_count_rays(Context *cx, GpuScene *scene, uint64_t *rays);

// The most rays that sampling the lights once and following one ray can take.
uint32_t gpu_scene_rays_per_vertex(const GpuScene *scene, uint32_t lights);

// Sends the image with its mip levels, unless they are there. They stay for as long as anything else holds it.
bool gpu_scene_upload_texture(Context *cx, GpuScene *scene, const TextureUse *use, bool srgb, Texture *texture);

Affine gpu_scene_from_world(const GpuScene *scene, const Affine *world_from_local);

static inline const Mesh *drawn_mesh(const PlacedMesh *placed) {
    return placed->lightmap ? placed->lightmap->layout->mesh : placed->mesh;
}
