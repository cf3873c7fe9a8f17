// A world's weather.
#pragma once

#include "scene/scene_desc.h"
#include "world/world.h"

const Weather *world_weather(const World *world);
void world_set_weather(World *world, const lx_weather_desc *asked); // Null removes it.
void world_restore_weather(World *world, const Weather *weather);

// Infinite seconds are those before a picture that stands alone: they finish a change that has yet to begin.
void world_advance_weather(World *world, double seconds);

// Whether clouds or fog have changed the daylight that a bake holds, and it has no light groups to follow them with.
bool world_weather_outdates_bake(World *world);

// The weather's share of world_update_desc().
void world_update_weather(World *world, SceneDesc *desc, SceneChanges *changes);
