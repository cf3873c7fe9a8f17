// Kernel: gives the leaves of the GPU's ray-tracing structure their parts' masks.
#ifndef KERNELS_MASK_LEAVES_H
#define KERNELS_MASK_LEAVES_H

#include "kernels/dialect.h"

STRUCT(MaskLeavesArgs) {
    Uints cells;  // As bvh_format.h has them.
    Uints leaves; // Which of them to change.
    Uints masks;  // A byte for each part.
};

FN void mask_leaves(MaskLeavesArgs args, uint index) {
    uint last_row = 16u * AT(args.leaves, index) + 12u, part = AT(args.cells, last_row);
    uint mask = AT(args.masks, part >> 2) >> 8u * (part & 3u) & 0xffu;
    AT(args.cells, last_row + 3u) = (AT(args.cells, last_row + 3u) & ~0xffu) | mask;
}

#endif
