// Kernel: fits the boxes of some groups of the volume tree, with an invocation for each node. Up to three levels are
// fitted at once, each to the level below them all.
#ifndef SHADERS_UPDATE_REFIT_VOLUME_TREE_H
#define SHADERS_UPDATE_REFIT_VOLUME_TREE_H

#include "shaders/layout/volume_tree.h"

#define LEVELS_PER_REFIT 3

STRUCT(RefitVolumeTreeArgs) {
    WritableBoxNodes nodes;
    UintTable groups; // From `first` on: each one's first node, plus how many levels below it are not fitted yet.
    uint first, padding;
};

FN void fit_node(WritableBoxNodes nodes, uint at, uint unfitted) {
    if (!is_group(AT(nodes, at).after)) return;
    vec3 low = splat3(FAR_AWAY), high = splat3(-FAR_AWAY);
    for (uint path = 0u; path < 1u << 2u * unfitted; path++) {
        uint above = at;
        for (uint level = 0u; level < unfitted && is_group(AT(nodes, above).after); level++)
            above = AT(nodes, above).after + (path >> 2u * level & 3u);
        uint below = AT(nodes, above).after;
        for (uint slot = 0u; slot < 4u; slot++) {
            BoxNode node = AT(nodes, is_group(below) ? below + slot : above);
            if (node.after == VOLUME_VACANT) continue;
            low = min3(low, unpack3(node.low));
            high = max3(high, unpack3(node.high));
        }
    }
    AT(nodes, at).low = pack3(low);
    AT(nodes, at).high = pack3(high);
}

FN void refit_volume_tree(RefitVolumeTreeArgs args, uint index) {
    uint group = AT(args.groups, args.first + index / 4u), at = (group & ~3u) + index % 4u;
    for (uint left = AT(args.nodes, at).item; left > 0u; left--)
        fit_node(args.nodes, AT(args.nodes, at).after + left - 1u, 0u);
    fit_node(args.nodes, at, group & 3u);
}

#endif
