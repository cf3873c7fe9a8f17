// Kernel: exposure, white balance, tone mapping, sRGB encoding and dither, in one rectangle of a frame.
#ifndef SHADERS_POST_TONEMAP_H
#define SHADERS_POST_TONEMAP_H

#include "shaders/sampling/sampler.h"

#define TONE_MAP_NONE 0u
#define TONE_MAP_NEUTRAL 1u
#define TONE_MAP_ACES 2u
#define TONE_MAP_STANDARD 3u
#define TONE_MAP_AGX 4u

#define MIDDLE_GREY 0.18f

STRUCT(ToneMapping) {
    float exposure, contrast;
    uint tone_map;
    uint balances;
    Float3 red, green, blue; // What white balance makes of each primary, where `balances` is set.
};

STRUCT(TonemapArgs) {
    Float4s radiance;
    Uints image;
    Float4 clear_color;
    uint first_pixel, width, frame_width;
    uint opaque;
    ToneMapping mapping;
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

FN vec3 tone_map_standard(vec3 x) {
    x *= -1.590579f;
    return 1.0f - vec3(exp2f(x[0]), exp2f(x[1]), exp2f(x[2]));
}

// Sobotka's AgX in the form that Filament and three.js have: on Rec. 2020 primaries, with Wrensch's polynomial for the
// sigmoid. The colour is drawn toward grey, each channel takes the curve over 16.5 stops, and it is drawn out again.
FN vec3 tone_map_agx(vec3 color) {
    Basis rec2020_from_srgb = {vec3(0.6274f, 0.0691f, 0.0164f), vec3(0.3293f, 0.9195f, 0.0880f),
                               vec3(0.0433f, 0.0113f, 0.8956f)};
    Basis srgb_from_rec2020 = {vec3(1.6605f, -0.1246f, -0.0182f), vec3(-0.5876f, 1.1329f, -0.1006f),
                               vec3(-0.0728f, -0.0083f, 1.1187f)};
    Basis inset = {vec3(0.8566272f, 0.1373190f, 0.1118982f), vec3(0.0951212f, 0.7612420f, 0.0767994f),
                   vec3(0.0482516f, 0.1014390f, 0.8113024f)};
    Basis outset = {vec3(1.1271006f, -0.1413298f, -0.1413298f), vec3(-0.1106066f, 1.1578237f, -0.1106066f),
                    vec3(-0.0164939f, -0.0164939f, 1.2519364f)};
    vec3 x = from_basis(inset, from_basis(rec2020_from_srgb, color));
    for (int i = 0; i < 3; i++) x[i] = saturate((log2f(maxf(x[i] / MIDDLE_GREY, 1e-9f)) + 10.0f) / 16.5f);
    x = (((((x * 15.5f - 40.14f) * x + 31.96f) * x - 6.868f) * x + 0.4298f) * x + 0.1191f) * x - 0.00232f;
    x = from_basis(outset, x);
    for (int i = 0; i < 3; i++) x[i] = powf(maxf(x[i], 1e-9f), 2.2f);
    return max3(from_basis(srgb_from_rec2020, x), splat3(0.0f));
}

FN vec3 with_contrast(vec3 color, float contrast) {
    for (int i = 0; i < 3; i++)
        if (color[i] > 0.0f) color[i] = minf(MIDDLE_GREY * powf(color[i] / MIDDLE_GREY, contrast), 1e6f);
    return color;
}

// A linear colour, in which 1 is the display's white.
FN vec3 tone_mapped(ToneMapping mapping, vec3 nits) {
    vec3 color = min3(max3(nits * mapping.exposure, splat3(0.0f)), splat3(1e6f));
    Basis balance = {unpack3(mapping.red), unpack3(mapping.green), unpack3(mapping.blue)};
    if (mapping.balances != 0u) color = max3(from_basis(balance, color), splat3(0.0f));
    if (mapping.contrast != 1.0f) color = with_contrast(color, mapping.contrast);
    if (mapping.tone_map == TONE_MAP_STANDARD) color = tone_map_standard(color);
    if (mapping.tone_map == TONE_MAP_NEUTRAL) color = tone_map_neutral(color);
    if (mapping.tone_map == TONE_MAP_ACES) color = tone_map_aces(color);
    if (mapping.tone_map == TONE_MAP_AGX) color = tone_map_agx(color);
    return color;
}

FN void tonemap(TonemapArgs args, uint index) {
    uint pixel = args.first_pixel + index / args.width * args.frame_width + index % args.width;
    vec4 radiance = unpack4(AT(args.radiance, pixel)), clear = unpack4(args.clear_color);
    vec3 color = tone_mapped(args.mapping, xyz(radiance));
    float behind = saturate(1.0f - radiance[3]) * (args.opaque != 0u ? 1.0f : clear[3]);
    float alpha = saturate(radiance[3] + behind);
    // Compositors expect encoded colour, premultiplied by alpha.
    color = encode_srgb(min3((color + xyz(clear) * behind) * (1.0f / maxf(alpha, 1e-6f)), splat3(1.0f))) * alpha;
    // Less than half a step of dither breaks up bands, and leaves a colour that is exact in eight bits alone.
    float dither = (to_float(hash32(pixel) >> 24) - 127.5f) * (0.9f / (255.0f * 255.0f));
    AT(args.image, pixel) = pack_bytes(with_w(color + dither, alpha));
}

#endif
