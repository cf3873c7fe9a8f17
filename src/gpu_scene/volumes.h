// What a SceneStore keeps of voxel volumes. Each is an instance that no acceleration structure holds, and a posed one
// is an instance for each bone.
#pragma once

#include "gpu_scene/palettes.h"
#include "gpu_scene/posed_volumes.h"

// The host's side of a volume. All zeros is a vacant one.
typedef struct PlacedGrid {
    VolumeLeaf leaf;
    lx_entity entity;
    ScenePalette *palette;          // Which leads to its grid.
    RowRun instances, rows, groups; // The last are those of its PartTree.
    uint32_t job;                   // Its latest, in that commit's PoseBatch.
    uint64_t posed_in, arrived_in;  // The commits that have that job, and its first with these rows.

    bool is_listed_emitter;
    uint64_t emitters_hash;  // Of all that its emitters depend on. 0 if it has none.
    Affine scene_from_cell;  // Unless it is posed.
    ARRAY(uint64_t) patches; // The keys of its groups of emitters.
} PlacedGrid;

// All zeros is an empty one.
typedef struct VolumeStore {
    GridCache grids;
    ScenePalettes palettes;
    ARRAY(PlacedGrid) placed; // By their places in the description.
    Indices changed_emitters; // Those that are `is_listed_emitter`.
    ARRAY(Volume) rows;       // The host has zeros for parts, which the device writes.
    Table table;
    VacantRuns vacant_instances, vacant_rows;
    VolumeTree tree;
    PoseBatch poses;
    bool has_changed;              // Since the last commit.
    uint64_t commits, volumes_set; // Running totals.
} VolumeStore;

// If a grid has been edited, `changes` lists all the volumes that show it.
bool scene_set_volumes(Context *cx, GpuScene *scene, const SceneDesc *desc, const SceneChanges *changes);
bool scene_commit_volumes(Context *cx, GpuScene *scene); // After the instances have been sent.

void placed_grid_free(PlacedGrid *placed);
void volume_store_empty(VolumeStore *store); // When the scene has dropped its instances and materials.
void volume_store_free(VolumeStore *store);
