// The device's scene that an app's frames are drawn from.
#pragma once

#include "gpu_scene/gpu_scene.h"

// It has drawn a frame.
const GpuScene *app_scene(const lx_app *app);
const struct Sync *app_sync(const lx_app *app);
