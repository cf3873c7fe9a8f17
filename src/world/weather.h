// A world's weather.
#pragma once

#include "sky/weather.h"
#include "world/world.h"

struct SceneChanges;
struct SceneDesc;

const Weather *world_weather(const World *world);
void world_set_weather(World *world, const lx_weather_desc *asked); // Null removes it.
void world_restore_weather(World *world, const Weather *weather);

void world_advance_weather(World *world, double seconds);
// For a frame of a world in which no time has ever passed: finishes a change that has yet to begin.
void world_settle_weather(World *world);

// Whether clouds or fog have changed the daylight that a bake holds, and it has no light groups to follow them with.
bool world_weather_outdates_bake(World *world);
bool world_weather_may_outdate_bake(World *world); // Whether they would, in a world that has weather.

// The weather's share of world_update_desc().
void world_update_weather(World *world, struct SceneDesc *desc, struct SceneChanges *changes);
