#pragma once

#include "scene/scene_desc.h"
#include "world/world.h"

// Lists the entities that ask for a reflection probe, for a bake.
bool describe_reflection_probes(Context *cx, World *world, SceneDesc *desc);
