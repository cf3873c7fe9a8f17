// An image of linear radiance, as post-processing reads and writes it.
#ifndef SHADERS_POST_HDR_IMAGE_H
#define SHADERS_POST_HDR_IMAGE_H

#include "shaders/layout/math.h"

STRUCT(HdrImage) {
    Float4s pixels;
    uint width, height;
};

// Clamps to the edge.
FN vec4 hdr_texel(HdrImage image, int x, int y) {
    uint column = to_uint(clampi(x, 0, to_int(image.width) - 1)), row = to_uint(clampi(y, 0, to_int(image.height) - 1));
    return unpack4(AT(image.pixels, row * image.width + column));
}

// Bilinear. `at` is in pixels from the corner, and is not negative.
FN vec4 hdr_bilinear(HdrImage image, vec2 at) {
    int x = to_int(at[0] + 0.5f), y = to_int(at[1] + 0.5f);
    float s = at[0] + 0.5f - to_float(x), t = at[1] + 0.5f - to_float(y);
    return (hdr_texel(image, x - 1, y - 1) * (1.0f - s) + hdr_texel(image, x, y - 1) * s) * (1.0f - t) +
           (hdr_texel(image, x - 1, y) * (1.0f - s) + hdr_texel(image, x, y) * s) * t;
}

#endif
