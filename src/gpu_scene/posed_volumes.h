// What a VolumeStore keeps of the volumes that are posed.
#pragma once

#include "asset/voxel_pose.h"
#include "base/map.h"
#include "device/device.h"
#include "shaders/update/pose_voxel_parts.h"

typedef ARRAY(BoxNode) VolumeNodes; // As in shaders/layout/volume_tree.h.

// The parts and the rig that go with an atlas, on the device. All zeros until they are sent.
typedef struct GpuRig {
    Buffer buffer;
    GpuVoxelPart *parts; // These two are device addresses.
    ClipPose clips;
    uint32_t serial; // From 1.
    uint32_t part_count, bone_count;
    VolumeNodes tree; // Over the parts. Only its links count.
} GpuRig;

// A run of instances and BoneMotions, one of each for a bone. An entity keeps its run from frame to frame. A
// volume that is not posed has a run of no bones, with one instance that the host writes.
typedef struct BoneRun {
    lx_entity entity; // Null while it is vacant.
    uint32_t count, first_instance, first_motion;
    uint32_t used_in;     // The latest update that had its entity.
    uint32_t next_vacant; // Of the same length: its index plus 1, or 0.
} BoneRun;

// All zeros is an empty one.
typedef struct PosedVolumes {
    ARRAY(BoneRun) runs;
    Map run_by_entity;
    Indices run_by_job;                      // As of the latest update that had so many, which spares most a search.
    uint32_t first_vacant[LX_MAX_BONES + 1]; // By length, as `next_vacant`.
    uint32_t motion_count, part_count;

    ARRAY(PoseJob) jobs;
    ARRAY(ClipSample) samples;
    ARRAY(Transform) joints;
    Buffer job_buffer, sample_buffer, joint_buffer, motion_buffer;
    PoseVoxelPartsArgs args;
    bool is_due; // The kernel has not run since the jobs were sent.
} PosedVolumes;

void gpu_rig_free(GpuRig *rig);
void posed_volumes_begin(PosedVolumes *posed); // Forgets the jobs.
void posed_volumes_free(PosedVolumes *posed);  // Leaves it empty.
