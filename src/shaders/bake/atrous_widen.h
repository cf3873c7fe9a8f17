// Kernel: doubles the distance to a texel's neighbours, and drops any whose normal differs too much.
#ifndef SHADERS_BAKE_ATROUS_WIDEN_H
#define SHADERS_BAKE_ATROUS_WIDEN_H

#include "shaders/bake/atrous.h"

#define NEIGHBOR_COSINE 0.7f

FN void atrous_widen(DenoiseArgs args, uint texel) {
    vec3 normal = unpack_direction(AT(args.features, texel).normal);
    for (uint dir = 0u; dir < AXIS_DIRECTIONS; dir++) {
        uint neighbor = AT(args.neighbors, texel).to[dir];
        if (neighbor != NONE) neighbor = AT(args.neighbors, neighbor >> 2).to[neighbor & 3u];
        if (neighbor != NONE && AT(args.features, neighbor >> 2).normal != AT(args.features, texel).normal &&
            dot(normal, unpack_direction(AT(args.features, neighbor >> 2).normal)) < NEIGHBOR_COSINE)
            neighbor = NONE;
        AT(args.wider_neighbors, texel).to[dir] = neighbor;
    }
}

#endif
