// Kernel: fits the boxes of a box tree to its leaves, in passes from the smallest subtrees to the largest.
#ifndef SHADERS_UPDATE_REFIT_BOX_TREE_H
#define SHADERS_UPDATE_REFIT_BOX_TREE_H

#include "shaders/layout/box_tree.h"

DEVICE_ARRAY(WritableBoxNodes, BoxNode, 16)

// Subtrees of up to `fitted_size` nodes are fitted already. This pass fits the rest of those of up to `size`.
STRUCT(RefitBoxTreeArgs) {
    WritableBoxNodes nodes;
    uint fitted_size, size;
};

FN void refit_box_tree(RefitBoxTreeArgs args, uint index) {
    uint end = AT(args.nodes, index).after;
    if (end - index <= args.fitted_size || end - index > args.size) return;
    vec3 low = splat3(FAR_AWAY), high = splat3(-FAR_AWAY);
    for (uint at = index + 1u; at < end;) {
        uint after = AT(args.nodes, at).after;
        bool is_fitted = after - at <= args.fitted_size;
        if (is_fitted) {
            low = min3(low, unpack3(AT(args.nodes, at).low));
            high = max3(high, unpack3(AT(args.nodes, at).high));
        }
        at = is_fitted ? after : at + 1u;
    }
    AT(args.nodes, index).low = pack3(low);
    AT(args.nodes, index).high = pack3(high);
}

#endif
