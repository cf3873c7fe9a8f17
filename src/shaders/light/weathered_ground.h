// What rain and snow leave on a surface that is open to them: a darker colour under a film of water, puddles, and snow.
//
// Lekner and Dorf, "Why some things are darker when wet", 1988.
#ifndef SHADERS_LIGHT_WEATHERED_GROUND_H
#define SHADERS_LIGHT_WEATHERED_GROUND_H

#include "shaders/geometry/shelter_map.h"
#include "shaders/light/clouds.h"
#include "shaders/material/bsdf.h"
#include "shaders/sampling/sampler.h"

#define GROUND_TILE 10.0f // In metres. A puddle or a patch of snow is about a tenth as wide.
#define WATER_IOR 1.33f
#define TRAPPED_SHARE 0.58f  // What a film of water reflects back down, of the diffuse light that comes up through it.
#define FILM_ROUGHNESS 0.51f // A film follows the grain of what it lies on. A smoother one would need rays of its own.
#define PUDDLE_SHARE 0.2f    // Of level ground that is soaked.
#define SNOW_ALBEDO 0.85f
#define SNOW_DEPTH 0.15f   // In metres, where it is deepest.
#define RIPPLE_WIDTH 0.25f // In metres: how far the ring of one drop spreads.

FN bool has_weathered_ground(SceneAddress scene) {
    return has_weather(scene) && WEATHER(scene).wetness + WEATHER(scene).snow_cover > 0.0f;
}

FN vec2 ground_place(SceneAddress scene, vec3 position) {
    return vec2(position[0], position[2]) * (1.0f / GROUND_TILE) + unpack2(WEATHER(scene).ground_offset);
}

// From 0 to 1. Water and snow gather where it is low.
FN float ground_relief(SceneAddress scene, vec3 position) {
    Float4Table noise = WEATHER(scene).noise;
    vec2 at = ground_place(scene, position);
    return lerp(tiled_noise(noise, at), tiled_noise(noise, vec2(at[1], at[0]) * 5.0f), 0.15f);
}

// Snow that lies on a voxel shows on its sides too, as far down as it is deep. Or else a hill would be striped.
FN bool is_snow_cap(SceneAddress scene, SurfaceInteraction surface, float relief) {
    if (!is_volume(scene, surface.at.instance) || WEATHER(scene).snow_cover == 0.0f || fabsf(surface.normal[1]) > 0.25f)
        return false;
    float depth = minf(SNOW_DEPTH * square(WEATHER(scene).snow_cover) * (1.0f - 0.5f * relief), length(surface.ab));
    vec2 up = vec2(surface.ab[1] / dot(surface.ab, surface.ab), surface.ac[1] / dot(surface.ac, surface.ac)) * depth;
    VoxelTree tree = VOLUME(scene, INSTANCE(scene, surface.at.instance).material).tree;
    return slot_at(tree, cell_under(surface.at.a, surface.at.barycentrics + up)) == 0u;
}

// It slides off what is steep.
FN float snow_on(SceneAddress scene, SurfaceInteraction surface, vec3 normal, float relief) {
    float up = is_snow_cap(scene, surface, relief) ? 1.0f : normal[1];
    return saturate(4.0f * (1.25f * WEATHER(scene).snow_cover * smooth_step(0.25f, 0.65f, up) - relief));
}

FN float water_on(SceneAddress scene, vec3 normal) {
    return WEATHER(scene).wetness * saturate(3.0f * dot(normal, unpack3(WEATHER(scene).fell_from)));
}

HOT_FN Bsdf darkened(Bsdf bsdf, float water) {
    vec3 dry = min3(bsdf.diffuse_albedo, splat3(1.0f));
    bsdf.diffuse_albedo = lerp3(dry, dry * (1.0f - TRAPPED_SHARE) / (1.0f - dry * TRAPPED_SHARE), water);
    return bsdf;
}

HOT_FN Bsdf snowed_on(Bsdf bsdf, vec3 smooth_normal, float snow) {
    bsdf = bsdf_scaled(bsdf, splat3(1.0f - snow));
    bsdf.diffuse_albedo += SNOW_ALBEDO * snow;
    bsdf.normal = unit_or(lerp3(bsdf.normal, smooth_normal, snow), smooth_normal);
    return bsdf;
}

// Each cell of a grid has a drop land at its middle twice a second, at a time of its own. Returns the water's slope.
FN vec3 ripples_at(SceneAddress scene, vec3 position, float width) {
    vec3 slope = splat3(0.0f);
    float resolved = 1.0f - 8.0f * width / RIPPLE_WIDTH;
    for (uint layer = 0u; layer < 3u && resolved > 0.0f; layer++) {
        vec2 at = ground_place(scene, position) * (GROUND_TILE / RIPPLE_WIDTH) + vec2(0.37f, 0.61f) * to_float(layer);
        ivec3 cell = floor_to_ints(vec3(at[0], at[1], 0.0f));
        vec4 random = unpack_bytes(hash32(to_uint(cell[0]) + hash32(to_uint(cell[1]) + 977u * layer)));
        if (random[3] > WEATHER(scene).rain) continue;
        vec2 within = fraction2(at) - 0.35f - vec2(random[0], random[1]) * 0.3f;
        float age = 2.0f * WEATHER(scene).seconds + random[2], radius = length(vec3(within[0], 0.0f, within[1]));
        age -= floorf(age);
        float past_front = (radius - 0.25f * age) * 10.0f;
        slope += vec3(within[0], 0.0f, within[1]) *
                 (past_front * square(saturate(1.0f - square(past_front))) * square(1.0f - age) / maxf(radius, 1e-3f));
    }
    return slope * (0.5f * resolved);
}

// The normal of a level surface of glass or water, which is not itself traced for shelter.
FN vec3 rained_on(SceneAddress scene, SurfaceInteraction surface, vec3 normal, float width) {
    Uints map = WEATHER(scene).shelter_map;
    bool has_ripples =
        WEATHER(scene).rain > 0.0f && surface.geometric_normal[1] > 0.99f && is_unsheltered(map, surface.position);
    return has_ripples ? normalize(normal + ripples_at(scene, surface.position, width)) : normal;
}

// Wind leaves snow in low drifts.
FN vec3 drifted_normal(SceneAddress scene, SurfaceInteraction surface) {
    Float4Table noise = WEATHER(scene).noise;
    vec2 at = ground_place(scene, surface.position) * 3.0f, step = vec2(2.0f / to_float(NOISE_SIDE), 0.0f);
    vec3 slope = vec3(tiled_noise(noise, at + step), 0.0f, tiled_noise(noise, at + vec2(step[1], step[0])));
    return normalize(surface.normal - (slope - vec3(1.0f, 0.0f, 1.0f) * tiled_noise(noise, at)) * 0.5f);
}

// The specular lobe becomes that of water, by `share`. Its albedo is a fit, since a matt scene has no DFG table.
HOT_FN Bsdf under_water(Bsdf bsdf, vec3 wo, float roughness, float share) {
    float f0 = f0_from_ior(WATER_IOR), cosine = maxf(dot(bsdf.normal, wo), MIN_VIEW_COSINE);
    float reflected = lerp(f0, 1.0f, fresnel_weight(WATER_IOR, cosine) * square(1.0f - roughness)) * share;
    bsdf.diffuse_albedo *= saturate(1.0f - reflected) / maxf(1.0f - largest(bsdf.specular_albedo) * share, 0.1f);
    bsdf.specular_albedo = bsdf.specular_albedo * (1.0f - share) + reflected;
    bsdf.f0 = lerp3(bsdf.f0, splat3(f0), share);
    bsdf.f90 = lerp3(bsdf.f90, splat3(1.0f), share);
    bsdf.ior = WATER_IOR;
    bsdf.alpha = ggx_alpha(roughness);
    return bsdf;
}

// For a path's vertex, which shows no puddles.
HOT_FN Bsdf weathered_roughly(SceneAddress scene, SurfaceInteraction surface, Bsdf bsdf) {
    Uints map = WEATHER(scene).shelter_map;
    if (!is_unsheltered(map, surface.position)) return bsdf;
    return snowed_on(darkened(bsdf, water_on(scene, surface.normal)), surface.normal,
                     snow_on(scene, surface, surface.normal, ground_relief(scene, surface.position)));
}

// For what a camera sees. `width` is the pixel's there.
HOT_FN Bsdf weathered(SceneAddress scene, SurfaceInteraction surface, Bsdf bsdf, vec3 wo, float width) {
    float relief = ground_relief(scene, surface.position), water = water_on(scene, surface.normal);
    float snow = snow_on(scene, surface, normalize(surface.normal + bsdf.normal), relief);
    // Puddles that a pixel would not resolve dry up, rather than sparkle.
    float level = smooth_step(0.99f, 0.998f, surface.geometric_normal[1]);
    float resolved = saturate(1.0f - width / (0.05f * GROUND_TILE * maxf(wo[1], 1e-3f)));
    float pooling = saturate(2.0f * water - 1.0f) * level, depth = pooling * resolved * PUDDLE_SHARE - relief;
    bool is_metal = largest(bsdf.f0) > 0.2f, is_puddle = depth > 0.0f && snow == 0.0f && !is_metal;

    bsdf = darkened(darkened(bsdf, water), smooth_step(-0.15f, 0.05f, depth) * pooling * 0.7f);
    if (is_puddle) {
        bsdf.normal =
            specular_normal(normalize(surface.geometric_normal + ripples_at(scene, surface.position, width)), wo);
    }
    bool has_film = water > 0.0f && !is_metal && bsdf.alpha > ggx_alpha(FILM_ROUGHNESS);
    if (is_puddle || has_film)
        bsdf = under_water(bsdf, wo, is_puddle ? 0.0f : lerp(sqrtf(bsdf.alpha), FILM_ROUGHNESS, water),
                           is_puddle ? 1.0f : water);
    return snow > 0.0f ? snowed_on(bsdf, drifted_normal(scene, surface), snow) : bsdf;
}

#endif
