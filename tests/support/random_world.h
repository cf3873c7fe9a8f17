// Worlds with a random mix of all that the public calls can set.
#pragma once

#include "support/gltf_builder.h"

// A skinned and morphed triangle "thing" with the material "skin", the bones "hip" and "knee", and the clips "walk",
// "turn" and "smile". Returns the file's path.
const char *write_animated_model(GltfBuilder *gltf);

// Each entity gets a key. `model_path` is that file. `for_baked_file` leaves out what such a file stores in another
// form: the flags of a model, and a light's colour above 1.
void build_random_world(lx_app *app, const char *model_path, uint32_t seed, bool for_baked_file);
