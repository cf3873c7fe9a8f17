// Sampling emissive triangles as lights, and sharing their light with the paths that hit them.
#ifndef KERNELS_EMITTERS_H
#define KERNELS_EMITTERS_H

#include "kernels/beam.h"
#include "kernels/light_tree.h"
#include "kernels/passage.h"

FN Beam sample_emitter(SceneAddress scene, vec3 position, vec3 normal, vec2 u) {
    LightNodes tree = THE(scene).emitter_tree;
    Choice choice = choose_light(tree, position, normal, u[0]);
    if (choice.light == NONE) return no_beam();
    Emitter emitter = AT(THE(scene).emitters, choice.light);
    Surface surface = surface_at(scene, emitter.part, emitter.triangle, in_triangle(vec2(choice.leftover, u[1])));
    if (dot(surface.face, surface.position - position) > 0.0f) surface = turned_over(surface);

    vec3 to_point = just_above(surface) - position;
    float apart = length(to_point), cosine = -dot(surface.face, to_point) / apart;
    if (!shows(scene, surface) || !(cosine > 1e-6f)) return no_beam();
    float density = choice.chance * square(apart) / (surface.area * cosine);
    if (!(density > 0.0f)) return no_beam();

    bool sheer = has(FINISH_AT(scene, surface.at).flags, FINISH_CUT_OUT | FINISH_BLENDED);
    Maps maps =
        read_maps(scene, sharp_lookup(surface.at), MAP_BIT(MAP_EMISSION) | (sheer ? MAP_BIT(MAP_BASE_COLOR) : 0u));
    vec3 radiance = emission_at(scene, surface.at, maps);
    if (sheer) radiance *= alpha_from(scene, surface.at, base_color_at(scene, surface.at, maps));
    Beam beam = {to_point * (1.0f / apart), 0.9999f * apart, radiance * (1.0f / density),
                 has(PART(scene, emitter.part).flags, PART_HIDDEN_EMITTER) || apart > THE(scene).ray_max ? 0.0f
                                                                                                         : density};
    return beam;
}

// The radiance that a path finds, leaving `position` with `density`, less the share that sample_emitter() takes.
FN vec3 emission_found(SceneAddress scene, Hit hit, Surface surface, vec3 position, vec3 normal, float density) {
    uint first = PART(scene, hit.part).first_emitter;
    if (first == NONE || !shows(scene, surface)) return splat3(0.0f);
    vec3 radiance = emission_at(scene, surface.at, read_maps(scene, sharp_lookup(surface.at), MAP_BIT(MAP_EMISSION)));
    uint leaf = AT(THE(scene).emitters, first + hit.element).leaf;
    if (leaf == NONE) return radiance;
    if (has(PART(scene, hit.part).flags, PART_HIDDEN_EMITTER)) return splat3(0.0f);

    float cosine = fabsf(dot(surface.face, unit_or(surface.position - position, surface.face)));
    LightNodes tree = THE(scene).emitter_tree;
    float chance = chance_of_leaf(tree, leaf, position, normal);
    return radiance * mis_weight(density, chance * square(hit.distance) / maxf(surface.area * cosine, 1e-30f));
}

#endif
