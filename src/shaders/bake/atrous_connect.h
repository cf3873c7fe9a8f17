// Kernel: keeps those of a texel's neighbours whose own test rays agree that nothing stands between.
#ifndef SHADERS_BAKE_ATROUS_CONNECT_H
#define SHADERS_BAKE_ATROUS_CONNECT_H

#include "shaders/bake/atrous.h"

FN void atrous_connect(DenoiseArgs args, uint texel) {
    DenoiserFeatures feature = AT(args.features, texel);
    for (uint dir = 0u; dir < AXIS_DIRECTIONS; dir++) {
        uint neighbor = has(feature.flags, TEXEL_TRACED) ? feature.neighbors.to[dir] : NONE;
        if (neighbor != NONE) {
            uint flags = AT(args.features, neighbor >> 2).flags;
            bool blocked = has(flags, 1u << ((neighbor & 3u) ^ 1u));
            if (blocked || has(flags ^ feature.flags, TEXEL_TRACED | TEXEL_INVALID) || neighbor >> 2 == texel)
                neighbor = NONE;
        }
        AT(args.neighbors, texel).to[dir] = neighbor;
    }
}

#endif
