// The distribution by which a sky's image is sampled, for those who make it ahead of time.
#pragma once

#include "gpu_scene/store.h"

typedef ARRAY(float) SkyDistribution; // An even sky's is empty.

bool sky_distribution(Context *cx, const Image *image, SkyDistribution *cdf); // Of floats. Any thread may call it.
// Takes over the buffer that holds it, which is no buffer for an empty one.
bool scene_keep_distribution(Context *cx, GpuScene *scene, const Image *image, Buffer *buffer);
