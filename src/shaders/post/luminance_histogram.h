// Kernel: histograms of log luminance over a subset of a frame's pixels, for auto exposure and local exposure.
#ifndef SHADERS_POST_LUMINANCE_HISTOGRAM_H
#define SHADERS_POST_LUMINANCE_HISTOGRAM_H

#include "shaders/frame/camera.h"
#include "shaders/post/hdr_image.h"

#define HISTOGRAM_STOPS 64u
#define HISTOGRAM_BINS_PER_STOP 8u
#define HISTOGRAM_BINS (HISTOGRAM_STOPS * HISTOGRAM_BINS_PER_STOP)
#define HISTOGRAM_LOWEST_STOP (-32.0f) // Darker pixels are not counted.
#define HISTOGRAM_ZONES 16u            // Along each side of the frame.

STRUCT(LuminanceHistogramArgs) {
    HdrImage radiance;
    VisibilityBuffer visibility;
    Uints histograms; // The whole frame's; its surfaces'; then each zone's, by whole stops.
    uint stride, padding;
};

FN vec2 zone_of(HdrImage image, uint pixel) {
    uint x = pixel % image.width, y = pixel / image.width;
    return (vec2(to_float(x), to_float(y)) + 0.5f) / vec2(to_float(image.width), to_float(image.height)) *
           to_float(HISTOGRAM_ZONES);
}

FN void luminance_histogram(LuminanceHistogramArgs args, uint index) {
    uint pixel = index * args.stride + hash32(index) % args.stride;
    float nits = luminance(xyz(unpack4(AT(args.radiance.pixels, pixel))));
    if (!(nits > exp2f(HISTOGRAM_LOWEST_STOP))) return;
    uint bin = to_uint(
        minf((log2f(nits) - HISTOGRAM_LOWEST_STOP) * to_float(HISTOGRAM_BINS_PER_STOP), to_float(HISTOGRAM_BINS - 1u)));
    vec2 at = zone_of(args.radiance, pixel);
    uint zone = to_uint(at[1]) * HISTOGRAM_ZONES + to_uint(at[0]);
    atomic_add(AT(args.histograms, bin), 1u);
    if (AT(args.visibility, pixel).instance != NONE) atomic_add(AT(args.histograms, HISTOGRAM_BINS + bin), 1u);
    atomic_add(AT(args.histograms, 2u * HISTOGRAM_BINS + zone * HISTOGRAM_STOPS + bin / HISTOGRAM_BINS_PER_STOP), 1u);
}

#endif
