// Grids of voxels on a device. A copy stays for as long as anything else holds its grid, and has nothing of any one
// scene in it. After an edit, only the grid's dirty rows are sent.
#pragma once

#include "asset/voxel_parts.h"
#include "base/map.h"
#include "device/table.h"
#include "gpu_scene/emissive_voxels.h"
#include "gpu_scene/gpu_scene.h"
#include "gpu_scene/volume_tree.h"
#include "shaders/update/pose_voxel_parts.h"

// The parts and the rig that go with an atlas.
typedef struct GpuRig {
    Buffer buffer;
    GpuVoxelPart *parts; // These two are device addresses. Null until all this is sent.
    ClipPose clips;
    uint32_t part_count, bone_count;
    PartTree tree;
} GpuRig;

// Its address holds for as long as it lives.
typedef struct GpuVoxels {
    Voxels *voxels; // Held.
    bool is_sent;
    uint32_t cell_edits, palette_edits; // The grid's, when it was.
    Table nodes, bricks;
    bool emits;
    float brightest_nits;    // Of its palette.
    EmissiveVoxels emissive; // Empty for an atlas of parts, whose emitters move.
    GpuRig rig;              // If it is such an atlas.
} GpuVoxels;

// All zeros is an empty one.
typedef struct GridCache {
    ARRAY(GpuVoxels *) list;
    Map index_by_voxels;
    size_t cursor, added; // For its sweep.
} GridCache;

// Each returns the copy, which is up to date, or null on failure. `known` is null, or any copy that is still held, and
// spares a search if it is the one.
GpuVoxels *scene_send_grid(Context *cx, GpuScene *scene, Voxels *voxels, GpuVoxels *known);
GpuVoxels *scene_send_parts(Context *cx, GpuScene *scene, const VoxelParts *parts, GpuVoxels *known);

// How many of a cache's entries a sweep looks at. Resets the number that were `added` since the last.
size_t grids_to_sweep(size_t count, size_t *added);
void grid_cache_sweep(GridCache *cache); // Looks at a few, and lets go of those that nothing else holds.
void grid_cache_free(GridCache *cache);
