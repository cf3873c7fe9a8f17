// From the flags to a world: the file, its light, and the view of it.
#pragma once

#include "run.h"

// Loads the scene, and gives it its scale, sky and sun.
bool load_scene(Run *run);

// Sets the camera, and how radiance becomes a picture.
bool aim_camera(Run *run);
bool choose_exposure(Run *run);
