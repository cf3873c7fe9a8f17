// From the flags to a world: the file and its light.
#pragma once

#include "run.h"

// Loads the scene, and gives it its scale, sky and sun.
bool load_scene(Run *run);

// The flags' options. For a .vox file, an automatic density becomes a whole number of texels to a voxel.
bool choose_bake_options(Run *run, lx_bake_options *options);

// Sets how radiance becomes an image.
bool choose_exposure(Run *run);

// The environment in use, or else the defaults.
bool get_environment(Run *run, lx_environment *environment);
bool set_environment(Run *run, const lx_environment *environment);
