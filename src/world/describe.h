// From a world to a scene description, with all that entities inherit resolved.
#pragma once

#include "scene/scene_desc.h"
#include "world/world.h"

// What is drawn, in order of creation and with no skin poses. `desc` starts empty, and outlives any change to the
// world.
bool world_describe(Context *cx, World *world, SceneDesc *desc);

// What a bake needs, as snapshot.h has it.
bool world_describe_for_bake(Context *cx, World *world, const lx_bake_options *options, SceneDesc *desc);

// Brings a description up to date, at a cost that depends on `changes` alone: a copy of world_changes(), which becomes
// the description's. Every mesh is there, hidden or not, and every volume that is drawn, at the index of its entity's
// id. The first call, and any after a failure, must have `changes->all`.
bool world_update_desc(Context *cx, World *world, SceneDesc *desc, SceneChanges *changes);

// ---- Parts of one ----

bool entity_is_in_scene(Entity *entity); // It is drawn, or would be but for a finer level of detail.
// It has a renderer. This overwrites `instance`, and allocates only if the mesh is another than that had.
bool describe_mesh(Context *cx, World *world, Entity *entity, MeshInstance *instance);
bool describe_environment(World *world, SceneDesc *desc); // Returns whether it has changed.

// False for an entity that shows none. `instance` does not hold its voxels.
bool entity_volume(Entity *entity, VolumeInstance *instance);
