// The GGX (Trowbridge-Reitz) microfacet distribution, with height-correlated Smith masking and shadowing. Directions
// are in the surface's own space, where the normal is +Z, and `alpha` has the widths along X and Y.
//
// Heitz, "Understanding the Masking-Shadowing Function in Microfacet-Based BRDFs", 2014.
// Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023.
#ifndef SHADERS_MATERIAL_GGX_H
#define SHADERS_MATERIAL_GGX_H

#include "shaders/sampling/warps.h"

#define MIN_ALPHA 0.002f

FN float ggx_alpha(float roughness) { return maxf(square(roughness), MIN_ALPHA); }

// The normal distribution function, D.
FN float ggx_distribution(vec2 alpha, vec3 halfway) {
    float area = alpha[0] * alpha[1];
    vec3 scaled = halfway * vec3(alpha[1], alpha[0], area);
    return area * square(area / dot(scaled, scaled)) * (1.0f / PI);
}

// cos (1 + 2 Lambda), the form in which the functions below use Smith's Lambda.
FN float ggx_smith_term(vec2 alpha, vec3 w) { return length(w * vec3(alpha[0], alpha[1], 1.0f)); }

// The visibility function, V = G / (4 cos_o cos_i).
FN float ggx_visibility(vec2 alpha, vec3 wo, vec3 wi) {
    return 0.5f / (wi[2] * ggx_smith_term(alpha, wo) + wo[2] * ggx_smith_term(alpha, wi));
}

// The pdf of `wo` reflected in ggx_sample_normal(), given D at the half vector.
FN float ggx_reflection_pdf(vec2 alpha, float distribution, vec3 wo) {
    return 0.5f * distribution / (wo[2] + ggx_smith_term(alpha, wo));
}

// Samples a microfacet normal that is visible from `wo`.
FN vec3 ggx_sample_normal(vec2 alpha, vec3 wo, vec2 u) {
    vec3 up = vec3(0.0f, 0.0f, 1.0f), stretch = vec3(alpha[0], alpha[1], 1.0f), stretched = normalize(wo * stretch);
    return unit_or((sample_cone(up, 1.0f + stretched[2], u) + stretched) * stretch, up);
}

#endif
