// From the flags to a world: the file, its light, and the view of it.
#pragma once

#include "run.h"

// Loads the scene, and gives it its scale, sky and sun.
bool load_scene(Run *run);

// The flags' options. For a .vox file, an automatic density becomes a whole number of texels to a voxel.
bool choose_bake_options(Run *run, lx_bake_options *options);

// Sets the camera, and how radiance becomes a picture.
bool aim_camera(Run *run);
bool choose_exposure(Run *run);
