// Kernel: resamples the tone-mapped image to the size and format that a window or a program wants.
#ifndef SHADERS_POST_BLIT_OUTPUT_H
#define SHADERS_POST_BLIT_OUTPUT_H

#include "shaders/light/lightmap.h"

STRUCT(BlitOutputArgs) {
    Uints image, target;
    uint image_width, image_height;
    uint width, height;
    uint blue_first, linear;
};

FN void blit_output(BlitOutputArgs args, uint index) {
    vec2 scale =
        vec2(to_float(args.image_width) / to_float(args.width), to_float(args.image_height) / to_float(args.height));
    uint column = index % args.width, row = index / args.width;
    BilinearTaps taps =
        bilinear_taps((vec2(to_float(column), to_float(row)) + 0.5f) * scale, args.image_width, args.image_height);
    vec4 color = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int i = 0; i < 4; i++) color += unpack_bytes(AT(args.image, taps.texels[i])) * taps.weights[i];
    if (args.linear != 0u && color[3] > 0.0f)
        for (int i = 0; i < 3; i++) color[i] = linear_from_srgb(color[i] / color[3]) * color[3];
    AT(args.target, index) = pack_bytes(args.blue_first != 0u ? vec4(color[2], color[1], color[0], color[3]) : color);
}

#endif
