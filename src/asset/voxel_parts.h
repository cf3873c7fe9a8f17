// A grid split into rigid parts, one for each bone that has voxels. Rays are traced in each part's own space, so a pose
// costs one transform a bone, whatever the number of voxels.
#pragma once

#include "asset/voxel_rig.h"

// Of the box round a grid that is posed.
#define MOST_POSED_CELLS (1 << 24)
#define MOST_POSED_SIDE 4096

typedef struct VoxelPart {
    CellBox cells; // In the grid.
    ivec3 corner;  // Where the lowest of those is in the atlas. It is the corner of a node that holds them all.
    uint32_t bone;
} VoxelPart;

struct VoxelParts {
    RefCounted ref;
    Voxels *atlas; // Held: all parts side by side, with the grid's palette and rig.
    ARRAY(VoxelPart) list;
    Bounds in_clips;                                // Round the rest pose and samples of each clip, in cells.
    uint32_t cell_edits, bone_edits, palette_edits; // The grid's, that it was made from.
};

bool voxels_check_posable(Context *cx, const Voxels *voxels); // By its size.

// Those of a grid that is not empty. The grid keeps them, and they are made anew after an edit. Null on failure.
const VoxelParts *voxels_split(Context *cx, Voxels *voxels);
const VoxelParts *voxels_current_parts(const Voxels *voxels); // Null if they would have to be made.

VoxelTree voxel_part_tree(const VoxelParts *parts, const VoxelPart *part);            // Its lowest cell is (0, 0, 0).
Voxels *voxel_part_copy(Context *cx, const VoxelParts *parts, const VoxelPart *part); // With the grid's coordinates.

static inline Bounds cell_box_bounds(CellBox box) { return (Bounds){to_floats(box.low), to_floats(box.high + 1)}; }
