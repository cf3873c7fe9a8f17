// A picture of light, as effects read and write it.
#ifndef KERNELS_PLATE_H
#define KERNELS_PLATE_H

#include "kernels/maths.h"

STRUCT(Plate) {
    Float4s pixels;
    uint width, height;
};

// Past the border, the border goes on.
FN vec4 plate_at(Plate plate, int x, int y) {
    uint column = to_uint(clampi(x, 0, to_int(plate.width) - 1)), row = to_uint(clampi(y, 0, to_int(plate.height) - 1));
    return unpack4(AT(plate.pixels, row * plate.width + column));
}

// Bilinear. `at` is in pixels from the corner, and is not negative.
FN vec4 plate_between(Plate plate, vec2 at) {
    int x = to_int(at[0] + 0.5f), y = to_int(at[1] + 0.5f);
    float s = at[0] + 0.5f - to_float(x), t = at[1] + 0.5f - to_float(y);
    return (plate_at(plate, x - 1, y - 1) * (1.0f - s) + plate_at(plate, x, y - 1) * s) * (1.0f - t) +
           (plate_at(plate, x - 1, y) * (1.0f - s) + plate_at(plate, x, y) * s) * t;
}

#endif
