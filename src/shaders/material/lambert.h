// Lambert's diffuse lobe: the cosine about the shading normal.
//
// Where the shading normal leans, part of that lobe lies beneath the surface. That part is folded back above it, so the
// lobe loses no energy and a uniform sky lights every facet fully.
#ifndef SHADERS_MATERIAL_LAMBERT_H
#define SHADERS_MATERIAL_LAMBERT_H

#include "shaders/sampling/warps.h"

FN vec3 lambert_sample(vec3 normal, vec3 geometric_normal, vec2 u) {
    vec3 wi = from_basis(basis_about(normal), sample_cosine_hemisphere(u));
    return dot(wi, geometric_normal) < 0.0f ? mirrored(wi, geometric_normal) : wi;
}

// Sampling is exact, so this is also the lobe times the cosine, for an albedo of 1.
FN float lambert_pdf(vec3 normal, vec3 geometric_normal, vec3 wi) {
    if (dot(wi, geometric_normal) < 0.0f) return 0.0f;
    float folded = dot(mirrored(wi, geometric_normal), normal);
    return (maxf(dot(wi, normal), 0.0f) + maxf(folded, 0.0f)) * (1.0f / PI);
}

#endif
