// Wounds and severed limbs. Each gives new grids, and leaves the original as it was.
#pragma once

#include "asset/voxel_pose.h"

Voxels *voxels_wounded(Context *cx, const Voxels *voxels, const lx_wound *wound);

typedef struct Severed {
    Voxels *body, *limb; // Held.
    ivec3 origin;        // The cell of the body that is the limb's (0, 0, 0).
} Severed;

// As lx_sever_limb() describes. `severed` starts as all zeros, and is to be freed even after a failure.
bool voxels_sever(Context *cx, const Voxels *voxels, const VoxelPose *pose, uint32_t bone, uint8_t rim_slot,
                  Severed *severed);
void severed_free(Severed *severed);
