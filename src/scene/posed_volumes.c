// Posed volumes in a scene description.
#include "asset/voxel_pose.h"
#include "scene/scene_desc.h"

Bounds volume_instance_bounds(const VolumeInstance *instance) {
    return affine_bounds(&instance->world_from_cell, voxel_pose_bounds(instance->voxels, &instance->pose));
}

Bounds volume_instance_reach(const VolumeInstance *instance) {
    return affine_bounds(&instance->world_from_cell, voxel_pose_reach(instance->voxels, &instance->pose));
}

bool volume_add_parts(Context *cx, const VolumeInstance *posed, VolumeInstances *volumes) {
    const VoxelParts *parts = voxels_split(cx, posed->voxels);
    for (size_t i = 0; parts && i < parts->list.count; i++) {
        VolumeInstance part = *posed;
        Affine posed_from_rest = voxel_bone_affine(posed->voxels, &posed->pose, parts->list.at[i].bone);
        part.world_from_cell = affine_multiply(&posed->world_from_cell, &posed_from_rest);
        part.pose = (VoxelPose){0};
        if (!is_traceable(&part.world_from_cell)) continue;
        HELD Voxels *cells = part.voxels = voxel_part_copy(cx, parts, &parts->list.at[i]);
        if (!cells || !array_push(cx, volumes, part)) return false;
        retain(cells);
    }
    return parts != NULL;
}
