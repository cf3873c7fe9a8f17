// Kernel: fits two levels of the volume tree's boxes to the levels below them.
#ifndef SHADERS_UPDATE_REFIT_VOLUME_TREE_H
#define SHADERS_UPDATE_REFIT_VOLUME_TREE_H

#include "shaders/layout/volume_tree.h"

STRUCT(RefitVolumeTreeArgs) {
    WritableBoxNodes nodes;
    uint fitted_height, padding; // Nodes up to this height are fitted already.
};

FN void refit_volume_tree(RefitVolumeTreeArgs args, uint index) {
    uint height = AT(args.nodes, index).item, group = AT(args.nodes, index).after;
    if (height <= args.fitted_height || height > args.fitted_height + 2u) return;
    vec3 low = splat3(FAR_AWAY), high = splat3(-FAR_AWAY);
    for (uint child = group; child < group + 4u; child++) {
        bool is_fitted = AT(args.nodes, child).item <= args.fitted_height;
        uint first = is_fitted ? child : AT(args.nodes, child).after;
        for (uint at = first; at < first + (is_fitted ? 1u : 4u); at++) {
            BoxNode node = AT(args.nodes, at);
            if (node.after == VOLUME_VACANT) continue;
            low = min3(low, unpack3(node.low));
            high = max3(high, unpack3(node.high));
        }
    }
    AT(args.nodes, index).low = pack3(low);
    AT(args.nodes, index).high = pack3(high);
}

#endif
