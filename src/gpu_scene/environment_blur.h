// Blurring a sky.
#pragma once

#include "asset/image.h"

// A float image with the same light, spread by a lobe that widens with `blur`, from above 0 to 1.
Image *sky_blurred(Context *cx, const Image *sky, float blur);
