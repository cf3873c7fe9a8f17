// Sampling emissive triangles as lights, and sharing their light with the paths that hit them.
#ifndef SHADERS_LIGHT_EMISSIVE_TRIANGLES_H
#define SHADERS_LIGHT_EMISSIVE_TRIANGLES_H

#include "shaders/light/light_sample.h"
#include "shaders/light/light_tree.h"
#include "shaders/material/material.h"
#include "shaders/material/transparency.h"
#include "shaders/sampling/mis.h"
#include "shaders/sampling/warps.h"

FN Beam sample_emissive_triangle(SceneAddress scene, vec3 position, vec3 normal, vec2 u) {
    LightNodes tree = THE(scene).emitter_tree;
    Choice choice = choose_light(tree, position, normal, u[0]);
    if (choice.light == NONE) return no_beam();
    EmissiveTriangle emitter = AT(THE(scene).emitters, choice.light);
    SurfaceInteraction surface =
        surface_at(scene, emitter.instance, emitter.triangle, sample_triangle(vec2(choice.leftover, u[1])));
    if (dot(surface.geometric_normal, surface.position - position) > 0.0f) surface = turned_over(surface);

    vec3 to_point = offset_ray_origin(surface) - position;
    float apart = length(to_point), cosine = -dot(surface.geometric_normal, to_point) / apart;
    if (!shows(scene, surface) || !(cosine > 1e-6f)) return no_beam();
    float pdf = choice.chance * square(apart) / (surface.area * cosine);
    if (!(pdf > 0.0f)) return no_beam();

    bool non_opaque = has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND);
    TextureValues textures = sample_textures(
        scene, sharp_lookup(surface.at), TEXTURE_BIT(MAP_EMISSION) | (non_opaque ? TEXTURE_BIT(MAP_BASE_COLOR) : 0u));
    vec3 radiance = emission_at(scene, surface.at, textures);
    if (non_opaque) radiance *= alpha_from(scene, surface.at, base_color_at(scene, surface.at, textures));
    Beam beam = {to_point * (1.0f / apart), 0.9999f * apart, radiance * (1.0f / pdf),
                 has(INSTANCE(scene, emitter.instance).flags, INSTANCE_HIDDEN_EMITTER) || apart > THE(scene).ray_max
                     ? 0.0f
                     : pdf};
    return beam;
}

// The radiance that a path finds, leaving `position` with `density`, less the share that sample_emissive_triangle()
// takes.
FN vec3 emission_with_mis(SceneAddress scene, Hit hit, SurfaceInteraction surface, vec3 position, vec3 normal,
                          float pdf) {
    uint first = INSTANCE(scene, hit.instance).first_emitter;
    if (first == NONE || !shows(scene, surface)) return splat3(0.0f);
    vec3 radiance =
        emission_at(scene, surface.at, sample_textures(scene, sharp_lookup(surface.at), TEXTURE_BIT(MAP_EMISSION)));
    uint leaf = AT(THE(scene).emitters, first + hit.element).leaf;
    if (leaf == NONE) return radiance;
    if (has(INSTANCE(scene, hit.instance).flags, INSTANCE_HIDDEN_EMITTER)) return splat3(0.0f);

    float cosine = fabsf(dot(surface.geometric_normal, unit_or(surface.position - position, surface.geometric_normal)));
    LightNodes tree = THE(scene).emitter_tree;
    float chance = chance_of_leaf(tree, leaf, position, normal);
    return radiance * mis_weight(pdf, chance * square(hit.distance) / maxf(surface.area * cosine, 1e-30f));
}

#endif
