// Kernel: from radiance to a finished sRGB picture.
#ifndef KERNELS_DEVELOP_PIXELS_H
#define KERNELS_DEVELOP_PIXELS_H

#include "kernels/dice.h"

#define TONE_MAP_NONE 0u
#define TONE_MAP_NEUTRAL 1u
#define TONE_MAP_ACES 2u

STRUCT(DevelopPixelsArgs) {
    Float4s radiance;
    Uints picture;
    float exposure;
    uint tone_map;
};

// The Khronos PBR Neutral tone mapper, 2024.
FN vec3 tone_map_neutral(vec3 color) {
    float fresnel = 0.04f, knee = 0.8f - fresnel, desaturation = 0.15f;
    float least = -largest(-color);
    color -= least < 2.0f * fresnel ? least - square(least) / (4.0f * fresnel) : fresnel;
    float peak = largest(color);
    if (peak <= knee) return color;
    float compressed = 1.0f - square(1.0f - knee) / (peak + 1.0f - 2.0f * knee);
    return lerp3(splat3(compressed), color * (compressed / peak), 1.0f / (desaturation * (peak - compressed) + 1.0f));
}

// Narkowicz's fit, "ACES Filmic Tone Mapping Curve", 2016.
FN vec3 tone_map_aces(vec3 x) { return x * (x * 2.51f + 0.03f) / (x * (x * 2.43f + 0.59f) + 0.14f); }

FN void develop_pixels(DevelopPixelsArgs args, uint index) {
    vec3 color = min3(max3(xyz(unpack4(AT(args.radiance, index))) * args.exposure, splat3(0.0f)), splat3(1e6f));
    if (args.tone_map == TONE_MAP_NEUTRAL) color = tone_map_neutral(color);
    if (args.tone_map == TONE_MAP_ACES) color = tone_map_aces(color);
    // Less than half a step of dither breaks up bands, and leaves a colour that is exact in eight bits alone.
    float dither = (to_float(hash32(index) >> 24) - 127.5f) * (0.9f / (255.0f * 255.0f));
    AT(args.picture, index) = pack_bytes(with_w(encode_srgb(color) + dither, 1.0f));
}

#endif
