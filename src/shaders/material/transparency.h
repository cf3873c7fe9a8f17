// Transparency: tracing a ray through alpha-masked, alpha-blended and transmissive surfaces, to the one that stops it.
//
// These rays go straight through all glass, so a window lets the sun in however it was modelled, and focuses nothing.
#ifndef SHADERS_MATERIAL_TRANSPARENCY_H
#define SHADERS_MATERIAL_TRANSPARENCY_H

#include "shaders/material/dfg_lookup.h"
#include "shaders/material/glass.h"

#define MAX_TRANSPARENT_LAYERS 64 // A ray stops after this many non-opaque surfaces.

STRUCT(Transparency) {
    float alpha;                   // Coverage: how much of the surface is there.
    float opacity;                 // The share that is there and is not transmissive.
    vec3 transmittance;            // Of light that goes straight on, if glass reflected none.
    float transmission, roughness; // The material's, with their textures.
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
    transmission *= textures.of[TEXTURE_TRANSMISSION][0];
    float glass = transmission * (1.0f - MATERIAL_AT(scene, at).metallic * textures.of[TEXTURE_METALLIC_ROUGHNESS][2]);
    Transparency transparency = {
        alpha, alpha * (1.0f - glass), splat3(1.0f - alpha) + glass_tint(scene, at, xyz(color)) * (alpha * glass),
        transmission, MATERIAL_AT(scene, at).roughness * textures.of[TEXTURE_METALLIC_ROUGHNESS][1]};
    return transparency;
}

// What the dielectric and a clearcoat reflect of the light that glass would pass, by their factors alone.
FN float glass_reflectance(SceneAddress scene, SurfacePoint at, float roughness, float cosine) {
    Dfg dfg = dfg_lookup(THE(scene).dfg, MATERIAL_AT(scene, at).ior, roughness, cosine);
    float f0 = minf(largest(unpack3(MATERIAL_AT(scene, at).f0)), 1.0f);
    float reflectance = saturate(MATERIAL_AT(scene, at).specular * lerp(dfg.dielectric, dfg.white, f0));
    if (!WITH_LAYERS || MATERIAL_AT(scene, at).clearcoat == 0.0f) return reflectance;
    float coat = clearcoat_dfg(THE(scene).dfg, MATERIAL_AT(scene, at).clearcoat_roughness, cosine);
    return lerp(reflectance, 1.0f, MATERIAL_AT(scene, at).clearcoat * coat);
}

STRUCT(TransparentHit) {
    Hit hit;
    vec3 transmittance;       // Of the surfaces and the solids passed on the way.
    bool behind_transparency; // It passed some, not counting an alpha mask's holes.
    bool refracts;            // It ended at glass that bends it, so its path may go on by the transmission lobe.
    bool by_chance;           // Another `u` might have ended it elsewhere.
};

// Where a ray goes on from a hit. Two triangles that meet may both be hit, a rounding apart, and must count once.
FN float next_distance(float distance) { return distance * 1.000001f; }

#define STOP_AT_OPAQUE 2.0f
// For rays that test the geometry and carry no light. Each is 2 less than the opacity that it lets through.
#define STOP_AT_MOSTLY_OPAQUE (-1.5f)
#define STOP_AT_ANY (-2.0f)
#define STOP_EVEN_AT_HOLES (-3.0f)

// With `u` uniform in [0, 1), this is stochastic transparency: a surface stops the ray with the probability of its
// opacity and of its glass's reflection, and the transmittance is weighted for that. If the ray `refracts`, glass that
// bends light stops it too. With STOP_AT_OPAQUE, only opaque surfaces stop it.
// Past the distance `bulb_start`, the ray ignores surfaces that glow. That must be FAR_AWAY with RAY_ANY_HIT.
FN TransparentHit trace_layers(SceneAddress scene, Ray ray, float u, float bulb_start, bool refracts) {
    Hit miss = {NONE, 0u, FAR_AWAY, vec2(0.0f, 0.0f)};
    TransparentHit traced = {miss, splat3(1.0f), false, false, false};
    bool carries_light = u >= 0.0f;
    if (!carries_light) u += 2.0f;
    Medium medium = in_air();
    bool near_non_opaque = false;
    float near = ray.near;
    // Opaque geometry comes first. With one call to trace(), a shader holds one copy of the traversal.
    uint layer = GEOMETRY_OPAQUE;
    for (int turn = 0;; turn++) {
        Hit hit = trace_scene_layer(scene, layer, ray, REF(near_non_opaque));
        if (WITH_EMISSION && bulb_start < FAR_AWAY && hit.instance != NONE && hit.distance > bulb_start &&
            turn <= MAX_TRANSPARENT_LAYERS &&
            glows_at(scene, surface_point(scene, hit.instance, hit.element, hit.barycentrics))) {
            ray.near = next_distance(hit.distance);
            continue;
        }
        if (layer == GEOMETRY_OPAQUE) {
            traced.hit = hit;
            if (!WITH_TRANSPARENCY || (!near_non_opaque && !has(THE(scene).flags, SCENE_HAS_NON_OPAQUE_MESHES))) break;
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
        float stops = transparency.opacity;
        bool bends = false;
        if (carries_light && (transparency.transmission > 0.0f || is_thick(scene, hit.instance))) {
            SurfaceInteraction surface = surface_hit(scene, hit, ray.direction);
            traced.transmittance *= medium_reach(scene, REF(medium), surface, hit.distance);
            medium_cross(scene, REF(medium), surface);
            float reflectance =
                glass_reflectance(scene, surface.at, transparency.roughness, -dot(surface.normal, ray.direction));
            transparency.transmittance =
                lerp3(transparency.transmittance, splat3(1.0f - transparency.alpha), reflectance);
            stops = lerp(stops, transparency.alpha, reflectance);
            bends = refracts && bends_light(scene, hit.instance) &&
                    !rests_on_next(surface, ray.direction, ray.far - hit.distance);
        }
        if (bends) {
            stops = transparency.alpha;
            transparency.transmittance = splat3(1.0f - stops);
        }
        traced.by_chance = traced.by_chance || (stops > 0.0f && stops < 1.0f);
        if (transparency.opacity >= 1.0f || u < stops || turn > MAX_TRANSPARENT_LAYERS) {
            traced.hit = hit;
            traced.refracts = bends;
            break;
        }
        traced.transmittance *= transparency.transmittance;
        traced.behind_transparency = traced.behind_transparency || transparency.alpha > 0.0f;
        if (u < 1.0f) {
            traced.transmittance *= 1.0f / (1.0f - stops);
            u = minf((u - stops) / (1.0f - stops), 0.99999994f);
        }
        ray.near = next_distance(hit.distance);
    }
    // It may end within a solid, at a surface or a light. The sky is outside them all.
    float end = traced.hit.instance != NONE ? traced.hit.distance : ray.far;
    if (end < THE(scene).ray_max) traced.transmittance *= medium_advance(REF(medium), end);
    return traced;
}

FN TransparentHit trace_past_bulb(SceneAddress scene, Ray ray, float u, float bulb_start) {
    return trace_layers(scene, ray, u, bulb_start, false);
}

FN TransparentHit trace_transparent(SceneAddress scene, Ray ray, float u) {
    return trace_layers(scene, ray, u, FAR_AWAY, false);
}

FN TransparentHit trace_to_refraction(SceneAddress scene, Ray ray, float u, bool refracts) {
    return trace_layers(scene, ray, u, FAR_AWAY, refracts);
}

#endif
