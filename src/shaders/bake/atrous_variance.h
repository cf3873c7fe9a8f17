// Kernel: the energy of a texel's detail, and of the noise in that.
#ifndef SHADERS_BAKE_ATROUS_VARIANCE_H
#define SHADERS_BAKE_ATROUS_VARIANCE_H

#include "shaders/bake/atrous.h"

FN void atrous_variance(DenoiseArgs args, uint texel) {
    vec4 centre = unpack4(AT(args.pass, texel)), energy = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (uint axis = 0u; axis < 2u; axis++) {
        // The sum of the differences from both neighbours, which is zero on an even slope.
        vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
        float count = 0.0f;
        for (uint dir = 2u * axis; dir < 2u * axis + 2u; dir++) {
            uint neighbor = AT(args.neighbors, texel).to[dir];
            if (neighbor == NONE) continue;
            sum += unpack4(AT(args.pass, neighbor >> 2));
            count += 1.0f;
        }
        vec3 detail = xyz(sum - centre * count);
        energy[axis] = dot(detail, detail);
        energy[2u + axis] = sum[3] + square(count) * centre[3];
    }
    AT(args.energies, texel) = pack4(energy);
}

#endif
