// Kernel: keeps those of a texel's links that the texel at the other end agrees with.
#ifndef KERNELS_JOIN_LINKS_H
#define KERNELS_JOIN_LINKS_H

#include "kernels/denoise.h"

FN void join_links(DenoiseArgs args, uint cell) {
    Guide guide = AT(args.guides, cell);
    for (uint way = 0u; way < AXIS_WAYS; way++) {
        uint link = has(guide.flags, TEXEL_TRACED) ? guide.links.to[way] : NONE;
        if (link != NONE) {
            uint flags = AT(args.guides, link >> 2).flags;
            // To a texel that has been moved, its neighbours' feelers went where it first was.
            bool blocked =
                has(guide.flags, TEXEL_MOVED) ? has(flags, TEXEL_MOVED) : has(flags, 1u << ((link & 3u) ^ 1u));
            if (blocked || has(flags ^ guide.flags, TEXEL_TRACED | TEXEL_COVERED) || link >> 2 == cell) link = NONE;
        }
        AT(args.links, cell).to[way] = link;
    }
}

#endif
