// Kernel: a weighted sum of a plate and a coarser one.
#ifndef KERNELS_SPREAD_GLOW_H
#define KERNELS_SPREAD_GLOW_H

#include "kernels/plate.h"

STRUCT(SpreadGlowArgs) {
    Plate fine, coarse;
    Float4s target; // As large as `fine`, and may be it.
    float scale;    // From the fine pixels to the coarse ones.
    float fine_weight, coarse_weight;
};

FN void spread_glow(SpreadGlowArgs args, uint index) {
    uint x = index % args.fine.width, y = index / args.fine.width;
    vec4 glow = plate_between(args.coarse, (vec2(to_float(x), to_float(y)) + 0.5f) * args.scale);
    AT(args.target, index) = pack4(unpack4(AT(args.fine.pixels, index)) * args.fine_weight + glow * args.coarse_weight);
}

#endif
