// The bones and clips of a grid of voxels. Once a grid has a rig it is never edited, so copies of the grid share it.
#pragma once

#include "asset/clip.h"
#include "asset/voxels.h"
#include "shaders/layout/voxel_rig.h"

#include <luxel/voxel_rigs.h>

#define FARTHEST_BONE 1e6 // In cells.

typedef struct VoxelClip {
    char name[32];
    float seconds;
    bool is_stepped;
    uint32_t first_key, key_count, first_event, event_count;
} VoxelClip;

struct VoxelRig {
    RefCounted ref;
    ARRAY(lx_bone) bones;
    ARRAY(Pivot) pivots; // What posing needs of those.
    ARRAY(VoxelClip) clips;
    ARRAY(BoneKey) keys;
    ClipEvents events;
    float longest_offsets[LX_MAX_BONES]; // Among each bone's keys.
};

// It has the clips of `former`, which may be null. Refuses parents that are not there or close a cycle.
VoxelRig *voxel_rig_create(Context *cx, const lx_bone *bones, uint32_t count, const VoxelRig *former);
// For a rig that no grid has yet. The clip's numbers are finite. Refuses two keys of one bone at one time.
bool voxel_rig_add_clip(Context *cx, VoxelRig *rig, const lx_voxel_clip *clip);

static inline uint32_t voxel_bone_count(const Voxels *voxels) {
    return voxels->rig ? (uint32_t)voxels->rig->bones.count : 0;
}
static inline size_t voxel_clip_count(const Voxels *voxels) {
    return voxel_bone_count(voxels) ? voxels->rig->clips.count : 0;
}

static inline const lx_clip_event *voxel_clip_events(const VoxelRig *rig, const VoxelClip *clip) {
    return clip->event_count ? &rig->events.at[clip->first_event] : NULL;
}

void voxels_set_rig(Voxels *voxels, const VoxelRig *rig);
bool voxels_fill_bone(Context *cx, Voxels *voxels, CellBox box, uint8_t bone); // Or LX_NEAREST_BONE.
uint32_t voxels_bone_at(const Voxels *voxels, ivec3 cell);

bool bone_is_within(const VoxelRig *rig, uint32_t bone, uint32_t ancestor);

static inline vec3 bone_point(lx_vec3 point) { return vec3(point.x, point.y, point.z); }
