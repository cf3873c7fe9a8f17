// Kernel: adds the light that has been found for each sight to its pixel's running mean.
#ifndef KERNELS_SUM_PIXELS_H
#define KERNELS_SUM_PIXELS_H

#include "kernels/lamp_pool.h"

FN void sum_pixels(FrameArgs args, uint index) {
    uint place = plane_word(args, PLANE_PATHS, index);
    if (place == NO_PLACE) return;
    vec3 nits = plane_vector(args, PLANE_SUM, index) + plane_vector(args, PLANE_PATHS, index);
    if (pools_lamps(args, index)) nits += pooled_lamplight(args, index);
    vec4 sum = with_w(nits, bits_float(plane_word(args, PLANE_SUM, index))) *
               (point_count(place) * args.weight / to_float(COVERAGE_POINTS));
    if (args.kept > 0.0f) sum += unpack4(AT(args.radiance, place >> 4)) * args.kept;
    AT(args.radiance, place >> 4) = pack4(sum);
}

#endif
