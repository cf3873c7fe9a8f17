// Kernel: writes instances' ray masks into the leaves of the GPU's BVH.
#ifndef SHADERS_UPDATE_UPDATE_BVH_MASKS_H
#define SHADERS_UPDATE_UPDATE_BVH_MASKS_H

#include "shaders/layout/dialect.h"

STRUCT(UpdateBvhMasksArgs) {
    Uints cells;  // As bvh_format.h has them.
    Uints leaves; // Which of them to change.
    Uints masks;  // A byte for each instance.
};

FN void update_bvh_masks(UpdateBvhMasksArgs args, uint index) {
    uint last_row = 16u * AT(args.leaves, index) + 12u, instance = AT(args.cells, last_row);
    uint mask = AT(args.masks, instance >> 2) >> 8u * (instance & 3u) & 0xffu;
    AT(args.cells, last_row + 3u) = (AT(args.cells, last_row + 3u) & ~0xffu) | mask;
}

#endif
