// Kernel: bloom's downsampling. Halves an image with the binomial filter 1 3 3 1.
#ifndef SHADERS_POST_BLOOM_DOWNSAMPLE_H
#define SHADERS_POST_BLOOM_DOWNSAMPLE_H

#include "shaders/post/hdr_image.h"

STRUCT(BloomDownsampleArgs) { HdrImage source, target; };

FN vec4 filtered_row(HdrImage image, int x, int y) {
    return hdr_texel(image, x - 1, y) + (hdr_texel(image, x, y) + hdr_texel(image, x + 1, y)) * 3.0f +
           hdr_texel(image, x + 2, y);
}

FN void bloom_downsample(BloomDownsampleArgs args, uint index) {
    int x = 2 * to_int(index % args.target.width), y = 2 * to_int(index / args.target.width);
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int row = -1; row <= 2; row++)
        sum += filtered_row(args.source, x, y + row) * (row == 0 || row == 1 ? 3.0f : 1.0f);
    AT(args.target.pixels, index) = pack4(sum * (1.0f / 64.0f));
}

#endif
