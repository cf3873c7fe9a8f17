// Sampling a piecewise-constant distribution by inverting its CDF.
#ifndef SHADERS_SAMPLING_PIECEWISE_CONSTANT_H
#define SHADERS_SAMPLING_PIECEWISE_CONSTANT_H

#include "shaders/layout/math.h"

STRUCT(BinSample) {
    uint index;
    float coordinate; // From 0 to 1, over all the bins.
};

FN uint bin_at(float coordinate, uint count) { return minu(to_uint(coordinate * to_float(count)), count - 1u); }

// Of the `count` intervals between rising entries from `start`, the one that holds `value`, or else the nearest.
FN uint search_intervals(FloatTable table, uint start, uint count, float value) {
    uint low = 0u, high = count;
    while (high - low > 1u) {
        uint middle = (low + high) >> 1;
        if (AT(table, start + middle) <= value)
            low = middle;
        else
            high = middle;
    }
    return low;
}

// The CDF has `count` + 1 entries from `start`, which rise from 0 to 1.
FN BinSample invert_cdf(FloatTable cdf, uint start, uint count, float u) {
    uint low = search_intervals(cdf, start, count, u), high = low + 1u;
    float within = (u - AT(cdf, start + low)) / (AT(cdf, start + high) - AT(cdf, start + low));
    BinSample bin = {low, (to_float(low) + clampf(within, 0.001f, 0.999f)) / to_float(count)};
    return bin;
}

#endif
