// Emissive triangles as area lights: sampling them, and the MIS weight of a ray that hits one.
//
// Coincident emitters count once: where a ray meets several at one point, it sees their mean. Light samples and BSDF
// samples find them by the same query, so the two agree whichever surface the ray tracer happens to report there.
#ifndef SHADERS_LIGHT_EMISSIVE_TRIANGLES_H
#define SHADERS_LIGHT_EMISSIVE_TRIANGLES_H

#include "shaders/geometry/shading_point.h"
#include "shaders/light/light_sample.h"
#include "shaders/light/light_tree.h"
#include "shaders/material/transparency.h"
#include "shaders/sampling/mis.h"
#include "shaders/sampling/warps.h"

// A shadow ray stops short of an emitter by this share of its length. Surfaces within that count as coincident.
#define EMITTER_GAP 1e-4f

#define EMITTER(scene, index) AT(THE(scene).emitters, index)

STRUCT(EmitterHit) {
    uint count;        // Of the emitters there.
    uint emitter;      // One of them, at random.
    vec2 barycentrics; // On that one.
};

// The emitters that face a ray where it meets `surface`, `distance` from its origin. Deformed ones are not found.
FN EmitterHit coincident_emitters(SceneAddress scene, SurfaceInteraction surface, vec3 direction, float distance) {
    EmitterHit found = {0u, NONE, vec2(0.0f, 0.0f)};
    LightNodes tree = THE(scene).emitter_tree;
    if (is_null(tree)) return found;
    vec3 p = surface.position;
    float gap = EMITTER_GAP * distance + surface.offset / maxf(fabsf(dot(surface.geometric_normal, direction)), 0.01f);
    LightWalk walk = light_walk_from_root(tree, p, gap);
    for (;;) {
        uint emitter = next_light_near(tree, REF(walk), p, gap);
        if (emitter == NONE) break;
        vec3 a = unpack3(EMITTER(scene, emitter).a) - p, b = unpack3(EMITTER(scene, emitter).b) - p;
        vec3 c = unpack3(EMITTER(scene, emitter).c) - p;
        vec3 weights = vec3(dot(direction, cross(b, c)), dot(direction, cross(c, a)), dot(direction, cross(a, b)));
        float sum = weights[0] + weights[1] + weights[2]; // Negative from the front.
        if (sum == 0.0f || (sum > 0.0f && !has(EMITTER(scene, emitter).flags, EMITTER_DOUBLE_SIDED))) continue;
        weights *= 1.0f / sum;
        if (smallest(weights) < 0.0f || fabsf(dot(a * weights[0] + b * weights[1] + c * weights[2], direction)) > gap)
            continue;
        found.count++;
        if (hash32(float_bits(weights[1]) + emitter) % found.count != 0u) continue; // Reservoir sampling.
        found.emitter = emitter;
        found.barycentrics = vec2(weights[1], weights[2]);
    }
    return found;
}

// The front of an emitter, at barycentrics of its own. `area` is the emitter's.
FN SurfaceInteraction emitter_surface(SceneAddress scene, uint emitter, vec2 barycentrics) {
    vec2 a = unpack2(EMITTER(scene, emitter).corners[0]);
    Hit hit = {EMITTER(scene, emitter).instance, EMITTER(scene, emitter).element, 0.0f,
               a + (unpack2(EMITTER(scene, emitter).corners[1]) - a) * barycentrics[0] +
                   (unpack2(EMITTER(scene, emitter).corners[2]) - a) * barycentrics[1]};
    SurfaceInteraction surface = surface_hit(scene, hit, splat3(0.0f));
    surface.area *= EMITTER(scene, emitter).area_share;
    return surface;
}

FN bool is_hidden_emitter(SceneAddress scene, uint instance) {
    return has(INSTANCE(scene, instance).flags, INSTANCE_HIDDEN_EMITTER);
}

FN LightSample sample_emissive_triangle(SceneAddress scene, vec3 position, vec3 normal, vec2 u) {
    LightNodes tree = THE(scene).emitter_tree;
    LightChoice choice = light_tree_sample(tree, position, normal, u[0]);
    if (choice.light == NONE) return no_light_sample();
    SurfaceInteraction surface = emitter_surface(scene, choice.light, sample_triangle(vec2(choice.u_remapped, u[1])));
    if (dot(surface.geometric_normal, surface.position - position) > 0.0f) surface = turned_over(surface);

    vec3 to_point = offset_ray_origin(surface) - position;
    float distance = length(to_point), cosine = -dot(surface.geometric_normal, to_point) / distance;
    if (!is_drawn_side(scene, surface) || !(cosine > 1e-6f)) return no_light_sample();
    vec3 direction = to_point * (1.0f / distance);
    float copies = to_float(maxu(coincident_emitters(scene, surface, direction, distance).count, 1u));
    float pdf = copies * choice.pmf * square(distance) / (surface.area * cosine);
    if (!(pdf > 0.0f)) return no_light_sample();

    bool has_alpha = has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND);
    TextureValues textures =
        sample_textures(scene, sharp_lookup(surface.at),
                        TEXTURE_BIT(TEXTURE_EMISSION) | (has_alpha ? TEXTURE_BIT(TEXTURE_BASE_COLOR) : 0u));
    vec3 radiance = emission_at(scene, surface.at, textures);
    if (has_alpha) radiance *= alpha_from(scene, surface.at, base_color_at(scene, surface.at, textures));
    bool paths_miss_it = is_hidden_emitter(scene, surface.at.instance) || distance > THE(scene).ray_max;
    LightSample sampled =
        light_sample(direction, (1.0f - EMITTER_GAP) * distance, radiance * (1.0f / pdf), paths_miss_it ? 0.0f : pdf);
    sampled.group = INSTANCE(scene, surface.at.instance).group;
    return sampled;
}

STRUCT(Emission) {
    vec3 radiance;
    uint instance; // That it comes from, which need not be the one that was hit.
};

// The emission that a BSDF sample from `sp` finds at a hit, times its MIS weight against sample_emissive_triangle().
FN Emission emission_with_mis(SceneAddress scene, ShadingPoint sp, vec3 direction, float pdf, Hit hit,
                              SurfaceInteraction surface) {
    Emission emission = {splat3(0.0f), hit.instance};
    if (!WITH_EMISSION || (is_null(THE(scene).emitters) && !has(THE(scene).flags, SCENE_HAS_EMISSIVE_VOXELS)))
        return emission;
    EmitterHit found = coincident_emitters(scene, surface, direction, hit.distance);
    uint first_deformed = INSTANCE(scene, hit.instance).first_deformed_emitter;
    if (found.count == 0u && !is_drawn_side(scene, surface)) return emission;
    if (found.count == 0u && first_deformed != NONE) {
        found.count = 1u;
        found.emitter = first_deformed + hit.element;
        found.barycentrics = hit.barycentrics;
    }
    // Voxels that are too many to list as emitters are found by BSDF samples alone.
    if (found.count == 0u && is_volume(scene, hit.instance))
        emission.radiance = weighted_emission(scene, hit.instance, unpack3(MATERIAL_AT(scene, surface.at).emission));
    if (found.count == 0u) return emission;

    // An emitter with alpha stops its share of the rays, so one that has passed through it gets nothing more.
    if (has(EMITTER(scene, found.emitter).flags, EMITTER_HAS_ALPHA) &&
        !has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND))
        return emission;
    uint leaf = EMITTER(scene, found.emitter).leaf;
    emission.instance = EMITTER(scene, found.emitter).instance;
    if (leaf == NONE || is_hidden_emitter(scene, emission.instance)) return emission;
    surface = emitter_surface(scene, found.emitter, found.barycentrics);
    vec3 radiance =
        emission_at(scene, surface.at, sample_textures(scene, sharp_lookup(surface.at), TEXTURE_BIT(TEXTURE_EMISSION)));
    LightNodes tree = THE(scene).emitter_tree;
    float pmf = to_float(found.count) * light_tree_pmf(tree, leaf, sp.origin, sp.normal);
    float projected_area = surface.area * fabsf(dot(surface.geometric_normal, direction));
    emission.radiance = radiance * mis_weight(pdf, pmf * square(hit.distance) / maxf(projected_area, 1e-30f));
    return emission;
}

#endif
