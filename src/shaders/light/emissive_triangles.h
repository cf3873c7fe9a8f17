// Emissive triangles as area lights: sampling them, and the MIS weight of a ray that hits one.
#ifndef SHADERS_LIGHT_EMISSIVE_TRIANGLES_H
#define SHADERS_LIGHT_EMISSIVE_TRIANGLES_H

#include "shaders/light/light_sample.h"
#include "shaders/light/light_tree.h"
#include "shaders/material/material.h"
#include "shaders/material/transparency.h"
#include "shaders/sampling/mis.h"
#include "shaders/sampling/warps.h"

FN LightSample sample_emissive_triangle(SceneAddress scene, vec3 position, vec3 normal, vec2 u) {
    LightNodes tree = THE(scene).emitter_tree;
    LightChoice choice = light_tree_sample(tree, position, normal, u[0]);
    if (choice.light == NONE) return no_light_sample();
    EmissiveTriangle emitter = AT(THE(scene).emitters, choice.light);
    SurfaceInteraction surface =
        surface_at(scene, emitter.instance, emitter.triangle, sample_triangle(vec2(choice.u_remapped, u[1])));
    if (dot(surface.geometric_normal, surface.position - position) > 0.0f) surface = turned_over(surface);

    vec3 to_point = offset_ray_origin(surface) - position;
    float distance = length(to_point), cosine = -dot(surface.geometric_normal, to_point) / distance;
    if (!is_drawn_side(scene, surface) || !(cosine > 1e-6f)) return no_light_sample();
    float pdf = choice.pmf * square(distance) / (surface.area * cosine);
    if (!(pdf > 0.0f)) return no_light_sample();

    bool non_opaque = has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND);
    TextureValues textures =
        sample_textures(scene, sharp_lookup(surface.at),
                        TEXTURE_BIT(TEXTURE_EMISSION) | (non_opaque ? TEXTURE_BIT(TEXTURE_BASE_COLOR) : 0u));
    vec3 radiance = emission_at(scene, surface.at, textures);
    if (non_opaque) radiance *= alpha_from(scene, surface.at, base_color_at(scene, surface.at, textures));
    return light_sample(
        to_point * (1.0f / distance), 0.9999f * distance, radiance * (1.0f / pdf),
        has(INSTANCE(scene, emitter.instance).flags, INSTANCE_HIDDEN_EMITTER) || distance > THE(scene).ray_max ? 0.0f
                                                                                                               : pdf);
}

// The emission that a BSDF sample from `position` finds, times its MIS weight against sample_emissive_triangle().
FN vec3 emission_with_mis(SceneAddress scene, Hit hit, SurfaceInteraction surface, vec3 position, vec3 normal,
                          float pdf) {
    uint first = INSTANCE(scene, hit.instance).first_emitter;
    if (first == NONE || !is_drawn_side(scene, surface)) return splat3(0.0f);
    vec3 radiance =
        emission_at(scene, surface.at, sample_textures(scene, sharp_lookup(surface.at), TEXTURE_BIT(TEXTURE_EMISSION)));
    uint leaf = AT(THE(scene).emitters, first + hit.element).leaf;
    if (leaf == NONE) return radiance;
    if (has(INSTANCE(scene, hit.instance).flags, INSTANCE_HIDDEN_EMITTER)) return splat3(0.0f);

    float cosine = fabsf(dot(surface.geometric_normal, unit_or(surface.position - position, surface.geometric_normal)));
    LightNodes tree = THE(scene).emitter_tree;
    float pmf = light_tree_pmf(tree, leaf, position, normal);
    return radiance * mis_weight(pdf, pmf * square(hit.distance) / maxf(surface.area * cosine, 1e-30f));
}

#endif
