// Kernel: doubles the length of a texel's links. One that would turn too far round a curve ends.
#ifndef SHADERS_BAKE_ATROUS_WIDEN_H
#define SHADERS_BAKE_ATROUS_WIDEN_H

#include "shaders/bake/atrous.h"

#define LINK_COSINE 0.7f

FN void atrous_widen(DenoiseArgs args, uint cell) {
    vec3 normal = unpack_direction(AT(args.features, cell).normal);
    for (uint way = 0u; way < AXIS_DIRECTIONS; way++) {
        uint link = AT(args.links, cell).to[way];
        if (link != NONE) link = AT(args.links, link >> 2).to[link & 3u];
        if (link != NONE && AT(args.features, link >> 2).normal != AT(args.features, cell).normal &&
            dot(normal, unpack_direction(AT(args.features, link >> 2).normal)) < LINK_COSINE)
            link = NONE;
        AT(args.wider_neighbors, cell).to[way] = link;
    }
}

#endif
