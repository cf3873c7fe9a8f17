// A bake's scene is built before its pages have texels.
#pragma once

#include "gpu_scene/gpu_scene.h"

// Gives it the texels that `lighting` has by now, from its next update, and builds nothing anew.
bool gpu_scene_take_finished_pages(Context *cx, GpuScene *scene, const BakedLighting *lighting);
