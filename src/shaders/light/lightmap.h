// Reading baked light: a surface's lightmap, or the probes where it has none.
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
STRUCT(BilinearTaps) {
    uint texels[4];
    vec4 weights;
};

// A GPU's filter has 8 bits of fraction. A chart that lies on one row of centres relies on that to read no other.
FN float filter_fraction(float t) { return t < 1.0f / 512.0f ? 0.0f : t > 511.0f / 512.0f ? 1.0f : t; }

FN BilinearTaps bilinear_taps(vec2 position, uint width, uint height) {
    float x = clampf(position[0] - 0.5f, 0.0f, to_float(width - 1u)),
          y = clampf(position[1] - 0.5f, 0.0f, to_float(height - 1u));
    uint left = to_uint(x), top = to_uint(y);
    uint right = minu(left + 1u, width - 1u), bottom = minu(top + 1u, height - 1u);
    float s = filter_fraction(x - to_float(left)), t = filter_fraction(y - to_float(top));
    BilinearTaps taps = {{top * width + left, top * width + right, bottom * width + left, bottom * width + right},
                         vec4((1.0f - s) * (1.0f - t), s * (1.0f - t), (1.0f - s) * t, s * t)};
    return taps;
}

// A directional lightmap's shading of a normal. `mean` is the mean direction of the light: 2/3 long under a uniform
// sky, which shades as half-Lambert, and 1 long under a single light, which shades by the cosine.
FN float directional_response(vec3 mean, vec3 normal) {
    float cosine = dot(unit_or(mean, normal), normal);
    return lerp(0.5f + 0.5f * cosine, maxf(cosine, 0.0f), saturate(3.0f * length(mean) - 2.0f)) + 0.02f;
}

STRUCT(PageLight) { vec3 light, mean_direction; };

FN PageLight fetch_page(UintTable light, UintTable direction, BilinearTaps taps) {
    PageLight fetched = {splat3(0.0f), splat3(-1.0f)};
    for (int i = 0; i < 4; i++) {
        uint red_green = AT(light, 2u * taps.texels[i]), blue = AT(light, 2u * taps.texels[i] + 1u);
        fetched.light +=
            vec3(half_to_float(red_green & 0xffffu), half_to_float(red_green >> 16), half_to_float(blue & 0xffffu)) *
            taps.weights[i];
        if (!is_null(direction))
            fetched.mean_direction += xyz(unpack_bytes(AT(direction, taps.texels[i]))) * (2.0f * taps.weights[i]);
    }
    return fetched;
}

FN PageLight fetch_groups(SceneAddress scene, GroupRange groups, BilinearTaps taps, vec3 position) {
    PageLight sum = {splat3(0.0f), splat3(0.0f)};
    for (uint i = groups.first; i < groups.first + groups.count; i++) {
        GroupPage group = AT(THE(scene).group_pages, i);
        vec3 weight = unpack3(group.weight) * daylight_weight(scene, group.daylight, position);
        if (WITH_WEATHER && largest(weight) == 0.0f) continue;
        PageLight fetched = fetch_page(group.light, group.direction, taps);
        vec3 light = fetched.light * weight;
        sum.light += light;
        if (!is_null(group.direction)) sum.mean_direction += fetched.mean_direction * luminance(light);
    }
    sum.mean_direction *= 1.0f / maxf(luminance(sum.light), 1e-30f);
    return sum;
}

// Irradiance / pi from a surface's lightmap, for its normal after normal mapping.
FN vec3 lightmap_irradiance(SceneAddress scene, SurfaceInteraction surface, vec3 mapped_normal) {
    uint index = page_of(scene, surface);
    if (index == NONE) return splat3(0.0f);
    Page page = AT(THE(scene).pages, index);
    BilinearTaps taps = bilinear_taps(page_position(scene, surface.at, surface.back), page.width, page.height);
    bool blends = WITH_GROUPS && page.groups.first != NONE;
    PageLight fetched = blends ? fetch_groups(scene, page.groups, taps, surface.position)
                               : fetch_page(page.light, page.direction, taps);
    vec3 light = fetched.light, mean = fetched.mean_direction;
    if (!is_null(page.direction))
        light *= minf(directional_response(mean, mapped_normal) / directional_response(mean, surface.normal), 4.0f);
    return blends ? light : light * page.scale;
}

STRUCT(BakedLight) {
    bool known; // It then holds the environment, the emitters and all indirect light.
    vec3 light; // Irradiance / pi.
    uint bake;  // It also holds the direct light of the analytic lights with this `bake`. NONE for none.
};

FN BakedLight no_baked_light(void) {
    BakedLight baked = {false, splat3(0.0f), NONE};
    return baked;
}

// From the surface's lightmap. Where it has none and probes are to light it, that is `known` but not yet read.
HOT_FN BakedLight lightmap_light(SceneAddress scene, SurfaceInteraction surface, vec3 mapped_normal) {
    if (!WITH_BAKED_LIGHT) return no_baked_light();
    uint bake = INSTANCE(scene, surface.at.instance).bake;
    BakedLight baked = {bake != NONE || !is_null(THE(scene).probe_volumes), splat3(0.0f), bake};
    if (bake != NONE) baked.light = lightmap_irradiance(scene, surface, mapped_normal);
    return baked;
}

// Whether baked light already holds a light's direct light. `light` is a LightSample's index.
FN bool already_baked(SceneAddress scene, BakedLight baked, uint light) {
    if (light == NONE) return baked.known;
    if (baked.bake == NONE) return false;
    uint bake = AT(THE(scene).lights, light).bake;
    return bake == SEVERAL_BAKES ? AT(THE(scene).holds_sun, baked.bake) != 0u : bake == baked.bake;
}

#endif
