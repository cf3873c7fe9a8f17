// What a SceneStore keeps of voxel volumes.
#pragma once

#include "asset/voxels.h"
#include "base/map.h"
#include "gpu_scene/emissive_voxels.h"
#include "gpu_scene/gpu_scene.h"
#include "gpu_scene/posed_volumes.h"
#include "gpu_scene/table.h"
#include "shaders/layout/scene.h"

// A grid's copy on the device. It stays for as long as anything else holds the grid.
typedef struct GpuVoxels {
    Voxels *voxels; // Held.
    Table nodes, bricks;
    Buffer palette;
    bool has_palette, emits;
    float brightest_nits; // Of its palette.
    uint32_t palette_edits;
    EmissiveVoxels emissive;
    uint32_t sent_in; // The latest update that used it.
    GpuRig rig;       // If it is an atlas of parts. Their emitters move, and so are not listed.
} GpuVoxels;

// The host's side of a Volume, or of all those of a posed volume.
typedef struct PlacedGrid {
    uint32_t grid, instance;
    Affine scene_from_cell;
    Bounds bounds; // Of one that plays clips, an estimate.
    bool is_unbaked;
    uint32_t volume; // Unless it is posed.
} PlacedGrid;

// A PlacedGrid, as the tree was built for it.
typedef struct VolumeLeaf {
    Bounds bounds;
    uint32_t rig_serial; // Or 0.
    uint32_t first_node; // As in its PoseJob.
} VolumeLeaf;

typedef struct VolumeTree {
    ARRAY(VolumeLeaf) leaves;
    VolumeNodes nodes;
    Buffer buffer;
} VolumeTree;

// All zeros is an empty one.
typedef struct VolumeStore {
    ARRAY(GpuVoxels) grids;
    Map grid_by_voxels;
    uint32_t latest_grid; // The one that was last looked for, if it is still there.
    ARRAY(Volume) volumes;
    ARRAY(PlacedGrid) placed;
    uint64_t emitters_hash; // Of all that the volumes' emitters depend on.
    Buffer buffer;          // `volumes`, and then room for the parts of posed ones.
    VolumeTree tree;
    PosedVolumes posed;
    uint32_t updates, rigs_sent;
} VolumeStore;

void volume_store_empty(VolumeStore *store); // When the scene has dropped its instances and materials.
void volume_store_free(VolumeStore *store);

// posed_volumes.c
bool scene_send_rig(Context *cx, GpuScene *scene, const VoxelParts *parts, GpuVoxels *atlas); // After the atlas.
// That of a volume that is not posed. It keeps it as others come and go, and so its emitters stay as they are.
bool scene_keep_volume_instance(Context *cx, GpuScene *scene, lx_entity entity, uint32_t *instance);
// Completes a job that has what any volume has.
bool scene_add_pose_job(Context *cx, GpuScene *scene, const VolumeInstance *source, const GpuRig *rig, PoseJob *job);
bool scene_send_pose_jobs(Context *cx, GpuScene *scene);
// For a commit, after it has sent the instances: that may have overwritten those of parts.
bool scene_pose_volumes(Context *cx, GpuScene *scene, bool instances_were_sent);

// volume_tree.c
bool volume_nodes_build(Context *cx, BoxNode *leaves, uint32_t count, VolumeNodes *nodes); // Reorders the leaves.
bool volume_tree_update(Context *cx, GpuScene *scene); // Tells the jobs where their nodes are.
bool volume_tree_refit(Context *cx, GpuScene *scene);
