// Keeps the tree of shaders/layout/volume_tree.h, at a cost that depends on the volumes that change.
//
// It joins two trees that are edited in place. One is over plain volumes, and the host knows its boxes. The other is
// over posed ones, each of which has a tree over its parts in place of a leaf. Only the device knows where those are,
// so it refits the nodes above them, and the host moves a posed volume within its tree only once it has wandered.
#pragma once

#include "asset/voxel_parts.h"
#include "device/table.h"
#include "gpu_scene/edited_tree.h"
#include "gpu_scene/gpu_scene.h"
#include "gpu_scene/row_runs.h"
#include "shaders/layout/volume_tree.h"

typedef struct NodeGroup {
    BoxNode nodes[4];
} NodeGroup;
typedef ARRAY(NodeGroup) NodeGroups;

// A tree over a grid's parts, of which only the links count. Its first group is its root.
typedef struct PartTree {
    NodeGroups groups;
    uint32_t inner_nodes; // So many, from the first, hold all that are not leaves.
} PartTree;

typedef enum VolumeKind { VOLUME_ABSENT, VOLUME_PLAIN, VOLUME_POSED } VolumeKind;

// A volume in the tree. All zeros is absent.
typedef struct VolumeLeaf {
    VolumeKind kind;
    uint32_t reference, inner_nodes; // The second is its PartTree's.
    Bounds bounds;                   // Of one that plays clips, an estimate.
    Bounds placed_by;                // Those by which it was last given its place.
} VolumeLeaf;

// One of the two trees. Its items are the volumes' places in the description.
typedef struct VolumeBranch {
    EditedTree edited;
    Indices group_by_node;
} VolumeBranch;

// All zeros is an empty one.
typedef struct VolumeTree {
    VolumeBranch plain, posed;
    NodeGroups groups;
    VacantRuns vacant_groups;
    Table table;

    Indices shifted;      // Posed volumes that have changed since the last commit, but keep their places.
    float wandered;       // The sum of how far they have.
    Indices refitted_for; // The `shifted` for which the next two were listed.
    Indices refits[TLAS_MAX_LEVELS + 1]; // By height, the first nodes of the groups that the device refits.
    Indices sent_refits;                 // All of those in a row.
    Buffer refit_buffer;
} VolumeTree;

// `leaves` gets each part's place among the nodes.
bool part_tree_build(Context *cx, const VoxelParts *parts, PartTree *tree, uint32_t *leaves);
// Exchanges `run` for groups that are a copy of `parts`, or for none if that is null.
bool volume_tree_graft(Context *cx, VolumeTree *tree, const PartTree *parts, RowRun *run);

// After a volume's leaf has been set. `former` is what it was.
bool volume_tree_follow(Context *cx, VolumeTree *tree, uint32_t volume, const VolumeLeaf *former, VolumeLeaf *leaf);

// For a commit. The second is for once the parts are posed.
bool scene_edit_volume_tree(Context *cx, GpuScene *scene);
bool scene_refit_volume_tree(Context *cx, GpuScene *scene);
void volume_tree_free(VolumeTree *tree); // Leaves it empty.
