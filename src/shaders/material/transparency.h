// Transparency: tracing a ray through alpha-masked, alpha-blended and transmissive surfaces, to the one that stops it.
#ifndef SHADERS_MATERIAL_TRANSPARENCY_H
#define SHADERS_MATERIAL_TRANSPARENCY_H

#include "shaders/geometry/surface.h"
#include "shaders/material/material.h"

#define MAX_TRANSPARENT_LAYERS 64 // A ray stops after this many non-opaque surfaces.

STRUCT(Transparency) {
    float alpha;        // Coverage: how much of the surface is there.
    float opacity;      // The share that is there and is not transmissive.
    vec3 transmittance; // Of light that goes straight on.
};

FN float alpha_from(SceneAddress scene, SurfacePoint at, vec4 color) {
    uint flags = MATERIAL_AT(scene, at).flags;
    if (has(flags, MATERIAL_ALPHA_MASK)) return color[3] < MATERIAL_AT(scene, at).alpha_cutoff ? 0.0f : 1.0f;
    return has(flags, MATERIAL_ALPHA_BLEND) ? saturate(color[3]) : 1.0f;
}

FN Transparency transparency_at(SceneAddress scene, SurfacePoint at) {
    float transmission = MATERIAL_AT(scene, at).transmission;
    uint glass_textures =
        transmission > 0.0f ? TEXTURE_BIT(TEXTURE_TRANSMISSION) | TEXTURE_BIT(TEXTURE_METALLIC_ROUGHNESS) : 0u;
    TextureValues textures = sample_textures(scene, sharp_lookup(at), TEXTURE_BIT(TEXTURE_BASE_COLOR) | glass_textures);
    vec4 color = base_color_at(scene, at, textures);
    float alpha = alpha_from(scene, at, color);
    transmission *= textures.of[TEXTURE_TRANSMISSION][0] *
                    (1.0f - MATERIAL_AT(scene, at).metallic * textures.of[TEXTURE_METALLIC_ROUGHNESS][2]);
    Transparency transparency = {alpha, alpha * (1.0f - transmission),
                                 splat3(1.0f - alpha) + xyz(color) * (alpha * transmission)};
    return transparency;
}

STRUCT(TransparentHit) {
    Hit hit;
    vec3 transmittance;       // Of the surfaces passed on the way.
    bool behind_transparency; // It passed some, not counting an alpha mask's holes.
};

// Where a ray goes on from a hit. Two triangles that meet may both be hit, a rounding apart, and must count once.
FN float next_distance(float distance) { return distance * 1.000001f; }

#define STOP_AT_OPAQUE 2.0f
#define STOP_AT_MOSTLY_OPAQUE 0.5f // Only what is more than half opaque stops the ray.
#define STOP_AT_ANY 0.0f
#define STOP_EVEN_AT_HOLES (-1.0f)

// With `u` uniform in [0, 1), this is stochastic transparency: a surface stops the ray with the probability of its
// opacity, and the transmittance is weighted for that. With STOP_AT_OPAQUE, only opaque surfaces stop it.
// Past the distance `bulb_start`, the ray ignores surfaces that glow. That must be FAR_AWAY with RAY_ANY_HIT.
FN TransparentHit trace_past_bulb(SceneAddress scene, Ray ray, float u, float bulb_start) {
    Hit miss = {NONE, 0u, FAR_AWAY, vec2(0.0f, 0.0f)};
    TransparentHit traced = {miss, splat3(1.0f), false};
    bool near_non_opaque = false;
    float near = ray.near;
    // Opaque geometry comes first. With one call to trace(), a shader holds one copy of the traversal.
    uint layer = GEOMETRY_OPAQUE;
    for (int turn = 0;; turn++) {
        Hit hit = trace_scene_layer(scene, layer, ray, REF(near_non_opaque));
        if (bulb_start < FAR_AWAY && hit.instance != NONE && hit.distance > bulb_start &&
            turn <= MAX_TRANSPARENT_LAYERS &&
            glows_at(scene, surface_point(scene, hit.instance, hit.element, hit.barycentrics))) {
            ray.near = next_distance(hit.distance);
            continue;
        }
        if (layer == GEOMETRY_OPAQUE) {
            traced.hit = hit;
            if (!near_non_opaque && !has(THE(scene).flags, SCENE_HAS_NON_OPAQUE_MESHES)) break;
            if (hit.instance != NONE && has(ray.flags, RAY_ANY_HIT)) break;
            if (hit.instance != NONE) ray.far = hit.distance;
            ray.near = near;
            ray.flags &= ~RAY_ANY_HIT;
            layer = GEOMETRY_NON_OPAQUE;
            continue;
        }
        if (hit.instance == NONE) break;
        Transparency transparency =
            transparency_at(scene, surface_point(scene, hit.instance, hit.element, hit.barycentrics));
        if (transparency.opacity >= 1.0f || u < transparency.opacity || turn > MAX_TRANSPARENT_LAYERS) {
            traced.hit = hit;
            break;
        }
        traced.transmittance *= transparency.transmittance;
        traced.behind_transparency = traced.behind_transparency || transparency.alpha > 0.0f;
        if (u < 1.0f) {
            traced.transmittance *= 1.0f / (1.0f - transparency.opacity);
            u = minf((u - transparency.opacity) / (1.0f - transparency.opacity), 0.99999994f);
        }
        ray.near = next_distance(hit.distance);
    }
    return traced;
}

FN TransparentHit trace_transparent(SceneAddress scene, Ray ray, float u) {
    return trace_past_bulb(scene, ray, u, FAR_AWAY);
}

#endif
