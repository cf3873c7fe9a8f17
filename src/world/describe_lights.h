// The lights of a scene description. The last two calls come after its environment and its bakes.
#pragma once

#include "scene/scene_desc.h"
#include "world/world.h"

bool entity_shines(Entity *entity);
LightInstance describe_light(World *world, Entity *entity); // It shines. This has no range of `listed` yet.

bool world_describe_lights(Context *cx, World *world, SceneDesc *desc);

// The lights' share of world_update_desc(). The first place is the sun's, even while there is none.
bool world_update_lights(Context *cx, World *world, SceneDesc *desc, SceneChanges *changes);
