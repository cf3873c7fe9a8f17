// Kernel: a histogram of the brightness of some of a frame's pixels.
#ifndef KERNELS_METER_PIXELS_H
#define KERNELS_METER_PIXELS_H

#include "kernels/dice.h"

#define METER_BINS 512u
#define METER_BINS_A_STOP 8.0f
#define METER_LOWEST_STOP (-32.0f) // Darker pixels are not counted.

STRUCT(MeterPixelsArgs) {
    Float4s radiance;
    Uints histogram;
    uint stride, padding;
};

FN void meter_pixels(MeterPixelsArgs args, uint index) {
    float nits = luminance(xyz(unpack4(AT(args.radiance, index * args.stride + hash32(index) % args.stride))));
    if (!(nits > exp2f(METER_LOWEST_STOP))) return;
    float bin = minf((log2f(nits) - METER_LOWEST_STOP) * METER_BINS_A_STOP, to_float(METER_BINS - 1u));
    atomic_add(AT(args.histogram, to_uint(bin)), 1u);
}

#endif
