// Light in the formats that GPUs read compressed, at a byte a texel.
#pragma once

#include "formats/ktx2.h"

// The image is of half floats that are finite and not negative, and its sides are multiples of BLOCK_SIDE. Alpha is
// left out. `blocks` gets them by rows. Both work on several threads, and give the same bytes for any number.
bool bc6h_encode(Context *cx, const Ktx2Image *image, uint8_t *blocks);
bool astc_encode(Context *cx, const Ktx2Image *image, uint8_t *blocks);
