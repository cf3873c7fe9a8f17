// The light groups of a world's bakes, and the weights that a program gives them.
#pragma once

#include "asset/light_groups.h"
#include "world/world.h"

// Appends the groups of all the world's bakes, each once, with their weights.
bool world_list_light_groups(Context *cx, World *world, LightGroups *groups);

bool world_has_light_group(const World *world, const char *name);
bool world_set_group_weight(Context *cx, World *world, const LightGroup *group);
