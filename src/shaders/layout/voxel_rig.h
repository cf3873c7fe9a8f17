// The bones and keys of a grid of voxels, and the pose that they come to. Kernels and the host both evaluate it.
#ifndef SHADERS_LAYOUT_VOXEL_RIG_H
#define SHADERS_LAYOUT_VOXEL_RIG_H

#include "shaders/layout/math.h"
#include "shaders/layout/rig.h"

STRUCT(Pivot) {
    Float3 head;
    uint parent; // NONE for a root.
};
DEVICE_TABLE(Pivots, Pivot, 16)

// A clip's keys are in order of bone, and then of time.
STRUCT(BoneKey) {
    uint bone;
    float seconds;
    Float4 rotation;
    Float3 offset;
};
DEVICE_TABLE(BoneKeys, BoneKey, 4)

// A clip at some time, and the share of the way that it draws the pose from that of the samples before it.
STRUCT(ClipSample) {
    uint first_key, key_count;
    uint is_stepped;
    float seconds, share;
};
DEVICE_TABLE(ClipSamples, ClipSample, 4)

// The first `sample_count` of some ClipSamples, from `first_sample` on, pose the bones.
STRUCT(ClipPose) {
    Pivots pivots;
    BoneKeys keys;
    uint first_sample, sample_count;
};

// Relative to the bone's rest.
STRUCT(BonePose) {
    vec4 rotation;
    vec3 offset;
};

FN float dot4(vec4 a, vec4 b) { return dot(xyz(a), xyz(b)) + a[3] * b[3]; }

// Rotations turn at an even rate, the short way round.
FN BonePose mix_bone_poses(BonePose from, BonePose to, float share) {
    if (share >= 1.0f) return to;
    float cosine = dot4(from.rotation, to.rotation), a = 1.0f - share, b = share;
    if (fabsf(cosine) < 0.9995f) {
        float angle = acosf(fabsf(cosine));
        a = sinf(a * angle);
        b = sinf(b * angle);
    }
    vec4 sum = from.rotation * a + to.rotation * (cosine < 0.0f ? -b : b);
    BonePose mixed = {sum * (1.0f / sqrtf(dot4(sum, sum))), lerp3(from.offset, to.offset, share)};
    return mixed;
}

FN BonePose pose_at_key(BoneKey key) {
    BonePose pose = {unpack4(key.rotation), unpack3(key.offset)};
    return pose;
}

FN BonePose bone_at_rest(void) {
    BonePose pose = {vec4(0.0f, 0.0f, 0.0f, 1.0f), splat3(0.0f)};
    return pose;
}

FN BonePose sample_bone(BoneKeys keys, ClipSample clip, uint bone) {
    uint end = clip.first_key + clip.key_count, next = clip.first_key; // The first key past this bone and time.
    for (uint past = end; next < past;) {
        uint middle = next + (past - next) / 2u, its_bone = AT(keys, middle).bone;
        if (its_bone < bone || (its_bone == bone && AT(keys, middle).seconds <= clip.seconds))
            next = middle + 1u;
        else
            past = middle;
    }
    bool has_before = next > clip.first_key && AT(keys, next - 1u).bone == bone;
    bool has_after = next < end && AT(keys, next).bone == bone;
    if (!has_before) return has_after ? pose_at_key(AT(keys, next)) : bone_at_rest();
    BoneKey before = AT(keys, next - 1u);
    if (!has_after || clip.is_stepped != 0u) return pose_at_key(before);
    BoneKey after = AT(keys, next);
    return mix_bone_poses(pose_at_key(before), pose_at_key(after),
                          (clip.seconds - before.seconds) / (after.seconds - before.seconds));
}

FN vec3 rotated(vec4 rotation, vec3 v) {
    return v + cross(xyz(rotation), cross(xyz(rotation), v) + v * rotation[3]) * 2.0f;
}

// From the cells at rest to where the bone puts them. It climbs to the root, so that no bone waits for another.
FN Transform posed_from_rest(ClipPose pose, ClipSamples samples, uint bone) {
    Basis axes = {vec3(1.0f, 0.0f, 0.0f), vec3(0.0f, 1.0f, 0.0f), vec3(0.0f, 0.0f, 1.0f)};
    vec3 origin = splat3(0.0f);
    for (; bone != NONE && pose.sample_count != 0u; bone = AT(pose.pivots, bone).parent) {
        BonePose own = bone_at_rest();
        for (uint i = 0u; i < pose.sample_count; i++) {
            ClipSample clip = AT(samples, pose.first_sample + i);
            own = mix_bone_poses(own, sample_bone(pose.keys, clip, bone), clip.share);
        }
        vec3 head = unpack3(AT(pose.pivots, bone).head);
        axes.x = rotated(own.rotation, axes.x);
        axes.y = rotated(own.rotation, axes.y);
        axes.z = rotated(own.rotation, axes.z);
        origin = rotated(own.rotation, origin - head) + head + own.offset;
    }
    Transform transform = {pack3(axes.x), pack3(axes.y), pack3(axes.z), pack3(origin)};
    return transform;
}

#endif
