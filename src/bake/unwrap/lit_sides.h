// Finds the sides of shells that light may reach.
#pragma once

#include "bake/unwrap/shell_scene.h"

// Sets their `lit` flags. A ray that goes `ray_max` metres has reached the sky, unless that is 0.
bool mark_lit_sides(Context *cx, ShellScene *scene, float ray_max);
