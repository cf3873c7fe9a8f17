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
        !SEND_ARRAY(cx, scene, batch->jobs, &batch->job_buffer, &args.jobs) ||
        !SEND_ARRAY(cx, scene, batch->samples, &batch->sample_buffer, &args.samples) ||
        !SEND_ARRAY(cx, scene, batch->joints, &batch->joint_buffer, &args.joints))
        return false;
    args.motions = batch->motion_buffer.address;
    batch->jobs.count = batch->samples.count = batch->joints.count = 0;
    return !parts || RUN_BRIEF_KERNEL(cx, scene->device, pose_voxel_parts, &args, parts);
}

void pose_batch_free(PoseBatch *batch) {
    array_free(&batch->jobs);
    array_free(&batch->samples);
    array_free(&batch->joints);
    Buffer *buffers[] = {&batch->job_buffer, &batch->sample_buffer, &batch->joint_buffer, &batch->motion_buffer};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
}
