// Kernel: one texel of a mip level, from the level above.
#ifndef SHADERS_UPDATE_GENERATE_MIP_H
#define SHADERS_UPDATE_GENERATE_MIP_H

#include "shaders/material/texture.h"

STRUCT(GenerateMipArgs) {
    Texture texture;
    Uints mips; // The texture's own, writable. A dispatch reads one level and writes the next.
    uint level, srgb;
};

FN void generate_mip(GenerateMipArgs args, uint index) {
    uint width = level_side(args.texture.width, args.level);
    int x = 2 * to_int(index % width), y = 2 * to_int(index / width);
    vec4 mean = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int i = 0; i < 4; i++) mean += read_texel(args.texture, args.level - 1u, x + (i & 1), y + (i >> 1)) * 0.25f;
    if (args.srgb != 0u) mean = with_w(encode_srgb(xyz(mean)), mean[3]);
    AT(args.mips, AT(args.texture.mips, args.level) + index) = pack_bytes(mean);
}

#endif
