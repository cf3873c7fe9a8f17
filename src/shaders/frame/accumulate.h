// Kernel: adds the light that has been found for each sight to its pixel's running mean.
#ifndef SHADERS_FRAME_ACCUMULATE_H
#define SHADERS_FRAME_ACCUMULATE_H

#include "shaders/frame/spatial_reuse.h"

FN void accumulate(FrameArgs args, uint index) {
    uint place = channel_word(args, CHANNEL_INDIRECT, index);
    if (place == NO_PLACE) return;
    vec3 nits = channel_vector(args, CHANNEL_RADIANCE, index) + channel_vector(args, CHANNEL_INDIRECT, index);
    if (reuses_shadows(args, index)) nits += reused_direct_light(args, index);
    vec4 sum = with_w(nits, bits_float(channel_word(args, CHANNEL_RADIANCE, index))) *
               (point_count(place) * args.weight / to_float(COVERAGE_POINTS));
    if (args.kept > 0.0f) sum += unpack4(AT(args.radiance, place >> 4)) * args.kept;
    AT(args.radiance, place >> 4) = pack4(sum);
}

#endif
