// What lets a geometry bend: its vertices as they were bound, their joints, and its morph targets.
#pragma once

#include "asset/mesh.h"
#include "base/array.h"
#include "shaders/layout/rig.h"

// A pose in which to show a rig. Joints that it lacks move nothing, and targets that it lacks have no weight.
typedef struct SkinPose {
    Transform *joints;
    float *weights;
    uint32_t joint_count, weight_count;
    uint64_t stamp; // Poses with the same stamp are equal.
} SkinPose;

// A volume's pose: one of the two, or neither for its grid at rest. Neither is owned. See voxel_pose.h.
typedef struct VoxelPose {
    const struct Animator *animator; // It plays clips that the grid has.
    const SkinPose *skin_pose;
    float voxel_size; // The skin pose is in metres.
} VoxelPose;

static inline bool is_posed(const VoxelPose *pose) { return pose->animator || pose->skin_pose; }

typedef struct Rig {
    RefCounted ref;
    uint32_t vertex_count;
    uint32_t joint_count; // One past the highest that moves a vertex.
    Vertices bound;
    uint32_t influences_each;
    Influence *influences;
    ARRAY(Displacement) displacements;
    uint32_t *displacement_starts;
    Indices displaced; // Until it is finished, each displacement's vertex.

    ARRAY(Bounds) target_bounds; // Round each target's displacements, and zero.
    Bounds *joint_bounds;        // Round the bound vertices that each joint moves, and last those that none does.
} Rig;

// Binds the geometry's vertices as they are now. The caller fills `influences`, adds targets, and finishes it.
Rig *rig_create(Context *cx, const Geometry *geometry, uint32_t influences_each);
// Each array is null, or has an offset for every vertex.
bool rig_add_target(Context *cx, Rig *rig, const Float3 *positions, const Float3 *normals, const Float3 *tangents);
// Scales each vertex's weights, of which none is negative, to add up to 1.
bool rig_finish(Context *cx, Rig *rig);

// Poses it on the host. `deformed` has no array that the rig lacks.
void rig_pose(const Rig *rig, const SkinPose *skin_pose, Vertices deformed);

// A box round the posed vertices, found without posing them. Empty if one may lie too far off to be traced.
Bounds rig_bounds(const Rig *rig, const SkinPose *skin_pose);

Transform transform_from(const Affine *affine);
Affine affine_from_transform(const Transform *transform);

uint32_t mesh_target_count(const Mesh *mesh);

#define MAX_JOINTS (1u << 16)
#define DESPAWNED_JOINT (UINT32_MAX - 1)

// The joints of a model's skinned node.
typedef struct Skin {
    RefCounted ref;
    uint32_t joint_count;
    uint32_t *nodes; // Of the model. NO_INDEX stands for the model's root, and DESPAWNED_JOINT for none.
    Affine *joint_from_bound;
} Skin;

Skin *skin_create(Context *cx, uint32_t joint_count);
