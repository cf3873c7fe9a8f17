// Kernel: keeps those of a texel's links that the texel at the other end agrees with.
#ifndef SHADERS_BAKE_ATROUS_CONNECT_H
#define SHADERS_BAKE_ATROUS_CONNECT_H

#include "shaders/bake/atrous.h"

FN void atrous_connect(DenoiseArgs args, uint cell) {
    DenoiserFeatures feature = AT(args.features, cell);
    for (uint way = 0u; way < AXIS_DIRECTIONS; way++) {
        uint link = has(feature.flags, TEXEL_TRACED) ? feature.links.to[way] : NONE;
        if (link != NONE) {
            uint flags = AT(args.features, link >> 2).flags;
            // To a texel that has been moved, its neighbours' feelers went where it first was.
            bool blocked =
                has(feature.flags, TEXEL_MOVED) ? has(flags, TEXEL_MOVED) : has(flags, 1u << ((link & 3u) ^ 1u));
            if (blocked || has(flags ^ feature.flags, TEXEL_TRACED | TEXEL_COVERED) || link >> 2 == cell) link = NONE;
        }
        AT(args.links, cell).to[way] = link;
    }
}

#endif
