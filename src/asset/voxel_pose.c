#include "asset/voxel_pose.h"

#include "base/map.h"

#define SAMPLES_FOR_BOUNDS 8 // Of each clip.

static ClipSample clip_sample(const VoxelClip *clip, double seconds, double share) {
    return (ClipSample){clip->first_key, clip->key_count, clip->is_stepped, (float)seconds, (float)share};
}

void sample_voxel_clips(const VoxelRig *rig, const Animator *animator, ClipSample *samples) {
    for (uint32_t i = animator->count; i--;) {
        const lx_animator *settings = &animator->playbacks[i].settings;
        *samples++ = clip_sample(&rig->clips.at[settings->clip], settings->seconds, playback_share(animator, i, 0));
    }
}

Transform joint_in_cells(const VoxelPose *pose, uint32_t joint) {
    Transform transform = pose->skin_pose->joints[joint];
    transform.origin = pack3(unpack3(transform.origin) / pose->voxel_size);
    return transform;
}

static Affine sampled_affine(const VoxelRig *rig, ClipSample *samples, uint32_t count, uint32_t bone) {
    Transform posed = posed_from_rest((ClipPose){rig->pivots.at, rig->keys.at, 0, count}, samples, bone);
    return affine_from_transform(&posed);
}

Affine voxel_bone_affine(const Voxels *voxels, const VoxelPose *pose, uint32_t bone) {
    if (pose->skin_pose && bone < pose->skin_pose->joint_count) {
        Transform joint = joint_in_cells(pose, bone);
        return affine_from_transform(&joint);
    }
    if (!pose->animator) return AFFINE_IDENTITY;
    ClipSample samples[MAX_PLAYBACKS];
    sample_voxel_clips(voxels->rig, pose->animator, samples);
    return sampled_affine(voxels->rig, samples, pose->animator->count, bone);
}

// Without its parts, any bone may have any of the grid's cells.
static size_t part_count(const Voxels *voxels) {
    return voxels_current_parts(voxels) ? voxels->parts->list.count : maxu(voxel_bone_count(voxels), 1);
}

static Bounds part_bounds(const Voxels *voxels, size_t index, uint32_t *bone) {
    const VoxelParts *parts = voxels_current_parts(voxels);
    *bone = parts ? parts->list.at[index].bone : (uint32_t)index;
    return parts ? cell_box_bounds(parts->list.at[index].cells) : voxels_bounds(voxels);
}

Bounds voxel_pose_bounds(const Voxels *voxels, const VoxelPose *pose) {
    if (!is_posed(pose)) return voxels_bounds(voxels);
    Bounds bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < part_count(voxels); i++) {
        uint32_t bone;
        Bounds rest = part_bounds(voxels, i, &bone);
        Affine posed = voxel_bone_affine(voxels, pose, bone);
        bounds = bounds_join(bounds, affine_bounds(&posed, rest));
    }
    return bounds;
}

// No cell gets farther from its root's head than the chain of bones to it is long.
Bounds voxel_pose_reach(const Voxels *voxels, const VoxelPose *pose) {
    if (!pose->animator) return voxel_pose_bounds(voxels, pose);
    Bounds bounds = BOUNDS_EMPTY;
    const VoxelRig *rig = voxels->rig;
    for (size_t i = 0; i < part_count(voxels); i++) {
        uint32_t bone;
        Bounds rest = part_bounds(voxels, i, &bone);
        vec3 head = unpack3(rig->pivots.at[bone].head);
        float reach = length(max3(rest.max - head, head - rest.min));
        for (; bone != NONE; bone = rig->pivots.at[bone].parent) {
            vec3 next = unpack3(rig->pivots.at[bone].head);
            reach += length(next - head) + rig->longest_offsets[bone];
            head = next;
        }
        bounds = bounds_join(bounds, (Bounds){head - reach, head + reach});
    }
    return bounds;
}

Bounds voxel_parts_bounds_in_clips(const VoxelParts *parts) {
    const VoxelRig *rig = parts->atlas->rig;
    Bounds bounds = BOUNDS_EMPTY;
    for (const VoxelPart *part = parts->list.at; part < parts->list.at + parts->list.count; part++) {
        bounds = bounds_join(bounds, cell_box_bounds(part->cells));
        for (size_t i = 0; i < voxel_clip_count(parts->atlas) * (SAMPLES_FOR_BOUNDS + 1); i++) {
            const VoxelClip *clip = &rig->clips.at[i / (SAMPLES_FOR_BOUNDS + 1)];
            ClipSample sample =
                clip_sample(clip, clip->seconds * (double)(i % (SAMPLES_FOR_BOUNDS + 1)) / SAMPLES_FOR_BOUNDS, 1);
            Affine posed = sampled_affine(rig, &sample, 1, part->bone);
            bounds = bounds_join(bounds, affine_bounds(&posed, cell_box_bounds(part->cells)));
        }
    }
    return bounds;
}

// To a thousandth, since moving a level as a whole rounds its joints.
uint64_t hash_voxel_pose(uint64_t hash, const Voxels *voxels, const VoxelPose *pose) {
    if (!is_posed(pose)) return hash;
    HASH(voxels->bone_edits);
    for (uint32_t bone = 0; bone < maxu(voxel_bone_count(voxels), 1); bone++) {
        Affine posed = voxel_bone_affine(voxels, pose, bone);
        for (int i = 0; i < 12; i++) {
            double rounded = floor(1024 * posed.m[i / 4][i % 4] + 0.4863);
            HASH(rounded);
        }
    }
    return hash;
}
