// Kernel: one step of an edge-avoiding a-trous filter. A tap counts if it lies on the same surface, and differs by no
// more than noise explains. That test is the same both ways round, so a rare, bright sample is spread and not lost.
#ifndef SHADERS_TEMPORAL_FILTER_SIGNAL_H
#define SHADERS_TEMPORAL_FILTER_SIGNAL_H

#include "shaders/temporal/denoiser.h"

#define NOISE_VARIANCES 24.0f // A tap whose squared difference is this many variances does not count at all.

// Of the difference between two estimates. Once both variances are of enough samples to be believed, the smaller counts
// for more. So a dark room takes no light from a bright one, over a wall that is too thin to see. Shadows have no rare,
// bright samples, and are believed sooner.
FN float difference_variance(SignalArgs args, SignalEstimate own, SignalEstimate other) {
    bool believed = args.signal == SIGNAL_SHADOWS
                        ? args.stride >= 2u
                        : args.stride >= 4u * args.spacing && minf(frames_of(own), frames_of(other)) >= FEW_FRAMES;
    return believed ? 2.0f * sqrtf(own.variance) * sqrtf(other.variance) : own.variance + other.variance;
}

#define KERNEL_IS_HOT
FN void filter_signal(SignalArgs args, uint pixel) {
    Reprojection frame = AT(args.frame, 0);
    ViewPixel at = view_pixel(frame, pixel);
    if (at.view == NONE || AT(args.surfaces, pixel).normal == NO_SURFACE) return;
    SignalEstimate estimate = AT(args.source, pixel);
    float stride = to_float(args.stride);
    float reach = saturate(2.0f * blur_radius_of(AT(args.samples, pixel).spread_and_blur) / stride - 1.0f);
    SurfaceFrame surface = surface_frame(args, frame, at, pixel);
    vec3 sum = unpack_color(estimate.mean);
    float own = luminance(sum), total = 1.0f, variance = estimate.variance;
    bool is_correlated = args.stride < args.spacing; // Its taps have the same paths, so their mean is as noisy.
    for (int i = 0; i < 9 && reach > 0.0f; i++) {
        int x = at.x + (i % 3 - 1) * to_int(args.stride), y = at.y + (i / 3 - 1) * to_int(args.stride);
        if (i == 4 || !is_in_view(at, x, y)) continue;
        float weight = surface_weight(surface, AT(args.surfaces, pixel_index(frame, x, y)), stride);
        if (weight == 0.0f) continue;
        SignalEstimate tap = AT(args.source, pixel_index(frame, x, y));
        vec3 light = unpack_color(tap.mean);
        float excess =
            square(luminance(light) - own) / (NOISE_VARIANCES * difference_variance(args, estimate, tap) + 1e-36f);
        weight *= reach * ((i & 1) != 0 ? 0.5f : 0.25f) * square(saturate(1.0f - excess));
        sum += light * weight;
        total += weight;
        variance += tap.variance * (is_correlated ? weight : square(weight));
    }
    estimate.mean = pack_color(sum * (1.0f / total));
    estimate.variance = variance / (is_correlated ? total : square(total));
    AT(args.target, pixel) = estimate;
}

#endif
