// Fractal noise that repeats at every whole number, and whose values are spread evenly from 0 to 1. So a share `x` of
// it lies under `x`.
#ifndef SHADERS_SAMPLING_TILED_NOISE_H
#define SHADERS_SAMPLING_TILED_NOISE_H

#include "shaders/layout/math.h"

#define NOISE_SIDE 256u

FN vec2 fraction2(vec2 v) { return v - vec2(floorf(v[0]), floorf(v[1])); }

// A texel holds the values at its four corners.
FN float tiled_noise(Float4Table noise, vec2 at) {
    at = fraction2(at) * to_float(NOISE_SIDE);
    uint x = to_uint(at[0]), y = to_uint(at[1]);
    vec4 corners = unpack4(AT(noise, y % NOISE_SIDE * NOISE_SIDE + x % NOISE_SIDE));
    float s = at[0] - to_float(x);
    return lerp(lerp(corners[0], corners[1], s), lerp(corners[2], corners[3], s), at[1] - to_float(y));
}

#endif
