// glTF's metallic-roughness shading: Lambert under a GGX reflection with height-correlated Smith shadowing.
//
// No energy is lost. Lambert gets what the non-metal's reflection leaves, and a metal's lobe is scaled for the light
// that bounces between its facets: Turquin, "Practical multiple scattering compensation for microfacet models", 2019.
#ifndef KERNELS_BRDF_H
#define KERNELS_BRDF_H

#include "kernels/dice.h"
#include "kernels/substance.h"

STRUCT(Shading) {
    vec3 normal;
    vec3 base_color;
    vec3 diffuse;     // The albedo that the reflection and the transmission leave.
    vec3 reflectance; // Head on.
    vec3 boost;       // For bounces between facets.
    vec3 reflected;   // What the reflection sends the viewer of light that is the same from all round.
    float coat;       // The share of that light which does not get through the non-metal's reflection.
    float grazing;    // The reflectance at 90 degrees. 0 for no reflection at all.
    float alpha;      // Roughness squared.
    float occlusion;
};

FN vec3 fresnel(vec3 head_on, float grazing, float cosine) {
    float x = saturate(1.0f - cosine);
    return lerp3(head_on, splat3(grazing), square(square(x)) * x);
}

#define BRDF_TABLE_SIDE 32u

// The lobe's albedo is the reflectance head on times the first of these, plus that at 90 degrees times the second.
// The table's rows go by roughness, and its columns by the cosine's square root.
FN vec2 lobe_weights(Float2Table table, float roughness, float cosine) {
    vec2 at = vec2(sqrtf(saturate(cosine)), saturate(roughness)) * (to_float(BRDF_TABLE_SIDE) - 1.001f);
    uint first = to_uint(at[1]) * BRDF_TABLE_SIDE + to_uint(at[0]), below = first + BRDF_TABLE_SIDE;
    float s = at[0] - floorf(at[0]), t = at[1] - floorf(at[1]);
    return (unpack2(AT(table, first)) * (1.0f - s) + unpack2(AT(table, first + 1u)) * s) * (1.0f - t) +
           (unpack2(AT(table, below)) * (1.0f - s) + unpack2(AT(table, below + 1u)) * s) * t;
}

FN float alpha_of(float roughness) { return maxf(square(roughness), 0.002f); }

// `solid` is the share of the surface that is not glass.
FN Shading shading_of(Substance substance, Float2Table table, vec3 view, float solid) {
    vec2 weights = lobe_weights(table, substance.roughness, dot(substance.normal, view));
    vec3 coat = substance.reflectance * weights[0] + substance.specular * weights[1];
    vec3 metal = substance.base_color * weights[0] + weights[1];
    vec3 metal_boost = substance.base_color * (1.0f / maxf(weights[0] + weights[1], 0.1f) - 1.0f) + 1.0f;

    Shading shading;
    shading.normal = substance.normal;
    shading.base_color = substance.base_color;
    shading.coat = saturate(largest(coat));
    shading.diffuse = substance.base_color * (maxf(solid - substance.metallic, 0.0f) * (1.0f - shading.coat));
    shading.reflectance = lerp3(substance.reflectance, substance.base_color, substance.metallic);
    shading.reflected = lerp3(coat, metal * metal_boost, substance.metallic);
    shading.boost = shading.reflected / max3(lerp3(coat, metal, substance.metallic), splat3(1e-12f));
    shading.grazing = lerp(substance.specular, 1.0f, substance.metallic);
    shading.alpha = alpha_of(substance.roughness);
    shading.occlusion = substance.occlusion;
    return shading;
}

// With no reflection at all.
FN Shading matt_shading(vec3 normal, vec3 color) {
    Shading shading = {normal, color, color, splat3(0.0f), splat3(0.0f), splat3(0.0f), 0.0f, 0.0f, 1.0f, 1.0f};
    return shading;
}

// A normal that faces away from the viewer could reflect nothing, so it is bent until it just does not.
FN vec3 reflecting_normal(Shading shading, vec3 view) {
    return normalize(shading.normal + view * maxf(0.02f - dot(shading.normal, view), 0.0f));
}

STRUCT(Reflection) {
    vec3 response; // The BRDF times the cosine.
    float density; // With which sample_reflection() draws the direction.
};

FN Reflection reflection_toward(Shading shading, vec3 view, vec3 direction) {
    Reflection reflection = {splat3(0.0f), 0.0f};
    vec3 normal = reflecting_normal(shading, view), halfway = unit_or(view + direction, normal);
    float to_light = dot(normal, direction), to_view = dot(normal, view), aa = square(shading.alpha);
    if (shading.grazing <= 0.0f || to_light <= 0.0f) return reflection;

    vec3 off_axis = cross(normal, halfway); // 1 - cos^2 would be lost to rounding near a mirror's peak.
    float facets = aa / (PI * square(dot(off_axis, off_axis) + aa * square(dot(normal, halfway))));
    float view_root = sqrtf(lerp(aa, 1.0f, square(to_view))), light_root = sqrtf(lerp(aa, 1.0f, square(to_light)));
    float visibility = 0.5f / (to_light * view_root + to_view * light_root);
    reflection.response = fresnel(shading.reflectance, shading.grazing, dot(view, halfway)) * shading.boost *
                          (facets * visibility * to_light);
    reflection.density = 0.5f * facets / (to_view + view_root);
    return reflection;
}

// Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023.
FN vec3 sample_reflection(Shading shading, vec3 view, vec2 u) {
    Basis basis = basis_about(reflecting_normal(shading, view));
    vec3 stretch = vec3(shading.alpha, shading.alpha, 1.0f);
    vec3 stretched = normalize(into_basis(basis, view) * stretch);
    vec3 on_cap = in_cone(vec3(0.0f, 0.0f, 1.0f), 1.0f + stretched[2], u);
    return mirrored(-view, unit_or(from_basis(basis, (on_cap + stretched) * stretch), basis.z));
}

#endif
