// Compares two worlds through the public calls alone.
#pragma once

#include <luxel/luxel.h>

// Each entity of `original` has a key, by which it is found in `copy`. That was loaded from a saved world, or else has
// a baked file as its one model, where a light, a camera or a disabled mesh may be on a child of its entity.
void assert_same_worlds(lx_app *original, lx_app *copy, bool from_baked_file, const char *label);
