// The scene's animations.
#pragma once

#include "run.h"

// As --clip and --clip-time ask, if either does.
bool pose_scene(Run *run, lx_entity root, lx_model_asset asset);
