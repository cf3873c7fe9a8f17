// Kernel: bloom's upsampling. A weighted sum of an image and a coarser one.
#ifndef SHADERS_POST_BLOOM_UPSAMPLE_H
#define SHADERS_POST_BLOOM_UPSAMPLE_H

#include "shaders/post/hdr_image.h"

STRUCT(BloomUpsampleArgs) {
    HdrImage fine, coarse;
    Float4s target; // As large as `fine`, and may be it.
    float scale;    // From the fine pixels to the coarse ones.
    float fine_weight, coarse_weight;
};

FN void bloom_upsample(BloomUpsampleArgs args, uint index) {
    uint x = index % args.fine.width, y = index / args.fine.width;
    vec4 coarse = hdr_bilinear(args.coarse, (vec2(to_float(x), to_float(y)) + 0.5f) * args.scale);
    AT(args.target, index) =
        pack4(unpack4(AT(args.fine.pixels, index)) * args.fine_weight + coarse * args.coarse_weight);
}

#endif
