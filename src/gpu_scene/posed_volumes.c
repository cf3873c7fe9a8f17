#include "gpu_scene/store.h"

static bool add_pose(Context *cx, PoseBatch *batch, const VolumeInstance *source, const GpuRig *rig, PoseJob *job) {
    const VoxelPose *pose = &source->pose;
    if (pose->skin_pose) {
        job->first_joint = (uint32_t)batch->joints.count;
        job->joint_count = minu(pose->skin_pose->joint_count, rig->bone_count);
        for (uint32_t i = 0; i < job->joint_count; i++)
            if (!array_push(cx, &batch->joints, joint_in_cells(pose, i))) return false;
        return true;
    }
    job->clips.first_sample = (uint32_t)batch->samples.count;
    job->clips.sample_count = pose->animator->count;
    if (!array_reserve(cx, &batch->samples, batch->samples.count + MAX_PLAYBACKS)) return false;
    sample_voxel_clips(source->voxels->rig, pose->animator, &batch->samples.at[batch->samples.count]);
    batch->samples.count += pose->animator->count;
    return true;
}

PoseJob *pose_batch_add(Context *cx, PoseBatch *batch, const VolumeInstance *source, const GpuRig *rig) {
    if (batch->jobs.count == batch->jobs.capacity && !array_reserve(cx, &batch->jobs, batch->jobs.count + 1))
        return NULL;
    PoseJob *job = &batch->jobs.at[batch->jobs.count++];
    job->parts = rig->parts;
    job->part_count = rig->part_count;
    job->clips = rig->clips;
    job->first_joint = job->joint_count = job->padding = 0;
    return add_pose(cx, batch, source, rig, job) ? job : NULL;
}

// A transfer costs the host more than a copy does, so the joints and the samples go in the room after the jobs.
static bool send_batch(Context *cx, GpuScene *scene, PoseBatch *batch, PoseVoxelPartsArgs *args) {
    size_t joints_at = (batch->jobs.count * sizeof(PoseJob) + 15) & ~(size_t)15,
           samples_at = joints_at + batch->joints.count * sizeof(Transform);
    size_t size = samples_at + batch->samples.count * sizeof(ClipSample);
    if (!array_reserve(cx, &batch->jobs, size / sizeof(PoseJob) + 1)) return false;
    char *bytes = (char *)batch->jobs.at;
    if (batch->joints.count) memcpy(bytes + joints_at, batch->joints.at, samples_at - joints_at);
    if (batch->samples.count) memcpy(bytes + samples_at, batch->samples.at, size - samples_at);
    if (!scene_send(cx, scene, bytes, size, &batch->buffer, &args->jobs)) return false;
    args->joints = (Transform *)((char *)batch->buffer.address + joints_at);
    args->samples = (ClipSample *)((char *)batch->buffer.address + samples_at);
    return true;
}

bool scene_run_pose_batch(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    PoseBatch *batch = &store->poses;
    if (!batch->jobs.count) return true;
    uint32_t parts = 0;
    for (PoseJob *job = batch->jobs.at; job < batch->jobs.at + batch->jobs.count; parts += job++->part_count)
        job->first = parts;
    PoseVoxelPartsArgs args = {.instances = scene->root.instances,
                               .volumes = scene->root.volumes,
                               .nodes = store->tree.table.buffer.address,
                               .job_count = (uint32_t)batch->jobs.count,
                               .frame = scene->frame};
    if (!buffer_reserve(cx, scene->device, store->rows.count * sizeof(BoneMotion), batch->motion_buffer.size,
                        &batch->motion_buffer) ||
        !send_batch(cx, scene, batch, &args))
        return false;
    args.motions = batch->motion_buffer.address;
    batch->jobs.count = batch->samples.count = batch->joints.count = 0;
    return !parts || RUN_BRIEF_KERNEL(cx, scene->device, pose_voxel_parts, &args, parts);
}

void pose_batch_free(PoseBatch *batch) {
    array_free(&batch->jobs);
    array_free(&batch->samples);
    array_free(&batch->joints);
    buffer_free(&batch->buffer);
    buffer_free(&batch->motion_buffer);
}
