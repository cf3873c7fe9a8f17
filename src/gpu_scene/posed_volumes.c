// Posed volumes. The host sends one job for each, and the kernel pose_voxel_parts samples its clips and places its
// parts.
#include "gpu_scene/store.h"

// ---- Rigs ----

void gpu_rig_free(GpuRig *rig) {
    buffer_free(&rig->buffer);
    array_free(&rig->tree);
}

static bool build_part_tree(Context *cx, const VoxelParts *parts, GpuRig *rig, GpuVoxelPart *listed) {
    BoxNode boxes[LX_MAX_BONES];
    for (uint32_t i = 0; i < rig->part_count; i++) {
        Bounds box = cell_box_bounds(parts->list.at[i].cells);
        boxes[i] = (BoxNode){pack3(box.min), VOLUME_LEAF | i, pack3(box.max), 0};
    }
    if (!volume_nodes_build(cx, boxes, rig->part_count, &rig->tree)) return false;
    for (uint32_t i = 0; i < rig->tree.count; i++)
        if (has(rig->tree.at[i].after, VOLUME_LEAF)) listed[rig->tree.at[i].after & ~VOLUME_LEAF].leaf = i;
    return true;
}

// One buffer has the pivots, the parts and the keys, in order of alignment.
bool scene_send_rig(Context *cx, GpuScene *scene, const VoxelParts *parts, GpuVoxels *atlas) {
    GpuRig *rig = &atlas->rig;
    const VoxelRig *source = parts->atlas->rig ? parts->atlas->rig : &(VoxelRig){0};
    rig->serial = ++scene->store->volumes.rigs_sent;
    rig->part_count = (uint32_t)parts->list.count;
    rig->bone_count = maxu((uint32_t)source->bones.count, 1);
    GpuVoxelPart listed[LX_MAX_BONES];
    for (uint32_t i = 0; i < rig->part_count; i++) {
        const VoxelPart *part = &parts->list.at[i];
        ivec3 low = part->cells.low;
        listed[i] = (GpuVoxelPart){voxel_part_tree(parts, part), {low[0], low[1], low[2]}, .bone = part->bone};
        listed[i].tree.nodes = atlas->nodes.buffer.address;
        listed[i].tree.bricks = atlas->bricks.buffer.address;
    }
    size_t parts_at = source->pivots.count * sizeof(Pivot), keys_at = parts_at + rig->part_count * sizeof *listed;
    OWNED Bytes bytes = {0};
    if (!build_part_tree(cx, parts, rig, listed) || !bytes_append(cx, &bytes, source->pivots.at, parts_at) ||
        !bytes_append(cx, &bytes, listed, keys_at - parts_at) ||
        !bytes_append(cx, &bytes, source->keys.at, source->keys.count * sizeof(BoneKey)) ||
        !buffer_upload(cx, scene->device, bytes.at, bytes.count, &rig->buffer))
        return false;
    char *address = rig->buffer.address;
    rig->parts = (GpuVoxelPart *)(address + parts_at);
    rig->clips = (ClipPose){.pivots = (Pivot *)address, .keys = (BoneKey *)(address + keys_at)};
    return true;
}

// ---- Runs ----

static uint64_t key_of(lx_entity entity, uint32_t count) { return (uint64_t)count << 32 | entity.index; }

static BoneRun *take_run(Context *cx, GpuScene *scene, lx_entity entity, uint32_t count) {
    PosedVolumes *posed = &scene->store->volumes.posed;
    uint32_t index = map_get(&posed->run_by_entity, key_of(entity, count));
    if (index != MAP_ABSENT) return &posed->runs.at[index];
    if (!posed->first_vacant[count]) {
        BoneRun run = {.count = count, .first_instance = scene->instance_count, .first_motion = posed->motion_count};
        if (!scene_add_instances(cx, scene, maxu(count, 1)) || !array_push(cx, &posed->runs, run)) return NULL;
        posed->motion_count += count;
        posed->first_vacant[count] = (uint32_t)posed->runs.count;
    }
    index = posed->first_vacant[count] - 1;
    posed->first_vacant[count] = posed->runs.at[index].next_vacant;
    return map_put(cx, &posed->run_by_entity, key_of(entity, count), index) ? &posed->runs.at[index] : NULL;
}

bool scene_keep_volume_instance(Context *cx, GpuScene *scene, lx_entity entity, uint32_t *instance) {
    *instance = scene->instance_count;
    if (scene->store->options.for_bake) return scene_add_instances(cx, scene, 1); // An entity may have several there.
    BoneRun *run = take_run(cx, scene, entity, 0);
    if (!run) return false;
    run->entity = entity;
    run->used_in = scene->store->volumes.updates;
    *instance = run->first_instance;
    return true;
}

static void vacate_unused_runs(PosedVolumes *posed, uint32_t update) {
    for (uint32_t i = 0; i < posed->runs.count; i++) {
        BoneRun *run = &posed->runs.at[i];
        if (run->used_in == update || LX_IS_NULL(run->entity)) continue;
        map_remove(&posed->run_by_entity, key_of(run->entity, run->count));
        run->entity = (lx_entity){0};
        run->next_vacant = posed->first_vacant[run->count];
        posed->first_vacant[run->count] = i + 1;
    }
}

// ---- Jobs ----

void posed_volumes_begin(PosedVolumes *posed) {
    posed->jobs.count = posed->samples.count = posed->joints.count = posed->part_count = 0;
}

static bool add_pose(Context *cx, PosedVolumes *posed, const VolumeInstance *source, const GpuRig *rig, PoseJob *job) {
    const VoxelPose *pose = &source->pose;
    job->clips = rig->clips;
    if (pose->skin_pose) {
        job->first_joint = (uint32_t)posed->joints.count;
        job->joint_count = minu(pose->skin_pose->joint_count, rig->bone_count);
        for (uint32_t i = 0; i < job->joint_count; i++)
            if (!array_push(cx, &posed->joints, joint_in_cells(pose, i))) return false;
        return true;
    }
    job->clips.first_sample = (uint32_t)posed->samples.count;
    job->clips.sample_count = pose->animator->count;
    if (!array_reserve(cx, &posed->samples, posed->samples.count + MAX_PLAYBACKS)) return false;
    sample_voxel_clips(source->voxels->rig, pose->animator, &posed->samples.at[posed->samples.count]);
    posed->samples.count += pose->animator->count;
    return true;
}

bool scene_add_pose_job(Context *cx, GpuScene *scene, const VolumeInstance *source, const GpuRig *rig, PoseJob *job) {
    VolumeStore *store = &scene->store->volumes;
    PosedVolumes *posed = &store->posed;
    size_t number = posed->jobs.count;
    BoneRun *run = number < posed->run_by_job.count ? &posed->runs.at[posed->run_by_job.at[number]] : NULL;
    if (!run || !LX_IS_SAME(run->entity, source->entity) || run->count != rig->bone_count)
        run = take_run(cx, scene, source->entity, rig->bone_count);
    if (!run || (number == posed->run_by_job.count && !array_push(cx, &posed->run_by_job, 0)) ||
        !add_pose(cx, posed, source, rig, job))
        return false;
    posed->run_by_job.at[number] = (uint32_t)(run - posed->runs.at);
    job->parts = rig->parts;
    job->first = posed->part_count;
    job->first_instance = run->first_instance;
    job->first_motion = run->first_motion;
    job->is_new = !LX_IS_SAME(run->entity, source->entity);
    run->entity = source->entity;
    run->used_in = store->updates;
    posed->part_count += rig->part_count;
    return array_push(cx, &posed->jobs, *job);
}

bool scene_send_pose_jobs(Context *cx, GpuScene *scene) {
    VolumeStore *store = &scene->store->volumes;
    PosedVolumes *posed = &store->posed;
    vacate_unused_runs(posed, store->updates);
    posed->is_due = true;
    if (!posed->jobs.count) return true;
    return buffer_reserve(cx, scene->device, posed->motion_count * sizeof(BoneMotion), posed->motion_buffer.size,
                          &posed->motion_buffer) &&
           SEND_ARRAY(cx, scene, posed->jobs, &posed->job_buffer, &posed->args.jobs) &&
           SEND_ARRAY(cx, scene, posed->samples, &posed->sample_buffer, &posed->args.samples) &&
           SEND_ARRAY(cx, scene, posed->joints, &posed->joint_buffer, &posed->args.joints);
}

bool scene_pose_volumes(Context *cx, GpuScene *scene, bool instances_were_sent) {
    VolumeStore *store = &scene->store->volumes;
    PosedVolumes *posed = &store->posed;
    if (!posed->jobs.count || !(posed->is_due || instances_were_sent)) return true;
    posed->is_due = false;
    PoseVoxelPartsArgs *args = &posed->args;
    args->motions = posed->motion_buffer.address;
    args->instances = scene->root.instances;
    args->volumes = scene->root.volumes;
    args->nodes = scene->root.volume_tree;
    args->job_count = (uint32_t)posed->jobs.count;
    args->first_volume = (uint32_t)store->volumes.count;
    args->frame = scene->frame;
    return RUN_BRIEF_KERNEL(cx, scene->device, pose_voxel_parts, args, posed->part_count) &&
           volume_tree_refit(cx, scene);
}

void posed_volumes_free(PosedVolumes *posed) {
    array_free(&posed->runs);
    map_free(&posed->run_by_entity);
    array_free(&posed->run_by_job);
    array_free(&posed->jobs);
    array_free(&posed->samples);
    array_free(&posed->joints);
    Buffer *buffers[] = {&posed->job_buffer, &posed->sample_buffer, &posed->joint_buffer, &posed->motion_buffer};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
    *posed = (PosedVolumes){0};
}
