// Kernel: fits the boxes of some groups of the volume tree to the level below them, with an invocation for each node.
#ifndef SHADERS_UPDATE_REFIT_VOLUME_TREE_H
#define SHADERS_UPDATE_REFIT_VOLUME_TREE_H

#include "shaders/layout/volume_tree.h"

STRUCT(RefitVolumeTreeArgs) {
    WritableBoxNodes nodes;
    UintTable groups; // Their first nodes, from `first` on.
    uint first, padding;
};

FN void fit_to_children(WritableBoxNodes nodes, uint at) {
    BoxNode node = AT(nodes, at);
    if (!is_inner_node(node)) return;
    vec3 low = splat3(FAR_AWAY), high = splat3(-FAR_AWAY);
    for (uint slot = 0u; slot < 4u; slot++) {
        BoxNode child = AT(nodes, node.after + slot);
        if (child.after == VOLUME_VACANT) continue;
        low = min3(low, unpack3(child.low));
        high = max3(high, unpack3(child.high));
    }
    AT(nodes, at).low = pack3(low);
    AT(nodes, at).high = pack3(high);
}

FN void refit_volume_tree(RefitVolumeTreeArgs args, uint index) {
    uint at = AT(args.groups, args.first + index / 4u) + index % 4u, below = AT(args.nodes, at).after;
    for (uint left = AT(args.nodes, at).item; left > 0u; left--) fit_to_children(args.nodes, below + left - 1u);
    fit_to_children(args.nodes, at);
}

#endif
