// Kernel: darkens a frame's bright regions, by a table over place and brightness.
#ifndef KERNELS_BURN_PIXELS_H
#define KERNELS_BURN_PIXELS_H

#include "kernels/meter_pixels.h"

#define BURN_STOPS 16u

STRUCT(BurnPixelsArgs) {
    Plate source;
    Float4s target;
    Floats table;     // By row, column and stop: how many stops darker.
    float first_stop; // Of luminance in nits.
};

FN float place_in_table(float at, uint count) { return clampf(at - 0.5f, 0.0f, to_float(count) - 1.001f); }

FN void burn_pixels(BurnPixelsArgs args, uint index) {
    vec4 light = unpack4(AT(args.source.pixels, index));
    vec2 zone = zone_of(args.source, index);
    vec3 at = vec3(place_in_table(zone[0], METER_ZONES), place_in_table(zone[1], METER_ZONES),
                   place_in_table(log2f(maxf(luminance(xyz(light)), 1e-30f)) - args.first_stop, BURN_STOPS));
    uint first = (to_uint(at[1]) * METER_ZONES + to_uint(at[0])) * BURN_STOPS + to_uint(at[2]);
    vec3 part = at - vec3(floorf(at[0]), floorf(at[1]), floorf(at[2]));
    float stops = 0.0f;
    for (uint i = 0u; i < 4u; i++) {
        uint entry = first + ((i >> 1) * METER_ZONES + (i & 1u)) * BURN_STOPS;
        stops += lerp(AT(args.table, entry), AT(args.table, entry + 1u), part[2]) *
                 ((i & 1u) == 0u ? 1.0f - part[0] : part[0]) * (i < 2u ? 1.0f - part[1] : part[1]);
    }
    AT(args.target, index) = pack4(with_w(xyz(light) * exp2f(-stops), light[3]));
}

#endif
