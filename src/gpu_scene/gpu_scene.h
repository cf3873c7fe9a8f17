// A scene description as flat buffers and acceleration structures on a device.
#pragma once

#include "base/map.h"
#include "device/device.h"
#include "scene/bake_result.h"
#include "scene/scene_desc.h"
#include "shaders/layout/scene.h"

typedef struct SceneOptions {
    bool for_bake; // Leaves out what only frames use.
    float ray_max; // 0 is no limit.
    float softness_degrees;
    bool no_shadows, no_baked_light;
} SceneOptions;

// It has an instance for each primitive that a mesh draws. After a build they are numbered in the meshes' order.
typedef struct GpuScene {
    Device *device;
    SceneAddress address;
    double origin[3]; // The world position of the scene's zero.
    Bounds bounds;    // Relative to it, and without backdrops.
    uint32_t instance_count;
    uint32_t frame; // The number, from 1, of the frame for which updates note motion. Its owner counts.

    Scene root; // What lies at `address`.
    Buffer ray_counts;
    ARRAY(const BakedLighting *) bakes; // Those that light an instance, oldest first.
    struct SceneStore *store;
} GpuScene;

// `scene` starts as all zeros, and is to be freed even after a failure.
bool gpu_scene_open(Context *cx, Device *device, const SceneOptions *options, GpuScene *scene);
void gpu_scene_free(GpuScene *scene);

// Makes the scene equal to `desc`, by writing what `changes` lists, or by a rebuild where that serves better. The first
// update, and any after a failure, must have `changes->all`. `focus` is a world position near which floats are to stay
// precise, or null.
bool gpu_scene_update(Context *cx, GpuScene *scene, const SceneDesc *desc, const SceneChanges *changes,
                      const double focus[3]);

// Opens a scene, and updates it with all changed.
bool gpu_scene_build(Context *cx, Device *device, const SceneDesc *desc, const SceneOptions *options, GpuScene *scene);

// Whether `focus`, which may be null, has strayed so far that the scene should get a successor with its zero there.
bool gpu_scene_wants_origin(const GpuScene *scene, const double focus[3]);

void gpu_scene_set_shadows(GpuScene *scene, bool shadows); // From the next update in which the lights change.

// A program's own DFG table, or null for the computed one. From the next update.
void gpu_scene_set_dfg_source(GpuScene *scene, const Image *source);

// Or else each is computed in the update that brings the first material to need it.
bool gpu_scene_send_all_dfg_tables(Context *cx, GpuScene *scene);

// The FEATUREs of the kernel dialect that a material needs.
uint32_t kernel_features_of(const Material *material);

typedef struct InstanceRange {
    uint32_t first, count;
} InstanceRange;

InstanceRange gpu_scene_instances_of(const GpuScene *scene, uint32_t mesh); // By its place in the description.

bool gpu_scene_is_backdrop(const GpuScene *scene, uint32_t instance); // See backdrops.c.

typedef struct SceneCounts {
    uint32_t shown_instances;
    uint64_t instances_written, rebuilds, tree_updates; // Running totals, as are the rest.
    uint64_t background_builds;                         // Of the acceleration structures.
    uint64_t textures_written;                          // Edits of images that materials read.
    uint64_t emitters_written, lights_written;
} SceneCounts;

SceneCounts gpu_scene_counts(const GpuScene *scene); // All zeros until it is open.

// Waits for the device, and adds the rays that it has traced since the last call.
bool gpu_scene_count_rays(Context *cx, GpuScene *scene, uint64_t *rays);

// The most rays that sampling the lights once and following one ray can take.
uint32_t gpu_scene_rays_per_vertex(const GpuScene *scene, uint32_t lights);

// The same for a whole path. One that makes all bounces has no most, and counts as a long one.
uint32_t gpu_scene_rays_per_path(const GpuScene *scene, uint32_t bounces);

// Sends the image with its mip levels, unless they are up to date. They stay for as long as anything else holds it.
bool gpu_scene_upload_texture(Context *cx, GpuScene *scene, const TextureUse *use, bool srgb, Texture *texture);

Affine gpu_scene_from_world(const GpuScene *scene, const Affine *world_from_local);
