// What a SceneStore keeps of voxel volumes. Each is an instance that no acceleration structure holds, and a posed one
// is an instance for each bone.
#pragma once

#include "gpu_scene/palettes.h"
#include "gpu_scene/posed_volumes.h"

// The host's side of a volume. All zeros is a vacant one.
typedef struct PlacedGrid {
    VolumeLeaf leaf, in_tree; // As it is, and as the tree was last told.
    lx_entity entity;
    ScenePalette *palette;          // Which leads to its grid.
    RowRun instances, rows, groups; // The last are those of its PartTree.
    uint32_t job;                   // In the PoseBatch, from 1. Or 0.
    bool is_changed;                // It is in the store's list.
    bool has_pose;                  // On the device, from an earlier commit.

    bool is_listed_emitter;  // It is in the store's list.
    uint64_t emitters_hash;  // Of all that they depend on. 0 if it has none.
    Affine scene_from_cell;  // If it has any.
    ARRAY(uint64_t) patches; // The keys of their groups.
} PlacedGrid;

// All zeros is an empty one.
typedef struct VolumeStore {
    GridCache grids;
    ScenePalettes palettes;
    ARRAY(PlacedGrid) placed;          // By their places in the description.
    Indices changed, changed_emitters; // Of those, since the last commit.
    ARRAY(Volume) rows;                // The host has zeros for parts, which the device writes.
    Table table;
    VacantRuns vacant_instances, vacant_rows;
    VolumeTree tree;
    PoseBatch poses;
    uint64_t volumes_set; // A running total.
} VolumeStore;

// If a grid has been edited, `changes` lists all the volumes that show it.
bool scene_set_volumes(Context *cx, GpuScene *scene, const SceneDesc *desc, const SceneChanges *changes);
bool scene_commit_volumes(Context *cx, GpuScene *scene); // After the instances have been sent.

void volume_store_empty(VolumeStore *store); // When the scene has dropped its instances and materials.
void volume_store_free(VolumeStore *store);
