// Changing a world's baked lighting without a bake. A call that fails changes nothing.
#pragma once

#include "world/world.h"

#include <luxel/lightmap.h>

bool restore_lighting(Context *cx, World *world, const ModelAsset *container, lx_restore_report *report);
bool restore_lightmap(Context *cx, World *world, Entity *entity, const ModelAsset *container);
bool clear_lightmaps(Context *cx, World *world, const Entity *root);
