// A bake's scene is built before its pages have texels.
#pragma once

#include "gpu_scene/gpu_scene.h"

// Gives it the pages and probes that `lighting` has by now, and builds nothing anew.
bool gpu_scene_show_finished_light(Context *cx, GpuScene *scene, BakedLighting *lighting);
