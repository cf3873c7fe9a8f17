// Reading baked light.
#ifndef SHADERS_LIGHT_LIGHTMAP_H
#define SHADERS_LIGHT_LIGHTMAP_H

#include "shaders/light/probe_volume.h"

FN uint page_of(SceneAddress scene, SurfaceInteraction surface) {
    return INSTANCE(scene, surface.at.instance).sides[surface.back ? 1 : 0].page;
}

// Where on its page a point lies, in texels.
FN vec2 page_position(SceneAddress scene, SurfacePoint at, bool back) {
    PageTransform side = INSTANCE(scene, at.instance).sides[back ? 1 : 0];
    Float2Table uvs = INSTANCE(scene, at.instance).lightmap_uvs;
    return INTERPOLATE(unpack2, uvs, at) * unpack2(side.scale) + unpack2(side.offset);
}

// The four texels of a bilinear fetch, and their weights.
STRUCT(Taps) {
    uint texels[4];
    vec4 weights;
};

FN Taps taps_at(vec2 position, uint width, uint height) {
    float x = clampf(position[0] - 0.5f, 0.0f, to_float(width - 1u)),
          y = clampf(position[1] - 0.5f, 0.0f, to_float(height - 1u));
    uint left = to_uint(x), top = to_uint(y);
    uint right = minu(left + 1u, width - 1u), bottom = minu(top + 1u, height - 1u);
    float s = x - to_float(left), t = y - to_float(top);
    Taps taps = {{top * width + left, top * width + right, bottom * width + left, bottom * width + right},
                 vec4((1.0f - s) * (1.0f - t), s * (1.0f - t), (1.0f - s) * t, s * t)};
    return taps;
}

// How a normal takes light whose mean direction is `mean`. That has length 2/3 for an even sky, which a tilt only
// dims by the part that it turns from, and length 1 for a single lamp.
FN float directional_response(vec3 mean, vec3 normal) {
    float cosine = dot(unit_or(mean, normal), normal);
    return lerp(0.5f + 0.5f * cosine, maxf(cosine, 0.0f), saturate(3.0f * length(mean) - 2.0f)) + 0.02f;
}

// Irradiance / pi on a lightmapped surface whose normal a map has turned to `bumped`.
FN vec3 lightmap_light(SceneAddress scene, SurfaceInteraction surface, vec3 mapped_normal) {
    uint index = page_of(scene, surface);
    if (index == NONE) return splat3(0.0f);
    Page page = AT(THE(scene).pages, index);
    Taps taps = taps_at(page_position(scene, surface.at, surface.back), page.width, page.height);
    vec3 light = splat3(0.0f), mean = splat3(-1.0f);
    for (int i = 0; i < 4; i++) {
        uint red_green = AT(page.light, 2u * taps.texels[i]), blue = AT(page.light, 2u * taps.texels[i] + 1u);
        light +=
            vec3(half_to_float(red_green & 0xffffu), half_to_float(red_green >> 16), half_to_float(blue & 0xffffu)) *
            taps.weights[i];
        if (!is_null(page.direction))
            mean += xyz(unpack_bytes(AT(page.direction, taps.texels[i]))) * (2.0f * taps.weights[i]);
    }
    if (!is_null(page.direction))
        light *= minf(directional_response(mean, mapped_normal) / directional_response(mean, surface.normal), 4.0f);
    return light * page.scale;
}

STRUCT(BakedLight) {
    bool known; // If so, it has the sky, the emitters and all bounces.
    vec3 light; // Irradiance / pi.
    uint bake;  // It also has the direct light of this bake's lamps; NONE for no lamps.
};

FN BakedLight no_baked_light(void) {
    BakedLight baked = {false, splat3(0.0f), NONE};
    return baked;
}

// From the surface's lightmap, or else from the probes.
FN BakedLight baked_light(SceneAddress scene, SurfaceInteraction surface) {
    uint bake = INSTANCE(scene, surface.at.instance).bake;
    if (bake == NONE && is_null(THE(scene).probe_volume.probes)) return no_baked_light();
    vec3 light = bake == NONE ? probe_light(scene, offset_ray_origin(surface), surface.normal)
                              : lightmap_light(scene, surface, surface.normal);
    BakedLight baked = {true, light, bake};
    return baked;
}

// Whether baked light already holds what a light sample gives. `lamp` is NONE for an emitter or the sky.
FN bool already_baked(SceneAddress scene, BakedLight baked, uint lamp) {
    if (lamp == NONE) return baked.known;
    return baked.bake != NONE && AT(THE(scene).lights, lamp).bake == baked.bake;
}

#endif
