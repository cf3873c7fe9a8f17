// Which meshes of thick glass bound a solid.
#pragma once

#include "scene/scene_desc.h"

// Whether the primitives of `mesh` that have a thick material are closed, or nearly so, and face outward.
bool bounds_a_solid(const Mesh *mesh, Material *const *materials);
