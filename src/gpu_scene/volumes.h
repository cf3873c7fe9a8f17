// What a SceneStore keeps of voxel volumes.
#pragma once

#include "asset/voxels.h"
#include "base/map.h"
#include "gpu_scene/table.h"
#include "shaders/layout/scene.h"

// A grid's copy on the device. It stays for as long as anything else holds the grid.
typedef struct GpuVoxels {
    Voxels *voxels; // Held.
    Table nodes, bricks;
    Buffer palette;
    bool has_palette, emits;
    uint32_t palette_edits;
} GpuVoxels;

// All zeros is an empty one.
typedef struct VolumeStore {
    ARRAY(GpuVoxels) grids;
    Map grid_by_voxels;
    ARRAY(Volume) volumes;
    Indices instances; // Those that volumes have taken, in their order.
    Buffer buffer, tree;
} VolumeStore;

void volume_store_empty(VolumeStore *store); // When the scene has dropped its instances and materials.
void volume_store_free(VolumeStore *store);
