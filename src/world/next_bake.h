// A stepped bake's light in a world. Each entity has room for it beside the light that is shown. It is filled in there
// a slice at a time, the two change places at once, and the former is then swept out a slice at a time.
#pragma once

#include "world/world.h"

enum { BAKED_ENTITIES_PER_STEP = 2048 }; // To bind or to sweep. So many take about half a millisecond.

// The bake sees the entities as they are when they are added. It has all of them before its result comes.
void world_begin_next_bake(World *world, bool partial);
void world_add_to_next_bake(World *world, Entity *entity);

// Takes over the contents of `result`, unless it fails.
bool world_receive_next_bake(Context *cx, World *world, BakeResult *result);
// Gives up to `most` more entities their light, and returns whether all have it.
bool world_bind_next_bake(World *world, size_t most);
const BakedLighting *world_next_lighting(const World *world);

// While it is previewed, world_update_desc() describes the world as it will be. Nothing else may be done to it.
void world_preview_next_bake(World *world, bool previewed);

// As world_apply_bake(), but what has changed since the start makes it stale. Unless the reader of the world's changes
// `has_previewed` all of it, all entities are listed among those.
void world_show_next_bake(World *world, bool has_previewed);
void world_drop_next_bake(World *world);

// After either of those, frees what up to `most` more entities have of the bake that is not shown.
void world_sweep_bakes(World *world, size_t most);
