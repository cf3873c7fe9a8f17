// The Deformer component: the joints and morph weights that bend an entity's mesh.
#pragma once

#include "asset/rig.h"
#include "world/world.h"

struct Deformer {
    lx_entity *joints; // As many as the skin pose has. One that has gone leaves its vertices where they were.
    Affine *joint_from_bound;
    SkinPose skin_pose; // Its stamp is 0 while the mesh has the shape that it came with.
    bool is_allowed;    // Skeletons are, in its world.
    void *lent;         // Owned, or null. The app reads the skeleton's matrices back into it.
    AssetUse *uses;     // Of each joint.
    AssetUse outdated;  // Its place in the world's list of those.
};

// Both copy their arrays. No joints is no skeleton. For a joint that has gone, the matrix is its last posed one.
bool world_set_skeleton(Context *cx, World *world, Entity *entity, const lx_entity *joints,
                        const Affine *joint_from_bound, uint32_t count);
// They take effect at world_mark_weights_edited(), which is also for a change in place.
bool world_set_weights(Context *cx, World *world, Entity *entity, const float *weights, uint32_t count);
void world_mark_weights_edited(World *world, Entity *entity);

void world_outdate_skin_poses(World *world, const Entity *moved); // Its own, and those of which it is a joint.
// Brings those up to date with their joints, and marks as dirty the entities whose skin pose has changed.
void world_update_skin_poses(World *world);

// After that, what bends the entity's rigged geometries, or null. A mesh with a lightmap stays as it was baked.
const SkinPose *entity_skin_pose(const World *world, const Entity *entity);
const SkinPose *entity_unbaked_pose(const World *world, const Entity *entity); // The same, were it to have none.
