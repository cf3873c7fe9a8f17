// glTF's metallic-roughness shading: Lambert under a GGX reflection with height-correlated Smith shadowing.
//
// No energy is lost. Lambert gets what the non-metal's reflection leaves, and a metal's lobe is scaled for the light
// that bounces between its facets: Turquin, "Practical multiple scattering compensation for microfacet models", 2019.
#ifndef SHADERS_MATERIAL_BSDF_H
#define SHADERS_MATERIAL_BSDF_H

#include "shaders/material/material_inputs.h"
#include "shaders/sampling/sampler.h"
#include "shaders/sampling/warps.h"

STRUCT(Bsdf) {
    vec3 normal;
    vec3 base_color;
    vec3 diffuse;             // The albedo that the reflection and the transmission leave.
    vec3 reflectance;         // Head on.
    vec3 energy_compensation; // For bounces between facets.
    vec3 reflected;           // What the reflection sends the viewer of light that is the same from all round.
    float coat;               // The share of that light which does not get through the non-metal's reflection.
    float f90;                // The reflectance at 90 degrees. 0 for no reflection at all.
    float alpha;              // Roughness squared.
    float occlusion;
};

FN vec3 fresnel(vec3 head_on, float f90, float cosine) {
    float x = saturate(1.0f - cosine);
    return lerp3(head_on, splat3(f90), square(square(x)) * x);
}

#define DFG_TABLE_SIZE 32u

// The lobe's albedo is the reflectance head on times the first of these, plus that at 90 degrees times the second.
// The table's rows go by roughness, and its columns by the cosine's square root.
FN vec2 dfg_lookup(Float2Table table, float roughness, float cosine) {
    vec2 at = vec2(sqrtf(saturate(cosine)), saturate(roughness)) * (to_float(DFG_TABLE_SIZE) - 1.001f);
    uint first = to_uint(at[1]) * DFG_TABLE_SIZE + to_uint(at[0]), below = first + DFG_TABLE_SIZE;
    float s = at[0] - floorf(at[0]), t = at[1] - floorf(at[1]);
    return (unpack2(AT(table, first)) * (1.0f - s) + unpack2(AT(table, first + 1u)) * s) * (1.0f - t) +
           (unpack2(AT(table, below)) * (1.0f - s) + unpack2(AT(table, below + 1u)) * s) * t;
}

FN float alpha_of(float roughness) { return maxf(square(roughness), 0.002f); }

// `solid` is the share of the surface that is not glass.
FN Bsdf bsdf_from_inputs(MaterialInputs inputs, Float2Table table, vec3 view, float solid) {
    vec2 weights = dfg_lookup(table, inputs.roughness, dot(inputs.normal, view));
    vec3 coat = inputs.reflectance * weights[0] + inputs.specular * weights[1];
    vec3 metal = inputs.base_color * weights[0] + weights[1];
    vec3 metal_boost = inputs.base_color * (1.0f / maxf(weights[0] + weights[1], 0.1f) - 1.0f) + 1.0f;

    Bsdf bsdf;
    bsdf.normal = inputs.normal;
    bsdf.base_color = inputs.base_color;
    bsdf.coat = saturate(largest(coat));
    bsdf.diffuse = inputs.base_color * (maxf(solid - inputs.metallic, 0.0f) * (1.0f - bsdf.coat));
    bsdf.reflectance = lerp3(inputs.reflectance, inputs.base_color, inputs.metallic);
    bsdf.reflected = lerp3(coat, metal * metal_boost, inputs.metallic);
    bsdf.energy_compensation = bsdf.reflected / max3(lerp3(coat, metal, inputs.metallic), splat3(1e-12f));
    bsdf.f90 = lerp(inputs.specular, 1.0f, inputs.metallic);
    bsdf.alpha = alpha_of(inputs.roughness);
    bsdf.occlusion = inputs.occlusion;
    return bsdf;
}

// With no reflection at all.
FN Bsdf diffuse_bsdf(vec3 normal, vec3 color) {
    Bsdf bsdf = {normal, color, color, splat3(0.0f), splat3(0.0f), splat3(0.0f), 0.0f, 0.0f, 1.0f, 1.0f};
    return bsdf;
}

// A normal that faces away from the viewer could reflect nothing, so it is bent until it just does not.
FN vec3 reflecting_normal(Bsdf bsdf, vec3 view) {
    return normalize(bsdf.normal + view * maxf(0.02f - dot(bsdf.normal, view), 0.0f));
}

STRUCT(BsdfEval) {
    vec3 response; // The BRDF times the cosine.
    float pdf;     // With which sample_reflection() draws the direction.
};

FN BsdfEval reflection_toward(Bsdf bsdf, vec3 view, vec3 direction) {
    BsdfEval reflection = {splat3(0.0f), 0.0f};
    vec3 normal = reflecting_normal(bsdf, view), halfway = unit_or(view + direction, normal);
    float to_light = dot(normal, direction), to_view = dot(normal, view), aa = square(bsdf.alpha);
    if (bsdf.f90 <= 0.0f || to_light <= 0.0f) return reflection;

    vec3 off_axis = cross(normal, halfway); // 1 - cos^2 would be lost to rounding near a mirror's peak.
    float facets = aa / (PI * square(dot(off_axis, off_axis) + aa * square(dot(normal, halfway))));
    float view_root = sqrtf(lerp(aa, 1.0f, square(to_view))), light_root = sqrtf(lerp(aa, 1.0f, square(to_light)));
    float visibility = 0.5f / (to_light * view_root + to_view * light_root);
    reflection.response = fresnel(bsdf.reflectance, bsdf.f90, dot(view, halfway)) * bsdf.energy_compensation *
                          (facets * visibility * to_light);
    reflection.pdf = 0.5f * facets / (to_view + view_root);
    return reflection;
}

// Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023.
FN vec3 sample_reflection(Bsdf bsdf, vec3 view, vec2 u) {
    Basis basis = basis_about(reflecting_normal(bsdf, view));
    vec3 stretch = vec3(bsdf.alpha, bsdf.alpha, 1.0f);
    vec3 stretched = normalize(into_basis(basis, view) * stretch);
    vec3 on_cap = sample_cone(vec3(0.0f, 0.0f, 1.0f), 1.0f + stretched[2], u);
    return mirrored(-view, unit_or(from_basis(basis, (on_cap + stretched) * stretch), basis.z));
}

#endif
