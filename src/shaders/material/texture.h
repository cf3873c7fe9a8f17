// Texture sampling in software: wrap modes, UV transforms, mip levels and bilinear filtering.
#ifndef SHADERS_MATERIAL_TEXTURE_H
#define SHADERS_MATERIAL_TEXTURE_H

#include "shaders/layout/scene.h"

#define MAX_TEXTURE_LEVELS 16u

// `at` is at most one texel outside a coordinate that wrap_coordinate() gave.
FN uint wrap_texel(int at, uint side, uint wrap) {
    int last = to_int(side) - 1;
    if (wrap != WRAP_REPEAT) return to_uint(clampi(at, 0, last));
    return to_uint(at < 0 ? last : at > last ? 0 : at);
}

FN float wrap_coordinate(float u, uint wrap) {
    if (wrap == WRAP_REPEAT) return saturate(u - floorf(u));
    if (wrap == WRAP_MIRROR) return saturate(fabsf(u - 2.0f * floorf(0.5f * u + 0.5f)));
    return saturate(u);
}

FN uint level_side(uint side, uint level) { return maxu(side >> level, 1u); }

FN vec4 read_texel(Texture texture, uint level, int x, int y) {
    uint width = level_side(texture.width, level);
    uint at =
        wrap_texel(y, level_side(texture.height, level), texture.wrap_v) * width + wrap_texel(x, width, texture.wrap_u);
    uint bytes = level == 0u ? AT(texture.pixels, at) : AT(texture.mips, AT(texture.mips, level) + at);
    return vec4(AT(texture.decode, bytes & 255u), AT(texture.decode, bytes >> 8 & 255u),
                AT(texture.decode, bytes >> 16 & 255u), to_float(bytes >> 24) * (1.0f / 255.0f));
}

// `w` is 1 for a point of the mesh's UVs, and 0 for a difference of two.
FN vec2 into_texture(Texture texture, vec2 uv, float w) {
    vec3 point = vec3(uv[0], uv[1], w);
    return vec2(dot(unpack3(texture.u_row), point), dot(unpack3(texture.v_row), point));
}

// Bilinear, or else the nearest texel.
HOT_FN vec4 read_level(Texture texture, uint level, vec2 at, bool bilinear) {
    float x = wrap_coordinate(at[0], texture.wrap_u) * to_float(level_side(texture.width, level));
    float y = wrap_coordinate(at[1], texture.wrap_v) * to_float(level_side(texture.height, level));
    // The first tap is the lower right one, or the only one.
    int right = to_int(bilinear ? x + 0.5f : x), below = to_int(bilinear ? y + 0.5f : y);
    float s = bilinear ? x + 0.5f - to_float(right) : 1.0f, t = bilinear ? y + 0.5f - to_float(below) : 1.0f;
    vec4 sum = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (int i = 0; i < (bilinear ? 4 : 1); i++) {
        float weight = ((i & 1) == 0 ? s : 1.0f - s) * (i < 2 ? t : 1.0f - t);
        sum += read_texel(texture, level, right - (i & 1), below - (i >> 1)) * weight;
    }
    return sum;
}

// `uv_area` is the lookup's footprint in the mesh's UVs, and chooses the mip level. The nearest texel is taken unless
// `bilinear` is set and the texture allows it.
FN vec4 read_texture(Texture texture, vec2 uv, float uv_area, bool bilinear) {
    float stretch = fabsf(texture.u_row.x * texture.v_row.y - texture.u_row.y * texture.v_row.x);
    float texels = uv_area * stretch * to_float(texture.width * texture.height);
    int exponent = to_int(float_bits(texels) >> 23 & 255u) - 127;
    uint level = to_uint(clampi(exponent / 2, 0, to_int(texture.levels) - 1));
    return read_level(texture, level, into_texture(texture, uv, 1.0f), bilinear && texture.nearest == 0u);
}

#endif
