// From a world to a scene description, with all that entities inherit resolved.
#pragma once

#include "scene/scene_desc.h"
#include "world/world.h"

// What is drawn, in order of creation and with no skin poses. `desc` starts empty, and outlives any change to the
// world.
bool world_describe(Context *cx, World *world, SceneDesc *desc);

// The same with what a rebake needs: hidden meshes that have lightmaps, identities, and the selection of
// `options->only`.
bool world_describe_for_bake(Context *cx, World *world, const lx_bake_options *options, SceneDesc *desc);

// Brings a description up to date, at a cost that depends on `changes` alone: a copy of world_changes(), which becomes
// the description's. Every mesh is there, hidden or not, and every volume that is drawn, at the index of its entity's
// id. The first call, and any after a failure, must have `changes->all`.
bool world_update_desc(Context *cx, World *world, SceneDesc *desc, SceneChanges *changes);

// False for an entity that shows none. `instance` does not hold its voxels.
bool entity_volume(Entity *entity, VolumeInstance *instance);
