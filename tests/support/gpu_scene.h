// The device's scene that an app's frames are drawn from.
#pragma once

#include "gpu_scene/gpu_scene.h"

const GpuScene *app_scene(const lx_app *app); // It has drawn a frame.
