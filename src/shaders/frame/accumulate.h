// Kernel: adds each visibility sample's radiance to its pixel's running mean, weighted by its coverage. In a denoised
// frame, noisy light goes to the denoiser instead.
#ifndef SHADERS_FRAME_ACCUMULATE_H
#define SHADERS_FRAME_ACCUMULATE_H

#include "shaders/frame/noisy_light.h"
#include "shaders/frame/spatial_reuse.h"

HOT_FN void accumulate_sample(FrameArgs args, uint index) {
    uint pixel_coverage = channel_word(args, CHANNEL_INDIRECT, index);
    if (pixel_coverage == NO_PIXEL) return;
    float weight = coverage_count(pixel_coverage) * args.weight / to_float(COVERAGE_POINTS);
    vec3 nits = channel_vector(args, CHANNEL_RADIANCE, index);
    if (!is_denoising(args) && first_needing(args, index, NEEDS_PATHS) != NONE)
        nits += channel_vector(args, CHANNEL_INDIRECT, index) + channel_vector(args, CHANNEL_SPECULAR_INDIRECT, index);
    if (reuses_shadows(args, index)) nits += reused_direct_light(args, index);
    for (uint signal = 0u; signal < SIGNALS; signal++)
        if (is_denoised(args, signal)) nits += write_signal(args, AT(args.view, 0), index, signal, weight);
    vec4 sum = with_w(nits, bits_float(channel_word(args, CHANNEL_RADIANCE, index))) * weight;
    if (args.history_weight > 0.0f) sum += unpack4(AT(args.radiance, pixel_coverage >> 4)) * args.history_weight;
    AT(args.radiance, pixel_coverage >> 4) = pack4(sum);
}

// Whether a sample is a further one of the same pixel as the sample before it.
FN bool continues_pixel(FrameArgs args, uint index) {
    return args.layer != 0u && index > 0u && index < args.samples_shaded &&
           AT(args.edges, index).pixel_coverage >> 4 == AT(args.edges, index - 1u).pixel_coverage >> 4;
}

FN void accumulate(FrameArgs args, uint index) {
    for (bool more = !continues_pixel(args, index); more; more = continues_pixel(args, ++index))
        accumulate_sample(args, index);
}

#endif
