// Posed parts. Each has vertices of its own on the device, and one dispatch a commit poses all that have changed.
#include "scene/store.h"

#include "kernels/pose_vertices.h"

static bool borrow_rig(Context *cx, DeviceScene *scene, const Geometry *geometry, RigArrays *arrays) {
    const Rig *rig = geometry->rig;
    size_t vertices = rig->vertex_count;
#define BORROW(data, count, member) scene_borrow(cx, scene, geometry, data, (count) * sizeof *(data), &arrays->member)
    arrays->influences_each = rig->influences_each;
    return BORROW(rig->bound.positions, vertices, bound.positions) &&
           BORROW(rig->bound.normals, vertices, bound.normals) &&
           BORROW(rig->bound.tangents, vertices, bound.tangents) &&
           BORROW(rig->influences, vertices * rig->influences_each, influences) &&
           BORROW(rig->displacements.at, rig->displacements.count, displacements) &&
           BORROW(rig->displacement_starts, vertices + 1, displacement_starts);
}

// The tangents come first, for their alignment.
static bool give_own_vertices(Context *cx, Device *device, const Geometry *geometry, Buffer *buffer, Part *part) {
    size_t count = geometry->vertex_count, tangent_bytes = geometry->tangents ? count * sizeof(Float4) : 0;
    if (!buffer_create(cx, device, tangent_bytes + (geometry->normals ? 2 : 1) * count * sizeof(Float3), buffer))
        return false;
    part->tangents = geometry->tangents ? buffer->address : NULL;
    part->positions = (Float3 *)((char *)buffer->address + tangent_bytes);
    part->normals = geometry->normals ? part->positions + count : NULL;
    return true;
}

static bool add_job(Context *cx, DeviceScene *scene, const Geometry *geometry, const Posture *posture,
                    const Part *part) {
    Posing *posing = &scene->store->posing;
    if (geometry->vertex_count > UINT32_MAX - posing->vertices)
        return fail(cx, LX_ERROR_LIMIT, "a frame may pose %u vertices", UINT32_MAX);
    // The primitives of a mesh come in a row, and share its posture.
    if (!posing->jobs.count || posing->latest_stamp != posture->stamp) {
        for (uint32_t i = 0; i < posture->joint_count; i++)
            if (!array_push(cx, &posing->joints, posture->joints[i])) return false;
        for (uint32_t i = 0; i < posture->weight_count; i++)
            if (!array_push(cx, &posing->weights, posture->weights[i])) return false;
        posing->latest_stamp = posture->stamp;
    }
    PoseJob job = {.posed = {part->positions, part->normals, part->tangents},
                   .first = posing->vertices,
                   .first_joint = (uint32_t)posing->joints.count - posture->joint_count,
                   .joint_count = posture->joint_count,
                   .first_weight = (uint32_t)posing->weights.count - posture->weight_count,
                   .weight_count = posture->weight_count};
    posing->vertices += geometry->vertex_count;
    return borrow_rig(cx, scene, geometry, &job.rig) && array_push(cx, &posing->jobs, job);
}

bool scene_pose_part(Context *cx, DeviceScene *scene, uint32_t index, const PartSource *source, Part *part,
                     TracedPart *traced) {
    PartState *state = &scene->store->states.at[index];
    const Geometry *geometry = source->geometry;
    if (!state->vertices.device) {
        if (!give_own_vertices(cx, scene->device, geometry, &state->vertices, part)) return false;
        state->stamp = 0;
    }
    traced->posed = (PosedVertices){part->positions, part->indices, source->posture->stamp,
                                    rig_bounds(geometry->rig, source->posture)};
    if (bounds_empty(traced->posed.bounds)) traced->mask = 0;
    if (!traced->mask || state->stamp == source->posture->stamp) return true;
    state->stamp = source->posture->stamp;
    scene->store->emitters_changed |= state->glows;
    return add_job(cx, scene, geometry, source->posture, part);
}

static void forget_jobs(Posing *posing) {
    posing->jobs.count = posing->joints.count = posing->weights.count = posing->vertices = 0;
}

bool scene_run_poses(Context *cx, DeviceScene *scene) {
    Posing *posing = &scene->store->posing;
    if (!posing->jobs.count) return true;
    PoseVerticesArgs args = {.job_count = (uint32_t)posing->jobs.count};
    bool ok = SEND_ARRAY(cx, scene, posing->jobs, &posing->job_buffer, &args.jobs) &&
              SEND_ARRAY(cx, scene, posing->joints, &posing->joint_buffer, &args.joints) &&
              SEND_ARRAY(cx, scene, posing->weights, &posing->weight_buffer, &args.weights) &&
              RUN_KERNEL(cx, scene->device, pose_vertices, &args, posing->vertices);
    forget_jobs(posing);
    return ok;
}

void scene_drop_poses(SceneStore *store) {
    Posing *posing = &store->posing;
    for (size_t i = 0; i < store->states.count; i++) buffer_free(&store->states.at[i].vertices);
    buffer_free(&posing->job_buffer);
    buffer_free(&posing->joint_buffer);
    buffer_free(&posing->weight_buffer);
    mem_free(posing->jobs.at);
    mem_free(posing->joints.at);
    mem_free(posing->weights.at);
    *posing = (Posing){0};
}
