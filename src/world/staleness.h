// Whether baked light is still that of the world.
//
// A bake notes a hash of all that it saw of each static entity. It is stale while any of those differs or has gone, or
// while the sky or the sun is another. So it is fresh again once a lamp is switched back on. What has come since, or
// never was static, does not make it stale: that is unbaked, and frames trace the light near it.
#pragma once

#include "world/world.h"

struct SceneChanges;

// The world's own bake saw the static entities as they are now. A `partial` one leaves the hidden levels to theirs.
void world_note_bake(World *world, bool partial);

// For next_bake.c, as a stepped bake starts, sees an entity, and ends.
void world_begin_next_level(World *world);
void world_add_to_next_level(World *world, Entity *entity);
void world_light_next_level(World *world, const BakedLighting *lighting);
// Whether the light that a partial one keeps was stale at its start, or is so now.
bool world_was_stale(World *world, const BakedLighting *lighting);

// For a bake that a file brings: the world's lighting saw no entity, until they are added.
void world_begin_own_bake(World *world);
void world_add_to_bake(World *world, Entity *entity);    // Unless one has seen it.
void world_forget_levels(World *world, bool shown_only); // The bakes of models.
void world_mark_bake_stale(World *world);                // Until the next bake.

bool entity_is_in_bake(World *world, const Entity *entity);

// Looks again at what `changes` lists, and returns whether any bake that is shown is stale under `environment`.
bool world_update_staleness(World *world, const struct SceneChanges *changes, const Environment *environment);

// Whether the bakes saw just the static entities that there are now, as a file's reader takes for granted.
bool world_is_as_baked(World *world);
