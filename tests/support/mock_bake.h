// A bake that traces nothing, for tests and fuzzers of what comes after one.
#pragma once

#include "world/world.h"

// Lays the world out as a bake does, in at most `options->max_texels`, and fills pages and probes with noise that
// depends on the seed. Double-sided surfaces get both sides.
bool mock_bake_world(Context *cx, World *world, const lx_bake_options *options);
