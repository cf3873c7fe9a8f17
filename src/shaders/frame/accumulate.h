// Kernel: adds each visibility sample's radiance to its pixel's running mean, weighted by its coverage.
#ifndef SHADERS_FRAME_ACCUMULATE_H
#define SHADERS_FRAME_ACCUMULATE_H

#include "shaders/frame/spatial_reuse.h"

FN void accumulate(FrameArgs args, uint index) {
    uint pixel_coverage = channel_word(args, CHANNEL_INDIRECT, index);
    if (pixel_coverage == NO_PIXEL) return;
    vec3 nits = channel_vector(args, CHANNEL_RADIANCE, index) + channel_vector(args, CHANNEL_INDIRECT, index);
    if (reuses_shadows(args, index)) nits += reused_direct_light(args, index);
    vec4 sum = with_w(nits, bits_float(channel_word(args, CHANNEL_RADIANCE, index))) *
               (coverage_count(pixel_coverage) * args.weight / to_float(COVERAGE_POINTS));
    if (args.history_weight > 0.0f) sum += unpack4(AT(args.radiance, pixel_coverage >> 4)) * args.history_weight;
    AT(args.radiance, pixel_coverage >> 4) = pack4(sum);
}

#endif
