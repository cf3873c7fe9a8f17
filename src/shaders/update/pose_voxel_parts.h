// Kernel: poses volumes. Each part, the voxels of one bone, becomes a Volume, an instance and a leaf of the volume
// tree, so that rays and shading need know nothing of bones.
#ifndef SHADERS_UPDATE_POSE_VOXEL_PARTS_H
#define SHADERS_UPDATE_POSE_VOXEL_PARTS_H

#include "shaders/layout/jobs.h"
#include "shaders/layout/scene.h"
#include "shaders/layout/volume_tree.h"
#include "shaders/layout/voxel_rig.h"

DEVICE_ARRAY(WritableInstances, GpuInstance, 8)
DEVICE_ARRAY(WritableVolumes, Volume, 8)

STRUCT(GpuVoxelPart) {
    VoxelTree tree;
    int rest_cell[3]; // As in a Volume.
    uint bone;
    uint leaf; // Among the nodes of its volume's parts.
    uint padding;
};
DEVICE_TABLE(GpuVoxelParts, GpuVoxelPart, 8)

// What a bone keeps for motion vectors. Its instance is placed by its part's corner, which a wound may move.
STRUCT(BoneMotion) {
    Transform scene_from_rest, previous; // As in a GpuInstance.
    uint moved_in;
};
DEVICE_ARRAY(BoneMotions, BoneMotion, 4)

// One posed volume, with an invocation for each part.
STRUCT(PoseJob) {
    GpuVoxelParts parts;
    GpuPalette palette;
    ClipPose clips;
    uint first_joint, joint_count; // A bone that has a joint follows that, and not the clips.
    Transform scene_from_cell;
    uint first, part_count, first_node, padding;
    uint first_instance, first_volume; // Each is by bone. A volume's BoneMotion has its index.
    uint is_new;                       // It has no earlier pose.
    uint mask;
    uint flags, group, entity, generation; // For its instances.
    float occlusion, seconds;
};
DEVICE_TABLE(PoseJobs, PoseJob, 8)

STRUCT(PoseVoxelPartsArgs) {
    PoseJobs jobs;
    ClipSamples samples;
    Joints joints; // In cells.
    BoneMotions motions;
    WritableInstances instances;
    WritableVolumes volumes;
    WritableBoxNodes nodes;
    uint job_count, frame;
};

FN Transform composed(Transform outer, Transform inner) {
    Basis axes = axes_from(outer);
    Transform product = {pack3(from_basis(axes, unpack3(inner.x_axis))), pack3(from_basis(axes, unpack3(inner.y_axis))),
                         pack3(from_basis(axes, unpack3(inner.z_axis))),
                         pack3(from_basis(axes, unpack3(inner.origin)) + unpack3(outer.origin))};
    return product;
}

FN Transform with_origin_at(Transform transform, vec3 point) {
    transform.origin = pack3(from_basis(axes_from(transform), point) + unpack3(transform.origin));
    return transform;
}

FN bool is_same_transform(Transform a, Transform b) {
    return largest(abs3(unpack3(a.x_axis) - unpack3(b.x_axis)) + abs3(unpack3(a.y_axis) - unpack3(b.y_axis)) +
                   abs3(unpack3(a.z_axis) - unpack3(b.z_axis)) + abs3(unpack3(a.origin) - unpack3(b.origin))) == 0.0f;
}

FN BoneMotion move_bone(PoseVoxelPartsArgs args, PoseJob job, uint bone) {
    Transform posed = posed_from_rest(job.clips, args.samples, bone);
    if (bone < job.joint_count) posed = AT(args.joints, job.first_joint + bone);
    Transform now = composed(job.scene_from_cell, posed);
    BoneMotion motion = AT(args.motions, job.first_volume + bone);
    if (job.is_new != 0u) {
        motion.previous = now;
        motion.moved_in = 0u;
    } else if (motion.moved_in != args.frame && !is_same_transform(motion.scene_from_rest, now)) {
        motion.previous = motion.scene_from_rest;
        motion.moved_in = args.frame;
    }
    motion.scene_from_rest = now;
    AT(args.motions, job.first_volume + bone) = motion;
    return motion;
}

// The host has the instance as a vacant one, so only what a volume's instance needs is written.
FN void write_part_instance(PoseVoxelPartsArgs args, PoseJob job, uint instance, uint volume, bool is_mirrored) {
    AT(args.instances, instance).material = volume;
    AT(args.instances, instance).flags = job.flags | (is_mirrored ? INSTANCE_MIRRORED : 0u);
    AT(args.instances, instance).bake = NONE;
    AT(args.instances, instance).sides[0].page = NONE;
    AT(args.instances, instance).sides[1].page = NONE;
    AT(args.instances, instance).entity = job.entity;
    AT(args.instances, instance).generation = job.generation;
    AT(args.instances, instance).group = job.group;
}

FN uint mask_of_layer(VoxelTree tree, uint layer, uint mask) {
    VoxelNode top = AT(tree.nodes, tree.top);
    return (top.masks[mask_word(0u, layer)] | top.masks[mask_word(32u, layer)]) != 0u ? mask : 0u;
}

FN void pose_voxel_parts(PoseVoxelPartsArgs args, uint index) {
    FIND_JOB(number, args.jobs, args.job_count, index)
    PoseJob job = AT(args.jobs, number);
    GpuVoxelPart part = AT(job.parts, index - job.first);
    uint instance = job.first_instance + part.bone, volume = job.first_volume + part.bone;
    BoneMotion motion = move_bone(args, job, part.bone);
    vec3 corner = to_floats(ivec3(part.rest_cell[0], part.rest_cell[1], part.rest_cell[2]));
    Transform scene_from_part = with_origin_at(motion.scene_from_rest, corner);
    Basis axes = axes_from(scene_from_part), sizes = {abs3(axes.x), abs3(axes.y), abs3(axes.z)};
    float determinant = dot(axes.x, cross(axes.y, axes.z));

    write_part_instance(args, job, instance, volume, determinant < 0.0f);
    AT(args.instances, instance).scene_from_local = scene_from_part;
    AT(args.instances, instance).previous_scene_from_local = with_origin_at(motion.previous, corner);
    AT(args.instances, instance).moved_in = motion.moved_in;

    bool is_shown = fabsf(determinant) > 1e-36f && fabsf(determinant) < 1e36f; // A joint may be scaled to nothing.
    float scale = is_shown ? 1.0f / determinant : 0.0f;
    Basis rows = {cross(axes.y, axes.z) * scale, cross(axes.z, axes.x) * scale, cross(axes.x, axes.y) * scale};
    Transform cell_from_scene = {pack3(into_basis(rows, vec3(1.0f, 0.0f, 0.0f))),
                                 pack3(into_basis(rows, vec3(0.0f, 1.0f, 0.0f))),
                                 pack3(into_basis(rows, vec3(0.0f, 0.0f, 1.0f))), scene_from_part.origin};
    vec3 middle = to_floats(highest_cell(part.tree) + 1) * 0.5f; // Its lowest cell is (0, 0, 0).
    uint mask = is_shown ? job.mask : 0u;
    Volume placed = {
        part.tree,
        job.palette,
        cell_from_scene,
        {mask_of_layer(part.tree, GEOMETRY_OPAQUE, mask), mask_of_layer(part.tree, GEOMETRY_NON_OPAQUE, mask)},
        instance,
        job.occlusion,
        job.seconds,
        {part.rest_cell[0], part.rest_cell[1], part.rest_cell[2]},
        2.0f * largest(middle * vec3(length(axes.x), length(axes.y), length(axes.z))),
        0u};
    AT(args.volumes, volume) = placed;

    vec3 centre = unpack3(is_shown ? with_origin_at(scene_from_part, middle).origin : job.scene_from_cell.origin);
    vec3 extent = is_shown ? from_basis(sizes, middle) : splat3(0.0f);
    extent += (extent + abs3(centre)) * 2e-6f;
    uint leaf = job.first_node + part.leaf;
    BoxNode node = {pack3(centre - extent), VOLUME_LEAF | volume, pack3(centre + extent), 0u};
    AT(args.nodes, leaf) = node;
}

#endif
