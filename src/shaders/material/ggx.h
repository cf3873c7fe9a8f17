// The GGX (Trowbridge-Reitz) microfacet distribution, with height-correlated Smith masking and shadowing.
//
// Heitz, "Understanding the Masking-Shadowing Function in Microfacet-Based BRDFs", 2014.
// Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023.
#ifndef SHADERS_MATERIAL_GGX_H
#define SHADERS_MATERIAL_GGX_H

#include "shaders/sampling/warps.h"

FN float ggx_alpha(float roughness) { return maxf(square(roughness), 0.002f); }

// The normal distribution function, D.
FN float ggx_distribution(float alpha, vec3 normal, vec3 halfway) {
    vec3 off_axis = cross(normal, halfway); // 1 - cos^2 would be lost to rounding near a mirror's peak.
    return square(alpha) / (PI * square(dot(off_axis, off_axis) + square(alpha) * square(dot(normal, halfway))));
}

// cos (1 + 2 Lambda), the form in which the two functions below use Smith's Lambda.
FN float ggx_smith_term(float alpha, float cosine) { return sqrtf(lerp(square(alpha), 1.0f, square(cosine))); }

// The visibility function, V = G / (4 cos_o cos_i).
FN float ggx_visibility(float alpha, float cos_o, float cos_i) {
    return 0.5f / (cos_i * ggx_smith_term(alpha, cos_o) + cos_o * ggx_smith_term(alpha, cos_i));
}

// The pdf of ggx_sample_reflection(), given D at the half vector.
FN float ggx_reflection_pdf(float alpha, float distribution, float cos_o) {
    return 0.5f * distribution / (cos_o + ggx_smith_term(alpha, cos_o));
}

// Samples a microfacet normal that is visible from `wo`, and reflects `wo` in it.
FN vec3 ggx_sample_reflection(float alpha, vec3 normal, vec3 wo, vec2 u) {
    Basis basis = basis_about(normal);
    vec3 stretch = vec3(alpha, alpha, 1.0f);
    vec3 stretched = normalize(into_basis(basis, wo) * stretch);
    vec3 on_cap = sample_cone(vec3(0.0f, 0.0f, 1.0f), 1.0f + stretched[2], u);
    return mirrored(-wo, unit_or(from_basis(basis, (on_cap + stretched) * stretch), basis.z));
}

#endif
