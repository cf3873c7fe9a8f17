// Kernel: histograms of the brightness of some of a frame's pixels.
#ifndef KERNELS_METER_PIXELS_H
#define KERNELS_METER_PIXELS_H

#include "kernels/plate.h"
#include "kernels/view.h"

#define METER_STOPS 64u
#define METER_BINS_A_STOP 8u
#define METER_BINS (METER_STOPS * METER_BINS_A_STOP)
#define METER_LOWEST_STOP (-32.0f) // Darker pixels are not counted.
#define METER_ZONES 16u            // Along each side of the frame.

STRUCT(MeterPixelsArgs) {
    Plate radiance;
    Sights sights;
    Uints histograms; // The whole frame's; its surfaces'; then each zone's, by whole stops.
    uint stride, padding;
};

FN vec2 zone_of(Plate plate, uint pixel) {
    uint x = pixel % plate.width, y = pixel / plate.width;
    return (vec2(to_float(x), to_float(y)) + 0.5f) / vec2(to_float(plate.width), to_float(plate.height)) *
           to_float(METER_ZONES);
}

FN void meter_pixels(MeterPixelsArgs args, uint index) {
    uint pixel = index * args.stride + hash32(index) % args.stride;
    float nits = luminance(xyz(unpack4(AT(args.radiance.pixels, pixel))));
    if (!(nits > exp2f(METER_LOWEST_STOP))) return;
    uint bin =
        to_uint(minf((log2f(nits) - METER_LOWEST_STOP) * to_float(METER_BINS_A_STOP), to_float(METER_BINS - 1u)));
    vec2 at = zone_of(args.radiance, pixel);
    uint zone = to_uint(at[1]) * METER_ZONES + to_uint(at[0]);
    atomic_add(AT(args.histograms, bin), 1u);
    if (AT(args.sights, pixel).part != NONE) atomic_add(AT(args.histograms, METER_BINS + bin), 1u);
    atomic_add(AT(args.histograms, 2u * METER_BINS + zone * METER_STOPS + bin / METER_BINS_A_STOP), 1u);
}

#endif
