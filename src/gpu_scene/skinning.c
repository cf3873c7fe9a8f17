// Skinned and morphed instances. Each has vertices of its own on the device, and one dispatch per commit deforms all
// that have changed.
#include "gpu_scene/store.h"

#include "shaders/update/skin_vertices.h"

// Whether `visit(data, count, member)` is true for each of the arrays of `rig`.
#define FOR_ALL_ARRAYS(visit)                                                                \
    (visit(rig->bound.positions, rig->vertex_count, bound.positions) &&                      \
     visit(rig->bound.normals, rig->vertex_count, bound.normals) &&                          \
     visit(rig->bound.tangents, rig->vertex_count, bound.tangents) &&                        \
     visit(rig->influences, (size_t)rig->vertex_count * rig->influences_each, influences) && \
     visit(rig->displacements.at, rig->displacements.count, displacements) &&                \
     visit(rig->displacement_starts, (size_t)rig->vertex_count + 1, displacement_starts))

static bool borrow_rig(Context *cx, GpuScene *scene, const Geometry *geometry, RigArrays *arrays) {
    const Rig *rig = geometry->rig;
#define BORROW(data, count, member) scene_borrow(cx, scene, geometry, data, (count) * sizeof *(data), &arrays->member)
    arrays->influences_each = rig->influences_each;
    return FOR_ALL_ARRAYS(BORROW);
}

bool uploads_add_rig(Context *cx, Uploads *uploads, const Geometry *geometry) {
    const Rig *rig = geometry->rig;
#define ADD_UPLOAD(data, count, member) uploads_add(cx, uploads, (Upload){geometry, data, (count) * sizeof *(data)})
    return !rig || FOR_ALL_ARRAYS(ADD_UPLOAD);
}

// The arrays with the wider alignment come first.
static bool give_own_vertices(Context *cx, Device *device, const Geometry *geometry, Buffer *buffer,
                              GpuInstance *instance) {
    size_t count = geometry->vertex_count, tangents = geometry->tangents ? count : 0;
    size_t vectors = geometry->normals ? 2 * count : count;
    if (!buffer_create(cx, device,
                       count * sizeof(PreviousVertex) + tangents * sizeof(Float4) + vectors * sizeof(Float3), buffer))
        return false;
    instance->previous_vertices = buffer->address;
    Float4 *first_tangent = (Float4 *)(instance->previous_vertices + count);
    instance->tangents = tangents ? first_tangent : NULL;
    instance->positions = (Float3 *)(first_tangent + tangents);
    instance->normals = geometry->normals ? instance->positions + count : NULL;
    return true;
}

static bool add_job(Context *cx, GpuScene *scene, const Geometry *geometry, const SkinPose *skin_pose,
                    const GpuInstance *instance) {
    SkinningBatch *skinning = &scene->store->skinning;
    if (geometry->vertex_count > UINT32_MAX - skinning->vertices)
        return fail(cx, LX_ERROR_LIMIT, "a frame may pose %u vertices", UINT32_MAX);
    // The primitives of a mesh come in a row, and share its skin pose.
    if (!skinning->jobs.count || skinning->latest_stamp != skin_pose->stamp) {
        for (uint32_t i = 0; i < skin_pose->joint_count; i++)
            if (!array_push(cx, &skinning->joints, skin_pose->joints[i])) return false;
        for (uint32_t i = 0; i < skin_pose->weight_count; i++)
            if (!array_push(cx, &skinning->weights, skin_pose->weights[i])) return false;
        skinning->latest_stamp = skin_pose->stamp;
    }
    SkinJob job = {.deformed = {instance->positions, instance->normals, instance->tangents},
                   .previous = instance->previous_vertices,
                   .first = skinning->vertices,
                   .first_joint = (uint32_t)skinning->joints.count - skin_pose->joint_count,
                   .joint_count = skin_pose->joint_count,
                   .first_weight = (uint32_t)skinning->weights.count - skin_pose->weight_count,
                   .weight_count = skin_pose->weight_count};
    skinning->vertices += geometry->vertex_count;
    return borrow_rig(cx, scene, geometry, &job.rig) && array_push(cx, &skinning->jobs, job);
}

bool scene_skin_instance(Context *cx, GpuScene *scene, uint32_t index, const InstanceDesc *source,
                         GpuInstance *instance, AccelInstance *traced) {
    InstanceState *state = &scene->store->states.at[index];
    const Geometry *geometry = source->geometry;
    if (!state->vertices.device) {
        if (!give_own_vertices(cx, scene->device, geometry, &state->vertices, instance)) return false;
        state->stamp = 0;
    }
    traced->deformed = (DeformedVertices){instance->positions, instance->indices, source->skin_pose->stamp,
                                          rig_bounds(geometry->rig, source->skin_pose)};
    if (bounds_empty(traced->deformed.bounds)) traced->mask = 0;
    if (!traced->mask || state->stamp == source->skin_pose->stamp) return true;
    state->stamp = source->skin_pose->stamp;
    return add_job(cx, scene, geometry, source->skin_pose, instance);
}

static void forget_jobs(SkinningBatch *skinning) {
    skinning->jobs.count = skinning->joints.count = skinning->weights.count = skinning->vertices = 0;
}

bool scene_run_skinning(Context *cx, GpuScene *scene) {
    SkinningBatch *skinning = &scene->store->skinning;
    if (!skinning->jobs.count) return true;
    SkinVerticesArgs args = {.job_count = (uint32_t)skinning->jobs.count, .frame = scene->frame};
    bool ok = SEND_ARRAY(cx, scene, skinning->jobs, &skinning->job_buffer, &args.jobs) &&
              SEND_ARRAY(cx, scene, skinning->joints, &skinning->joint_buffer, &args.joints) &&
              SEND_ARRAY(cx, scene, skinning->weights, &skinning->weight_buffer, &args.weights) &&
              RUN_KERNEL(cx, scene->device, skin_vertices, &args, skinning->vertices);
    forget_jobs(skinning);
    return ok;
}

void scene_free_skinning(SceneStore *store) {
    SkinningBatch *skinning = &store->skinning;
    for (size_t i = 0; i < store->states.count; i++) buffer_free(&store->states.at[i].vertices);
    buffer_free(&skinning->job_buffer);
    buffer_free(&skinning->joint_buffer);
    buffer_free(&skinning->weight_buffer);
    mem_free(skinning->jobs.at);
    mem_free(skinning->joints.at);
    mem_free(skinning->weights.at);
    *skinning = (SkinningBatch){0};
}
