// Kernel: smooths a texel along each axis, as far as the detail there, and round about, is noise.
#ifndef KERNELS_SMOOTH_DETAIL_H
#define KERNELS_SMOOTH_DETAIL_H

#include "kernels/denoise.h"

FN void smooth_detail(DenoiseArgs args, uint cell) {
    vec4 energy = unpack4(AT(args.energies, cell));
    for (uint way = 0u; way < AXIS_WAYS; way++) {
        uint link = AT(args.links, cell).to[way];
        if (link == NONE) continue;
        vec4 near = unpack4(AT(args.energies, link >> 2));
        energy += has(link ^ way, 2u) ? vec4(near[1], near[0], near[3], near[2]) : near; // Its chart may be turned.
    }

    vec4 value = unpack4(AT(args.layer, cell));
    float noise = 0.5f * args.tolerance * (energy[2] + energy[3]);
    for (uint axis = 0u; axis < 2u && noise > 0.0f; axis++)
        value += detail_along(args, cell, axis) * (args.rate * square(noise / maxf(energy[axis], noise)));
    AT(args.smoothed, cell) = pack4(value);
}

#endif
