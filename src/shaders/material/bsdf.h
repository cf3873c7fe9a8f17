// The BSDF, which every integrator evaluates and samples: glTF's metallic-roughness model, as a sum of lobes.
//
// `wo` points to the viewer and `wi` to the light. Each call takes a mask of lobes and acts as if the BSDF had no
// others. A new lobe needs a bit, its parameters in Bsdf, and a case in lobe_weight(), lobe_sample() and
// bsdf_evaluate().
//
// Energy is conserved. The diffuse lobe gets what the dielectric's reflection leaves, and a metal's lobe is scaled for
// multiple scattering: Turquin, "Practical multiple scattering compensation for microfacet models", 2019.
#ifndef SHADERS_MATERIAL_BSDF_H
#define SHADERS_MATERIAL_BSDF_H

#include "shaders/geometry/shading_point.h"
#include "shaders/material/dfg_lookup.h"
#include "shaders/material/fresnel.h"
#include "shaders/material/ggx.h"
#include "shaders/material/lambert.h"
#include "shaders/material/material_inputs.h"

#define LOBE_DIFFUSE 1u
#define LOBE_SPECULAR 2u
#define ALL_LOBES 3u

#define MIN_BSDF_PDF 1e-6f

STRUCT(Bsdf) {
    vec3 normal, geometric_normal;
    vec3 diffuse_albedo;      // Less what is reflected specularly or transmitted.
    vec3 specular_albedo;     // For the `wo` that the BSDF was made for.
    vec3 f0;                  // Specular reflectance at normal incidence.
    vec3 energy_compensation; // Scales the specular lobe.
    float dielectric_albedo;  // The specular albedo of the dielectric alone.
    float f90;                // Specular reflectance at grazing incidence. 0 for no specular lobe.
    float alpha;              // GGX's: roughness squared.
};

// `opacity` is the share of the surface that is not transmissive.
FN Bsdf bsdf_from_inputs(MaterialInputs inputs, vec3 geometric_normal, Float2Table dfg_table, vec3 wo, float opacity) {
    vec2 dfg = dfg_lookup(dfg_table, inputs.roughness, dot(inputs.normal, wo));
    vec3 dielectric = inputs.f0 * dfg[0] + inputs.f90 * dfg[1];
    vec3 metal = inputs.base_color * dfg[0] + dfg[1];
    vec3 multiple_scattering = inputs.base_color * (1.0f / maxf(dfg[0] + dfg[1], 0.1f) - 1.0f) + 1.0f;

    Bsdf bsdf;
    bsdf.normal = inputs.normal;
    bsdf.geometric_normal = geometric_normal;
    bsdf.dielectric_albedo = saturate(largest(dielectric));
    bsdf.diffuse_albedo = inputs.base_color * (maxf(opacity - inputs.metallic, 0.0f) * (1.0f - bsdf.dielectric_albedo));
    bsdf.f0 = lerp3(inputs.f0, inputs.base_color, inputs.metallic);
    bsdf.specular_albedo = lerp3(dielectric, metal * multiple_scattering, inputs.metallic);
    bsdf.energy_compensation = bsdf.specular_albedo / max3(lerp3(dielectric, metal, inputs.metallic), splat3(1e-12f));
    bsdf.f90 = lerp(inputs.f90, 1.0f, inputs.metallic);
    bsdf.alpha = ggx_alpha(inputs.roughness);
    return bsdf;
}

HOT_FN Bsdf diffuse_bsdf(ShadingPoint sp, vec3 albedo) {
    Bsdf bsdf = {sp.normal, sp.geometric_normal, albedo, splat3(0.0f), splat3(0.0f), splat3(0.0f), 0.0f, 0.0f, 1.0f};
    return bsdf;
}

// What a white diffuse surface reflects is irradiance / pi, which is what lightmaps and probes hold.
HOT_FN Bsdf white_bsdf(ShadingPoint sp) { return diffuse_bsdf(sp, splat3(1.0f)); }

HOT_FN uint bsdf_lobes(Bsdf bsdf) { return bsdf.f90 > 0.0f ? ALL_LOBES : LOBE_DIFFUSE; }

STRUCT(BsdfEval) {
    vec3 value; // The BSDF times the cosine.
    float pdf;  // Of bsdf_sample() with the same lobes, per steradian.
};

HOT_FN BsdfEval diffuse_evaluate(Bsdf bsdf, vec3 wi) {
    float pdf = lambert_pdf(bsdf.normal, wi);
    BsdfEval eval = {bsdf.diffuse_albedo * pdf, pdf};
    return eval;
}

// A shading normal that faces away from the viewer could reflect nothing, so it is bent until it just faces the viewer.
FN vec3 specular_normal(vec3 normal, vec3 wo) { return normalize(normal + wo * maxf(0.02f - dot(normal, wo), 0.0f)); }

HOT_FN BsdfEval specular_evaluate(Bsdf bsdf, vec3 wo, vec3 wi) {
    BsdfEval eval = {splat3(0.0f), 0.0f};
    vec3 normal = specular_normal(bsdf.normal, wo), halfway = unit_or(wo + wi, normal);
    float cos_i = dot(normal, wi), cos_o = dot(normal, wo);
    if (bsdf.f90 <= 0.0f || cos_i <= 0.0f) return eval;
    float distribution = ggx_distribution(bsdf.alpha, normal, halfway);
    eval.value = fresnel_schlick(bsdf.f0, bsdf.f90, dot(wo, halfway)) * bsdf.energy_compensation *
                 (distribution * ggx_visibility(bsdf.alpha, cos_o, cos_i) * cos_i);
    eval.pdf = ggx_reflection_pdf(bsdf.alpha, distribution, cos_o);
    return eval;
}

HOT_FN vec3 lobe_sample(Bsdf bsdf, uint lobe, vec3 wo, vec2 u) {
    if (lobe == LOBE_DIFFUSE) return lambert_sample(bsdf.normal, u);
    return ggx_sample_reflection(bsdf.alpha, specular_normal(bsdf.normal, wo), wo, u);
}

// Lobes are chosen in proportion to this, summed over a mask.
HOT_FN float lobe_weight(Bsdf bsdf, uint lobes) {
    return (has(lobes, LOBE_DIFFUSE) ? luminance(bsdf.diffuse_albedo) : 0.0f) +
           (has(lobes, LOBE_SPECULAR) ? luminance(bsdf.specular_albedo) : 0.0f);
}

HOT_FN float lobe_pmf(Bsdf bsdf, uint lobe, uint lobes) {
    return lobes == lobe ? 1.0f : lobe_weight(bsdf, lobe) / maxf(lobe_weight(bsdf, lobes), 1e-30f);
}

HOT_FN uint choose_lobe(Bsdf bsdf, uint lobes, float u) {
    float weight_above = (1.0f - u) * lobe_weight(bsdf, lobes);
    for (uint higher = lobes & (lobes - 1u); higher != 0u; higher &= higher - 1u) {
        if (lobe_weight(bsdf, higher) < weight_above) return lobes ^ higher;
        lobes = higher;
    }
    return lobes;
}

FN BsdfEval add_lobe(BsdfEval sum, BsdfEval lobe, float pmf) {
    sum.value += lobe.value;
    sum.pdf += lobe.pdf * pmf;
    return sum;
}

HOT_FN BsdfEval bsdf_evaluate(Bsdf bsdf, vec3 wo, vec3 wi, uint lobes) {
    BsdfEval sum = {splat3(0.0f), 0.0f};
    if (has(lobes, LOBE_DIFFUSE)) sum = add_lobe(sum, diffuse_evaluate(bsdf, wi), lobe_pmf(bsdf, LOBE_DIFFUSE, lobes));
    if (has(lobes, LOBE_SPECULAR))
        sum = add_lobe(sum, specular_evaluate(bsdf, wo, wi), lobe_pmf(bsdf, LOBE_SPECULAR, lobes));
    return sum;
}

HOT_FN float bsdf_pdf(Bsdf bsdf, vec3 wo, vec3 wi, uint lobes) { return bsdf_evaluate(bsdf, wo, wi, lobes).pdf; }

STRUCT(BsdfSample) {
    vec3 direction; // `wi`.
    vec3 weight;    // The BSDF times the cosine, over the pdf.
    float pdf;      // At least MIN_BSDF_PDF.
};

// `u_lobe` chooses among the lobes, and is not used if there is only one.
HOT_FN BsdfSample bsdf_sample(Bsdf bsdf, vec3 wo, float u_lobe, vec2 u, uint lobes) {
    vec3 wi = lobe_sample(bsdf, choose_lobe(bsdf, lobes, u_lobe), wo, u);
    BsdfEval eval = bsdf_evaluate(bsdf, wo, wi, lobes);
    BsdfSample sampled = {wi, bsdf.diffuse_albedo, maxf(eval.pdf, MIN_BSDF_PDF)};
    // The diffuse lobe is sampled exactly, so alone its weight is its albedo.
    if (lobes != LOBE_DIFFUSE) sampled.weight = eval.value * (1.0f / sampled.pdf);
    // Where the shading normal leans, a sample may go beneath the surface. Its mirror image is traced in its place, so
    // no energy is lost, and a uniform sky lights every facet fully.
    if (dot(wi, bsdf.geometric_normal) < 0.0f) sampled.direction = mirrored(wi, bsdf.geometric_normal);
    return sampled;
}

#endif
