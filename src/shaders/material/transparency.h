// Following a ray through cut-outs, blended surfaces and glass, to whatever stops it.
#ifndef SHADERS_MATERIAL_TRANSPARENCY_H
#define SHADERS_MATERIAL_TRANSPARENCY_H

#include "shaders/geometry/surface.h"
#include "shaders/material/material.h"

#define MAX_TRANSPARENT_LAYERS 64 // Past this many sheer surfaces, a ray is stopped.

STRUCT(Transparency) {
    float alpha;  // How much of the surface is there.
    float opaque; // How much of the ray it stops.
    vec3 passed;  // What goes straight on.
};

FN float alpha_from(SceneAddress scene, SurfacePoint at, vec4 color) {
    uint flags = MATERIAL_AT(scene, at).flags;
    if (has(flags, MATERIAL_ALPHA_MASK)) return color[3] < MATERIAL_AT(scene, at).alpha_cutoff ? 0.0f : 1.0f;
    return has(flags, MATERIAL_ALPHA_BLEND) ? saturate(color[3]) : 1.0f;
}

FN Transparency transparency_at(SceneAddress scene, SurfacePoint at) {
    float clear = MATERIAL_AT(scene, at).transmission;
    uint glass_textures = clear > 0.0f ? TEXTURE_BIT(MAP_TRANSMISSION) | TEXTURE_BIT(MAP_METALLIC_ROUGHNESS) : 0u;
    TextureValues textures = sample_textures(scene, sharp_lookup(at), TEXTURE_BIT(MAP_BASE_COLOR) | glass_textures);
    vec4 color = base_color_at(scene, at, textures);
    float alpha = alpha_from(scene, at, color);
    clear *= textures.of[MAP_TRANSMISSION][0] *
             (1.0f - MATERIAL_AT(scene, at).metallic * textures.of[MAP_METALLIC_ROUGHNESS][2]);
    Transparency transparency = {alpha, alpha * (1.0f - clear), splat3(1.0f - alpha) + xyz(color) * (alpha * clear)};
    return transparency;
}

STRUCT(TransparentHit) {
    Hit hit;
    vec3 tint;                // Of the surfaces passed on the way.
    bool behind_transparency; // There were some, cut-outs' holes aside.
};

// Where two triangles meet, their distances may differ by a rounding.
FN float just_past(float distance) { return distance * 1.000001f; }

#define STOP_AT_OPAQUE 2.0f
#define STOP_AT_MOSTLY_OPAQUE 0.5f // Only what is more than half opaque stops the ray.
#define STOP_AT_ANY 0.0f

// With `chance` uniform in [0, 1), a veil stops the ray as often as it is opaque, and the tint allows for that. With
// STOP_AT_OPAQUE only what is wholly opaque does, and the tint is all that the veils pass.
FN TransparentHit trace_transparent(SceneAddress scene, Ray ray, float chance) {
    Hit miss = {NONE, 0u, FAR_AWAY, vec2(0.0f, 0.0f)};
    TransparentHit traced = {miss, splat3(1.0f), false};
    bool near_non_opaque = false;
    // The solid parts are layer 0. With one call to trace(), a shader holds one copy of the walk.
    for (int layer = 0;; layer++) {
        Hit hit =
            trace_scene_layer(scene, layer == 0 ? GEOMETRY_OPAQUE : GEOMETRY_NON_OPAQUE, ray, REF(near_non_opaque));
        if (layer == 0) {
            traced.hit = hit;
            if (!near_non_opaque && !has(THE(scene).flags, SCENE_HAS_NON_OPAQUE_MESHES)) break;
            if (hit.instance != NONE && has(ray.flags, RAY_ANY_HIT)) break;
            if (hit.instance != NONE) ray.far = hit.distance;
            ray.flags &= ~RAY_ANY_HIT;
            continue;
        }
        if (hit.instance == NONE) break;
        Transparency transparency =
            transparency_at(scene, surface_point(scene, hit.instance, hit.element, hit.barycentrics));
        if (transparency.opaque >= 1.0f || chance < transparency.opaque || layer > MAX_TRANSPARENT_LAYERS) {
            traced.hit = hit;
            break;
        }
        traced.tint *= transparency.passed;
        traced.behind_transparency = traced.behind_transparency || transparency.alpha > 0.0f;
        if (chance < 1.0f) {
            traced.tint *= 1.0f / (1.0f - transparency.opaque);
            chance = minf((chance - transparency.opaque) / (1.0f - transparency.opaque), 0.99999994f);
        }
        ray.near = just_past(hit.distance);
    }
    return traced;
}

// How much light gets from `origin` to `reach` metres along `direction`.
FN vec3 transmittance(SceneAddress scene, vec3 origin, vec3 direction, float reach) {
    Ray ray = {origin, direction, 0.0f, minf(reach, THE(scene).ray_max), MASK_SHADOW, RAY_ANY_HIT};
    TransparentHit traced = trace_transparent(scene, ray, STOP_AT_OPAQUE);
    return traced.hit.instance == NONE ? traced.tint : splat3(0.0f);
}

#endif
