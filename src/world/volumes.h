// Volumes, and their bones.
#pragma once

#include "asset/voxel_pose.h"
#include "world/world.h"

// The entity's animator, if it plays clips that its volume has. Else null.
static inline const Animator *volume_animator(const Entity *entity) {
    const Animator *animator = entity->animator;
    bool plays = animator && animator->is_of_volume && entity->volume &&
                 animator_fits(animator, voxel_clip_count(entity->volume->voxels));
    return plays ? animator : NULL;
}

// These need an entity that has a volume. Call world_update_skin_poses() before the first three.
VoxelPose entity_voxel_pose(const Entity *entity);
Affine bone_world_from_rest(Entity *entity, uint32_t bone); // From cells.
Entity *world_sever_limb(Context *cx, World *world, Entity *entity, uint32_t bone, uint8_t rim_slot);
bool world_wound_volume(Context *cx, World *world, Entity *entity, const lx_wound *wound);

// Puts the joints of the volume's skeleton, if it has one, where an animator has their bones. Null is the rest pose.
void world_pose_joints(World *world, Entity *entity, const Animator *animator);

// Readies a grid for a skeleton. If it has no bones, it is given some that run from each joint toward its children.
bool world_bind_grid(Context *cx, World *world, const VoxelVolume *volume, const lx_entity *joints,
                     const Affine *joint_from_bound, uint32_t count);

void world_mark_bones_edited(World *world, const Voxels *voxels); // Or its clips.

// What a bake sees of the entity's volume. 0 for nothing.
uint64_t hash_entity_volume(World *world, Entity *entity);
