// Kernel: morphs and then skins vertices, as glTF defines both.
#ifndef SHADERS_UPDATE_SKIN_VERTICES_H
#define SHADERS_UPDATE_SKIN_VERTICES_H

#include "shaders/layout/jobs.h"
#include "shaders/layout/math.h"
#include "shaders/layout/rig.h"
#include "shaders/layout/scene.h"

// A joint past `joint_count` moves nothing, and a target past `weight_count` has no weight.
STRUCT(SkinJob) {
    RigArrays rig;
    Vertices deformed;
    PreviousVertices previous; // Or null. All zeros before the first pose.
    uint first;
    uint first_joint, joint_count;
    uint first_weight, weight_count;
    uint padding;
};
DEVICE_TABLE(SkinJobs, SkinJob, 8)

STRUCT(SkinVerticesArgs) {
    SkinJobs jobs;
    Joints joints;
    Floats weights;
    uint job_count, frame;
};

STRUCT(RigVertex) { vec3 position, normal, tangent; };

FN RigVertex morphed_vertex(SkinJob job, Floats weights, uint vertex) {
    RigVertex result = {unpack3(AT(job.rig.bound.positions, vertex)), splat3(0.0f), splat3(0.0f)};
    if (!is_null(job.rig.bound.normals)) result.normal = unpack3(AT(job.rig.bound.normals, vertex));
    if (!is_null(job.rig.bound.tangents)) result.tangent = xyz(unpack4(AT(job.rig.bound.tangents, vertex)));
    if (is_null(job.rig.displacement_starts)) return result;

    uint end = AT(job.rig.displacement_starts, vertex + 1u);
    for (uint i = AT(job.rig.displacement_starts, vertex); i < end; i++) {
        Displacement by = AT(job.rig.displacements, i);
        if (by.target >= job.weight_count) break;
        float weight = AT(weights, job.first_weight + by.target);
        result.position += unpack3(by.position) * weight;
        result.normal += unpack3(by.normal) * weight;
        result.tangent += unpack3(by.tangent) * weight;
    }
    return result;
}

FN RigVertex skinned_vertex(SkinJob job, Joints joints, uint vertex, RigVertex bound) {
    Basis axes = {splat3(0.0f), splat3(0.0f), splat3(0.0f)};
    vec3 origin = splat3(0.0f);
    for (uint i = 0u; i < job.rig.influences_each; i++) {
        Influence influence = AT(job.rig.influences, vertex * job.rig.influences_each + i);
        if (influence.weight == 0.0f) continue;
        Transform joint = {{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}, {0.0f, 0.0f, 0.0f}};
        if (influence.joint < job.joint_count) joint = AT(joints, job.first_joint + influence.joint);
        axes.x += unpack3(joint.x_axis) * influence.weight;
        axes.y += unpack3(joint.y_axis) * influence.weight;
        axes.z += unpack3(joint.z_axis) * influence.weight;
        origin += unpack3(joint.origin) * influence.weight;
    }
    Basis cofactors = {cross(axes.y, axes.z), cross(axes.z, axes.x), cross(axes.x, axes.y)};
    float side = dot(cofactors.z, axes.z) < 0.0f ? -1.0f : 1.0f;
    RigVertex result = {from_basis(axes, bound.position) + origin, from_basis(cofactors, bound.normal) * side,
                        from_basis(axes, bound.tangent)};
    return result;
}

// Zero, which shades flat, where nothing is left of it or its length has overflowed.
FN vec3 deformed_direction(vec3 v) { return dot(v, v) < 1e36f ? unit_or(v, splat3(0.0f)) : splat3(0.0f); }

FN void skin_vertices(SkinVerticesArgs args, uint index) {
    FIND_JOB(number, args.jobs, args.job_count, index)
    SkinJob job = AT(args.jobs, number);
    uint vertex = index - job.first;
    RigVertex deformed = morphed_vertex(job, args.weights, vertex);
    if (job.rig.influences_each != 0u) deformed = skinned_vertex(job, args.joints, vertex, deformed);

    if (!is_null(job.previous) && AT(job.previous, vertex).frame != args.frame) {
        bool is_first = AT(job.previous, vertex).frame == 0u;
        PreviousVertex previous = {pack3(is_first ? deformed.position : unpack3(AT(job.deformed.positions, vertex))),
                                   args.frame};
        AT(job.previous, vertex) = previous;
    }
    AT(job.deformed.positions, vertex) = pack3(deformed.position);
    if (!is_null(job.deformed.normals)) AT(job.deformed.normals, vertex) = pack3(deformed_direction(deformed.normal));
    if (!is_null(job.deformed.tangents)) {
        float side = AT(job.rig.bound.tangents, vertex).w < 0.0f ? -1.0f : 1.0f;
        AT(job.deformed.tangents, vertex) = pack4(with_w(deformed_direction(deformed.tangent), side));
    }
}

#endif
