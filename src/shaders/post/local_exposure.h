// Kernel: local exposure. Darkens a frame's bright regions by slicing a bilateral grid over position and log luminance.
#ifndef SHADERS_POST_LOCAL_EXPOSURE_H
#define SHADERS_POST_LOCAL_EXPOSURE_H

#include "shaders/post/luminance_histogram.h"

#define LOCAL_EXPOSURE_STOPS 16u

STRUCT(LocalExposure) {
    Floats table;     // By row, column and stop: how many stops darker.
    float first_stop; // Of luminance in nits.
    uint padding;
};

STRUCT(LocalExposureArgs) {
    HdrImage source;
    Float4s target;
    LocalExposure grid;
};

FN float grid_coordinate(float at, uint count) { return clampf(at - 0.5f, 0.0f, to_float(count) - 1.001f); }

FN vec3 locally_exposed(LocalExposure grid, vec2 zone, vec3 nits) {
    vec3 at = vec3(grid_coordinate(zone[0], HISTOGRAM_ZONES), grid_coordinate(zone[1], HISTOGRAM_ZONES),
                   grid_coordinate(log2f(maxf(luminance(nits), 1e-30f)) - grid.first_stop, LOCAL_EXPOSURE_STOPS));
    uint first = (to_uint(at[1]) * HISTOGRAM_ZONES + to_uint(at[0])) * LOCAL_EXPOSURE_STOPS + to_uint(at[2]);
    vec3 fraction = at - vec3(floorf(at[0]), floorf(at[1]), floorf(at[2]));
    float stops = 0.0f;
    for (uint i = 0u; i < 4u; i++) {
        uint entry = first + ((i >> 1) * HISTOGRAM_ZONES + (i & 1u)) * LOCAL_EXPOSURE_STOPS;
        stops += lerp(AT(grid.table, entry), AT(grid.table, entry + 1u), fraction[2]) *
                 ((i & 1u) == 0u ? 1.0f - fraction[0] : fraction[0]) * (i < 2u ? 1.0f - fraction[1] : fraction[1]);
    }
    return nits * exp2f(-stops);
}

FN void local_exposure(LocalExposureArgs args, uint index) {
    vec4 light = unpack4(AT(args.source.pixels, index));
    AT(args.target, index) =
        pack4(with_w(locally_exposed(args.grid, zone_of(args.source, index), xyz(light)), light[3]));
}

#endif
