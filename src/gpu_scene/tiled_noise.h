// The table of shaders/sampling/tiled_noise.h.
#pragma once

#include "base/context.h"
#include "shaders/sampling/tiled_noise.h"

Float4 *tiled_noise_create(Context *cx); // NOISE_SIDE squared texels, which the caller owns.
