#pragma once

#include "scene/scene_desc.h"
#include "world/world.h"

// Adds the reflection probe that the entity asks a bake for, if it does.
bool describe_reflection_probe(Context *cx, Entity *entity, SceneDesc *desc);
