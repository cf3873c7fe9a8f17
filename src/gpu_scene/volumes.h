// What a SceneStore keeps of voxel volumes.
#pragma once

#include "asset/voxels.h"
#include "base/map.h"
#include "gpu_scene/emissive_voxels.h"
#include "gpu_scene/table.h"
#include "shaders/layout/scene.h"

// A grid's copy on the device. It stays for as long as anything else holds the grid.
typedef struct GpuVoxels {
    Voxels *voxels; // Held.
    Table nodes, bricks;
    Buffer palette;
    bool has_palette, emits;
    uint32_t palette_edits;
    EmissiveVoxels emissive;
} GpuVoxels;

// The host's side of a Volume.
typedef struct PlacedGrid {
    uint32_t grid, instance;
    Affine scene_from_cell;
    Bounds bounds;
    bool is_unbaked;
} PlacedGrid;

// All zeros is an empty one.
typedef struct VolumeStore {
    ARRAY(GpuVoxels) grids;
    Map grid_by_voxels;
    ARRAY(Volume) volumes;
    ARRAY(PlacedGrid) placed;
    uint64_t emitters_hash; // Of all that the volumes' emitters depend on.
    Indices instances;      // Those that volumes have taken, in their order.
    Buffer buffer, tree;
} VolumeStore;

void volume_store_empty(VolumeStore *store); // When the scene has dropped its instances and materials.
void volume_store_free(VolumeStore *store);
