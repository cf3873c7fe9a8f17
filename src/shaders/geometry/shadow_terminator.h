// The shadow terminator: a coarse mesh with smooth normals shadows itself in steps where light grazes it. The cure is
// to start shadow rays on the curved surface that the vertex normals describe.
//
// Hanika, "Hacking the Shadow Terminator", 2021.
#ifndef SHADERS_GEOMETRY_SHADOW_TERMINATOR_H
#define SHADERS_GEOMETRY_SHADOW_TERMINATOR_H

#include "shaders/geometry/surface.h"

// How far that curved surface lies above the triangle. Negative on a foliage card, which must not shadow itself at all:
// it is then the step to the card's other side, and is to be used only if is_free_standing_card().
FN float terminator_offset_at(SceneAddress scene, SurfaceInteraction surface) {
    Float3Table normals = INSTANCE(scene, surface.at.instance).normals;
    if (is_null(normals)) return 0.0f;
    if (has_card_normal(surface.normal, surface.geometric_normal))
        return -4.0f * surface.offset - 2e-4f * sqrtf(surface.area);
    vec2 barycentrics = surface.at.barycentrics;
    vec3 from_a = surface.ab * barycentrics[0] + surface.ac * barycentrics[1];
    float offset = 0.0f;
    for (int i = 0; i < 3; i++) {
        uint vertex = i == 0 ? surface.at.a : i == 1 ? surface.at.b : surface.at.c;
        vec3 normal =
            unit_or(world_normal(scene, surface.at.instance, unpack3(AT(normals, vertex))), surface.geometric_normal);
        float cosine = dot(normal, surface.geometric_normal);
        if (fabsf(cosine) < 0.7f) return 0.0f; // These normals smooth a sharp edge; they describe no curve.
        vec3 from_corner = i == 0 ? from_a : from_a - (i == 1 ? surface.ab : surface.ac);
        float weight = i == 0 ? 1.0f - barycentrics[0] - barycentrics[1] : barycentrics[i - 1];
        offset += weight * maxf(-dot(from_corner, normal) / cosine, 0.0f);
    }
    return offset;
}

// How much of the offset a ray takes, from its cosine to the geometric normal. On a curve only grazing rays need it,
// and the rest keep their contact shadows.
FN float terminator_lift(float terminator_offset, float cosine) {
    if (terminator_offset < 0.0f) return cosine <= 0.0f ? terminator_offset : 0.0f;
    return terminator_offset * saturate(2.0f - 4.0f * cosine);
}

#endif
