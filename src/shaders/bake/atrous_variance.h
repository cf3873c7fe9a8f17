// Kernel: the energy of a texel's detail, and of the noise in that.
#ifndef SHADERS_BAKE_ATROUS_VARIANCE_H
#define SHADERS_BAKE_ATROUS_VARIANCE_H

#include "shaders/bake/atrous.h"

FN void atrous_variance(DenoiseArgs args, uint texel) {
    Neighbors neighbors = AT(args.neighbors, texel);
    vec4 centre = unpack4(AT(args.pass, texel));
    PRECISE vec4 energy = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (uint axis = 0u; axis < 2u; axis++) {
        // The sum of the differences from both neighbours, which is zero on an even slope.
        PRECISE vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
        float count = 0.0f;
        for (uint dir = 2u * axis; dir < 2u * axis + 2u; dir++) {
            if (neighbors.to[dir] == NONE) continue;
            sum += unpack4(AT(args.pass, neighbors.to[dir] >> 2));
            count += 1.0f;
        }
        PRECISE vec4 detail = sum - centre * count;
        energy[axis] = precise_dot(xyz(detail), xyz(detail));
        energy[2u + axis] = sum[3] + count * count * centre[3];
    }
    AT(args.energies, texel) = pack4(energy);
}

#endif
