// Posed volumes. The host sends one job for each that has changed, and the kernel pose_voxel_parts samples its clips
// and places its parts. What that has written stays on the device, so a volume that keeps still costs nothing.
#pragma once

#include "asset/voxel_pose.h"
#include "gpu_scene/grid_cache.h"

// The work that has gathered since the last commit. All zeros is an empty one.
typedef struct PoseBatch {
    ARRAY(PoseJob) jobs;
    ARRAY(ClipSample) samples;
    ARRAY(Transform) joints;
    Buffer buffer, motion_buffer;
} PoseBatch;

// Returns a job that has its rig and its pose, for the caller to complete; or null. With no parts, it does nothing.
PoseJob *pose_batch_add(Context *cx, PoseBatch *batch, const VolumeInstance *source, const GpuRig *rig);
bool scene_run_pose_batch(Context *cx, GpuScene *scene); // After the tables that it writes into have been sent.
void pose_batch_free(PoseBatch *batch);                  // Leaves it empty.
