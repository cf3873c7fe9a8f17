// Kernel: one texel of a mip level, from the level above. Each level keeps the mean of the image.
#ifndef SHADERS_UPDATE_GENERATE_MIP_H
#define SHADERS_UPDATE_GENERATE_MIP_H

#include "shaders/material/texture.h"

STRUCT(GenerateMipArgs) {
    Texture texture;
    Uints mips; // The texture's own, writable. A dispatch reads one level and writes the next.
    uint level, srgb;
};

// The weights of the three texels above, from twice `at` on. Along an odd side, a texel covers more than two of them.
FN vec3 box_weights(uint at, uint side, uint side_above) {
    if (side_above != 2u * side + 1u) return side_above == 1u ? vec3(1.0f, 0.0f, 0.0f) : vec3(0.5f, 0.5f, 0.0f);
    return vec3(to_float(side - at), to_float(side), to_float(at + 1u)) * (1.0f / to_float(side_above));
}

FN void generate_mip(GenerateMipArgs args, uint index) {
    uint width = level_side(args.texture.width, args.level), x = index % width, y = index / width;
    vec3 columns = box_weights(x, width, level_side(args.texture.width, args.level - 1u));
    vec3 rows =
        box_weights(y, level_side(args.texture.height, args.level), level_side(args.texture.height, args.level - 1u));
    vec4 mean = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int i = 0; i < 9; i++) {
        float weight = columns[i % 3] * rows[i / 3];
        if (weight > 0.0f)
            mean += read_texel(args.texture, args.level - 1u, 2 * to_int(x) + i % 3, 2 * to_int(y) + i / 3) * weight;
    }
    if (args.srgb != 0u) mean = with_w(encode_srgb(xyz(mean)), mean[3]);
    AT(args.mips, AT(args.texture.mips, args.level) + index) = pack_bytes(mean);
}

#endif
