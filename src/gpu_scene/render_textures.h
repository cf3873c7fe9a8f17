// Images that frames are drawn into. Only the device has their pixels: those on the host stay as they were made.
#pragma once

#include "gpu_scene/gpu_scene.h"

// Copies RGBA bytes over the image, in place, and remakes its mip levels. They may be on the CPU device, whatever the
// scene's is.
bool gpu_scene_draw_into(Context *cx, GpuScene *scene, const Image *image, const Buffer *pixels);

const Buffer *gpu_scene_drawn_pixels(const GpuScene *scene, const Image *image); // Null if the scene has not met it.
bool gpu_scene_shows_image(const GpuScene *scene, const Image *image);           // Whether a material may.
