// The volumes of describe.h's descriptions.
#pragma once

#include "scene/scene_desc.h"
#include "world/world.h"

bool describe_volumes(Context *cx, World *world, SceneDesc *desc); // Those that are drawn, oldest first.
// Each is at the index of its entity's id, and one that is not drawn is vacant.
bool describe_changed_volumes(Context *cx, World *world, const SceneChanges *changes, SceneDesc *desc);
