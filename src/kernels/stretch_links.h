// Kernel: doubles the length of a texel's links. One that would turn too far round a curve ends.
#ifndef KERNELS_STRETCH_LINKS_H
#define KERNELS_STRETCH_LINKS_H

#include "kernels/denoise.h"

#define LINK_COSINE 0.7f

FN void stretch_links(DenoiseArgs args, uint cell) {
    vec3 normal = unpack_direction(AT(args.guides, cell).normal);
    for (uint way = 0u; way < AXIS_WAYS; way++) {
        uint link = AT(args.links, cell).to[way];
        if (link != NONE) link = AT(args.links, link >> 2).to[link & 3u];
        if (link != NONE && AT(args.guides, link >> 2).normal != AT(args.guides, cell).normal &&
            dot(normal, unpack_direction(AT(args.guides, link >> 2).normal)) < LINK_COSINE)
            link = NONE;
        AT(args.longer_links, cell).to[way] = link;
    }
}

#endif
