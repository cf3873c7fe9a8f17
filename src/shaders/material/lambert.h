// Lambert's diffuse lobe: the cosine about the shading normal.
#ifndef SHADERS_MATERIAL_LAMBERT_H
#define SHADERS_MATERIAL_LAMBERT_H

#include "shaders/sampling/warps.h"

FN vec3 lambert_sample(vec3 normal, vec2 u) { return from_basis(basis_about(normal), sample_cosine_hemisphere(u)); }

// Sampling is exact, so this is also the lobe times the cosine, for an albedo of 1.
FN float lambert_pdf(vec3 normal, vec3 wi) { return maxf(dot(wi, normal), 0.0f) * (1.0f / PI); }

#endif
