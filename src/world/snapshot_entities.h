// The inside of a Snapshot.
#pragma once

#include "world/identity.h"
#include "world/snapshot.h"

// How many of each kind a description has.
typedef struct DescCounts {
    uint32_t meshes, volumes, lights, reflection_probes, listed;
} DescCounts;

typedef struct SnapshotEntity {
    lx_entity id, parent;
    uint64_t serial, attached;
    char *name; // Owned.
    IdentitySource identity;
    bool selected;
    DescCounts first, end; // Its own, in the snapshot's `parts` and `listed`.
} SnapshotEntity;

typedef struct GridCopy {
    Voxels *original; // Held until its bricks are copied, and then null.
    Voxels *copy;     // Held.
    size_t copied;    // Of those bricks.
} GridCopy;

struct Snapshot {
    ARRAY(SnapshotEntity) entities;
    size_t index_limit;      // Of their ids.
    SceneDesc parts;         // Theirs, as they came. Lights have no ranges yet, and meshes no names or identities.
    ARRAY(lx_entity) listed; // As their lights list them.
    Map selected;            // By the indices of their ids. Their descendants are so too.

    bool copies_materials;
    ARRAY(Material *) materials; // Held: the copies.
    ARRAY(GridCopy) grids;
    Map copy_by_asset; // Its place in one of those two.
    size_t next_grid;  // Those before it are whole.
};
