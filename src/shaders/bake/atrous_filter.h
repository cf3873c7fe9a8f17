// Kernel: smooths a texel along each axis, as far as the detail there, and round about, is noise.
#ifndef SHADERS_BAKE_ATROUS_FILTER_H
#define SHADERS_BAKE_ATROUS_FILTER_H

#include "shaders/bake/atrous.h"

#define CORRELATION 1.2f // Neighbours have shared noise in earlier passes, so their mean is noisier than it seems.
#define LEAST_NOISE 1e-30f
#define MOST_ENERGY 1e37f
#define LEAST_NOISE_SHARE 1e-3f // Of the detail. With less, a texel is left as it is.

// Within 0.001 %, by Newton's method from a guess at the exponent. GPUs do not round a division alike.
FN float precise_reciprocal(float x) {
    PRECISE float y = bits_float(0x7ef311c7u - float_bits(x));
    y *= 2.0f - x * y;
    y *= 2.0f - x * y;
    return y;
}

FN void atrous_filter(DenoiseArgs args, uint texel) {
    Neighbors neighbors = AT(args.neighbors, texel);
    PRECISE vec4 energy = unpack4(AT(args.energies, texel)) * 2.0f;
    for (uint dir = 0u; dir < AXIS_DIRECTIONS; dir++) {
        if (neighbors.to[dir] == NONE) continue;
        vec4 near = unpack4(AT(args.energies, neighbors.to[dir] >> 2));
        energy += has(neighbors.to[dir] ^ dir, 2u) ? vec4(near[1], near[0], near[3], near[2])
                                                   : near; // Its chart may be turned.
    }

    PRECISE vec4 mean = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    PRECISE float own_share = 1.0f, variance = 0.0f;
    for (uint axis = 0u; axis < 2u; axis++) {
        bool at_edge = neighbors.to[2u * axis] == NONE || neighbors.to[2u * axis + 1u] == NONE;
        PRECISE float noise = energy[2u + axis] * (at_edge ? args.edge_tolerance : args.tolerance);
        if (!(noise > LEAST_NOISE && noise > LEAST_NOISE_SHARE * energy[axis])) continue;
        PRECISE float explained =
            noise < energy[axis] ? noise * precise_reciprocal(minf(energy[axis], MOST_ENERGY)) : 1.0f;
        PRECISE float share = args.rate * (explained * explained);
        for (uint dir = 2u * axis; dir < 2u * axis + 2u; dir++) {
            if (neighbors.to[dir] == NONE) continue;
            vec4 near = unpack4(AT(args.pass, neighbors.to[dir] >> 2));
            mean += near * share;
            variance += near[3] * (share * share);
            own_share -= share;
        }
    }
    vec4 own = unpack4(AT(args.pass, texel));
    mean += own * own_share;
    variance = CORRELATION * (variance + own[3] * (own_share * own_share));
    mean[3] = minf(mean[3], variance);
    AT(args.smoothed, texel) = pack4(mean);
}

#endif
