// Volumes whose bones are entities.
#include "world/capture.h"
#include "world/deformer.h"
#include "world/volumes.h"

#include <stdio.h>

// The nearest of the joints above one, or else that joint itself.
static uint32_t parent_among(const World *world, const lx_entity *joints, uint32_t count, uint32_t joint) {
    const Entity *own = world_find(world, joints[joint]);
    for (const Entity *above = own ? own->parent : NULL; above; above = above->parent)
        for (uint32_t i = 0; i < count; i++)
            if (LX_IS_SAME(joints[i], above->id)) return i;
    return joint;
}

// A bone ends amid its children. One that has none goes on as far again as it is from its parent.
static lx_vec3 tail_of(const lx_bone *bones, uint32_t count, uint32_t bone) {
    vec3 sum = splat3(0), head = bone_point(bones[bone].head);
    float children = 0;
    for (uint32_t i = 0; i < count; i++)
        if (i != bone && bones[i].parent == bone) sum += bone_point(bones[i].head), children++;
    vec3 tail = children > 0 ? sum / children : 2 * head - bone_point(bones[bones[bone].parent].head);
    return (lx_vec3){tail[0], tail[1], tail[2]};
}

bool world_bind_grid(Context *cx, World *world, const VoxelVolume *volume, const lx_entity *joints,
                     const Affine *joint_from_bound, uint32_t count) {
    Voxels *voxels = volume->voxels;
    if (!voxels_check_posable(cx, voxels)) return false;
    if (voxel_bone_count(voxels) || count < 2) return true;
    if (count > LX_MAX_BONES)
        return fail(cx, LX_ERROR_LIMIT, "the skeleton has %u joints, and a grid may have %d bones", count,
                    LX_MAX_BONES);
    OWNED lx_bone *bones = NEW(cx, lx_bone, count);
    if (!bones) return false;
    for (uint32_t i = 0; i < count; i++) {
        const Entity *joint = world_find(world, joints[i]);
        Affine bound_from_joint = AFFINE_IDENTITY;
        affine_invert(&joint_from_bound[i], &bound_from_joint);
        vec3 head = unpack3(column_of(&bound_from_joint, 3)) / volume->settings.voxel_size;
        head = min3(max3(head, splat3(-FARTHEST_BONE)), splat3(FARTHEST_BONE));
        bones[i] = (lx_bone){.parent = parent_among(world, joints, count, i), .head = {head[0], head[1], head[2]}};
        snprintf(bones[i].name, sizeof bones[i].name, "%s", joint ? joint->name : "");
    }
    for (uint32_t i = 0; i < count; i++) bones[i].tail = tail_of(bones, count, i);
    HELD VoxelRig *rig = voxel_rig_create(cx, bones, count, voxels->rig);
    if (!rig) return false;
    world_capture_grid(world, voxels);
    voxels_set_rig(voxels, rig);
    world_mark_bones_edited(world, voxels);
    return true;
}

// Where a pose puts a joint, in its volume's entity's space.
static bool posed_joint(const Entity *entity, const VoxelPose *pose, uint32_t bone, Affine *local_from_joint) {
    Affine posed = voxel_bone_affine(entity->volume->voxels, pose, bone), bound_from_joint;
    if (!affine_invert(&entity->deformer->joint_from_bound[bone], &bound_from_joint)) return false;
    for (int axis = 0; axis < 3; axis++) posed.m[axis][3] *= entity->volume->settings.voxel_size;
    *local_from_joint = affine_multiply(&posed, &bound_from_joint);
    return true;
}

// A joint's parent is taken to be where the pose has it, so one that the program controls still carries its children.
static bool parent_from_local(const World *world, Entity *entity, const VoxelPose *pose, uint32_t bone,
                              const Entity *joint, Affine *result) {
    const Deformer *deformer = entity->deformer;
    uint32_t above = entity->volume->voxels->rig->pivots.at[bone].parent;
    Affine parent = AFFINE_IDENTITY, undone;
    if (joint->parent && above < deformer->skin_pose.joint_count &&
        joint->parent == world_find(world, deformer->joints[above]))
        return posed_joint(entity, pose, above, &parent) && affine_invert(&parent, result);
    if (joint->parent) parent = entity_placement(joint->parent)->world_from_local;
    if (!affine_invert(&parent, &undone)) return false;
    *result = affine_multiply(&undone, &entity_placement(entity)->world_from_local);
    return true;
}

void world_pose_joints(World *world, Entity *entity, const Animator *animator) {
    if (!entity->deformer) return;
    VoxelPose pose = {.animator = animator};
    uint32_t count = minu(entity->deformer->skin_pose.joint_count, voxel_bone_count(entity->volume->voxels));
    for (uint32_t bone = 0; bone < count; bone++) {
        Entity *joint = world_find(world, entity->deformer->joints[bone]);
        Affine outer, inner;
        if (!joint || entity_is_within(entity, joint) || !posed_joint(entity, &pose, bone, &inner) ||
            !parent_from_local(world, entity, &pose, bone, joint, &outer))
            continue;
        Affine parent_from_joint = affine_multiply(&outer, &inner);
        Pose wanted = pose_from_affine(&parent_from_joint), own = joint->pose;
        if (!(joint->controlled & LX_CONTROL_POSITION)) memcpy(own.position, wanted.position, sizeof own.position);
        if (!(joint->controlled & LX_CONTROL_ROTATION)) memcpy(own.rotation, wanted.rotation, sizeof own.rotation);
        if (!same_bits(&own, &joint->pose, sizeof own)) world_set_pose(world, joint, &own);
    }
}
