// Kernel: bloom's prefilter. Keeps the light above a threshold, averaged over a square of pixels.
#ifndef SHADERS_POST_BLOOM_PREFILTER_H
#define SHADERS_POST_BLOOM_PREFILTER_H

#include "shaders/post/hdr_image.h"

#define MAX_BLOOM 1000.0f // Times white. One glint of the sun would otherwise flood the image.

STRUCT(BloomPrefilterArgs) {
    HdrImage source, target;
    uint side;
    float exposure, threshold;
};

FN void bloom_prefilter(BloomPrefilterArgs args, uint index) {
    int side = to_int(args.side);
    int left = to_int(index % args.target.width) * side, top = to_int(index / args.target.width) * side;
    vec3 sum = splat3(0.0f);
    for (int y = top; y < top + side; y++) {
        for (int x = left; x < left + side; x++) {
            vec3 nits = xyz(hdr_texel(args.source, x, y));
            float exposed = luminance(nits) * args.exposure;
            if (exposed > args.threshold && exposed < FAR_AWAY)
                sum += nits * (minf(exposed - args.threshold, MAX_BLOOM) / exposed);
        }
    }
    AT(args.target.pixels, index) = pack4(with_w(sum * (1.0f / to_float(side * side)), 0.0f));
}

#endif
