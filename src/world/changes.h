// What has changed in a world since its one reader, the sync, last looked. Recording a change never allocates.
#pragma once

#include "scene/scene_desc.h"
#include "world/world.h"

// `meshes` and `volumes` list entities by the indices of their ids. One may have neither, or have gone, or its index be
// another's by now. Cameras are not followed, since a frame reads them afresh.
const SceneChanges *world_changes(const World *world);
bool world_has_changed(const World *world);
bool world_scene_has_changed(const World *world); // The same but for edited images, which may be the overlay's.
void world_clear_changes(World *world);

Entity *world_entity_at(const World *world, uint32_t index); // Null where there is none now.
size_t world_index_limit(const World *world);                // All indices are below it.

// For a description that starts empty: lists as changed, one at a time and oldest first, the entities that there are
// now.
void world_begin_relisting(World *world);
Entity *world_next_to_relist(const World *world); // Null once all have been listed.
void world_relist_next(World *world);
