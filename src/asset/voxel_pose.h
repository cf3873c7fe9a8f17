// The pose of a volume, evaluated on the host. Frames leave that to the kernel pose_voxel_parts.
#pragma once

#include "asset/rig.h"
#include "asset/voxel_parts.h"

// Writes one sample for each of the animator's playbacks, oldest first.
void sample_voxel_clips(const VoxelRig *rig, const Animator *animator, ClipSample *samples);
Transform joint_in_cells(const VoxelPose *pose, uint32_t joint);

// From the cells at rest to where a bone puts them.
Affine voxel_bone_affine(const Voxels *voxels, const VoxelPose *pose, uint32_t bone);

// Both are in cells, and are looser between an edit and the next voxels_split(). The second holds every pose that the
// animator can come to.
Bounds voxel_pose_bounds(const Voxels *voxels, const VoxelPose *pose);
Bounds voxel_pose_reach(const Voxels *voxels, const VoxelPose *pose);

Bounds voxel_parts_bounds_in_clips(const VoxelParts *parts);

uint64_t hash_voxel_pose(uint64_t hash, const Voxels *voxels, const VoxelPose *pose);
