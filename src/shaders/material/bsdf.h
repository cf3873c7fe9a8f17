// The BSDF, which every integrator evaluates and samples: glTF's material model, as a sum of lobes. layering.h makes
// it.
//
// `wo` points to the viewer and `wi` to the light. A Bsdf holds for the one `wo` that it was made for. An integrator
// takes each lobe as a BSDF of its own, with its own samples and its own MIS weights.
#ifndef SHADERS_MATERIAL_BSDF_H
#define SHADERS_MATERIAL_BSDF_H

#include "shaders/geometry/shading_point.h"
#include "shaders/material/dfg_lookup.h"
#include "shaders/material/ggx.h"
#include "shaders/material/lambert.h"
#include "shaders/material/sheen.h"

#define LOBE_DIFFUSE 1u
#define LOBE_SPECULAR 2u
#define LOBE_CLEARCOAT 4u
#define LOBE_SHEEN 8u
#define LOBE_DIFFUSE_TRANSMISSION 16u // The diffuse lobe of the surface's far side, once that is turned over.
#define LOBE_TRANSMISSION 32u         // Glass. It is sampled by transmission.h, and never evaluated.
#define GLOSSY_LOBES (LOBE_SPECULAR | LOBE_CLEARCOAT | LOBE_SHEEN)
#define REFLECTION_LOBES (LOBE_DIFFUSE | GLOSSY_LOBES)

#define MIN_BSDF_PDF 1e-6f
#define MIN_VIEW_COSINE 0.02f

// What only kernels WITH_LAYERS read. A `scale` takes a lobe's albedo to the factor of its microfacet model.
STRUCT(BsdfLayers) {
    vec3 tangent;      // The specular lobe is stretched along this,
    float extra_alpha; // by so much.
    vec3 clearcoat_normal, clearcoat_albedo;
    float clearcoat_scale, clearcoat_alpha;
    vec3 sheen_albedo;
    float sheen_scale, sheen_alpha;
    vec3 diffuse_transmittance;
};

STRUCT(TransmissionLobe) {
    vec3 tint;
    float share; // Of the light, before the tint.
    float ior;   // The far side's over the near side's. 1 for thin glass.
    float alpha; // 0 where it is smooth.
};

// Each lobe's albedo is what the layers above it have left.
STRUCT(Bsdf) {
    vec3 normal, geometric_normal;
    vec3 diffuse_albedo, specular_albedo;
    vec3 f0, f90; // The specular lobe's Fresnel term at normal and grazing incidence, times all that scales the lobe.
    float ior;    // For fresnel_weight() between the two.
    float alpha;  // GGX's: roughness squared.
    BsdfLayers layers;
    TransmissionLobe transmission;
};

HOT_FN Bsdf diffuse_bsdf(ShadingPoint sp, vec3 albedo) {
    vec3 zero = splat3(0.0f);
    BsdfLayers layers = {zero, 0.0f, zero, zero, 0.0f, 1.0f, zero, 0.0f, 1.0f, zero};
    TransmissionLobe transmission = {zero, 0.0f, 1.0f, 0.0f};
    Bsdf bsdf = {sp.normal, sp.geometric_normal, albedo, zero, zero, zero, SCHLICK, 1.0f, layers, transmission};
    return bsdf;
}

// What a white diffuse surface reflects is irradiance / pi, which is what lightmaps and probes hold.
HOT_FN Bsdf white_bsdf(ShadingPoint sp) { return diffuse_bsdf(sp, splat3(1.0f)); }

HOT_FN Bsdf bsdf_scaled(Bsdf bsdf, vec3 factor) {
    bsdf.diffuse_albedo *= factor;
    bsdf.specular_albedo *= factor;
    bsdf.f0 *= factor;
    bsdf.f90 *= factor;
    bsdf.layers.clearcoat_albedo *= factor;
    bsdf.layers.sheen_albedo *= factor;
    bsdf.layers.diffuse_transmittance *= factor;
    return bsdf;
}

HOT_FN vec3 lobe_albedo(Bsdf bsdf, uint lobe) {
    if (lobe == LOBE_DIFFUSE) return bsdf.diffuse_albedo;
    if (lobe == LOBE_SPECULAR) return bsdf.specular_albedo;
    if (lobe == LOBE_TRANSMISSION) return bsdf.transmission.tint * bsdf.transmission.share;
    if (!WITH_LAYERS) return splat3(0.0f);
    return lobe == LOBE_CLEARCOAT ? bsdf.layers.clearcoat_albedo
           : lobe == LOBE_SHEEN   ? bsdf.layers.sheen_albedo
                                  : bsdf.layers.diffuse_transmittance;
}

// GGX's alpha, the narrower way if the lobe is anisotropic. 1 for the lobes that are not GGX.
HOT_FN float lobe_alpha(Bsdf bsdf, uint lobe) {
    if (lobe == LOBE_SPECULAR) return bsdf.alpha;
    if (WITH_LAYERS && lobe == LOBE_CLEARCOAT) return bsdf.layers.clearcoat_alpha;
    return WITH_REFRACTION && lobe == LOBE_TRANSMISSION ? bsdf.transmission.alpha : 1.0f;
}

FN uint lobe_unless_black(uint lobe, vec3 albedo) { return largest(albedo) > 0.0f ? lobe : 0u; }

// The mask of the lobes that are not black.
HOT_FN uint bsdf_lobes(Bsdf bsdf) {
    uint lobes =
        lobe_unless_black(LOBE_DIFFUSE, bsdf.diffuse_albedo) | lobe_unless_black(LOBE_SPECULAR, bsdf.specular_albedo);
    if (WITH_REFRACTION && bsdf.transmission.share > 0.0f) lobes |= LOBE_TRANSMISSION;
    if (!WITH_LAYERS) return lobes;
    return lobes | lobe_unless_black(LOBE_CLEARCOAT, bsdf.layers.clearcoat_albedo) |
           lobe_unless_black(LOBE_SHEEN, bsdf.layers.sheen_albedo) |
           lobe_unless_black(LOBE_DIFFUSE_TRANSMISSION, bsdf.layers.diffuse_transmittance);
}

FN uint first_lobe(uint lobes) { return lobes & ~(lobes - 1u); }

// The sum over a mask.
HOT_FN vec3 bsdf_albedo(Bsdf bsdf, uint lobes) {
    vec3 sum = splat3(0.0f);
    for (; lobes != 0u; lobes &= lobes - 1u) sum += lobe_albedo(bsdf, first_lobe(lobes));
    return sum;
}

// ---- Microfacet lobes ----

// A shading normal that faces away from the viewer could reflect nothing, so it is bent until it just faces the viewer.
FN vec3 specular_normal(vec3 normal, vec3 wo) {
    float cosine = dot(normal, wo);
    return cosine >= MIN_VIEW_COSINE ? normal : normalize(normal + wo * (MIN_VIEW_COSINE - cosine));
}

// The specular lobe or the clearcoat's.
STRUCT(GgxLobe) {
    Basis basis;
    vec2 alpha;
    vec3 f0, f90;
    float ior;
};

HOT_FN GgxLobe ggx_lobe(Bsdf bsdf, vec3 wo, uint lobe) {
    bool clearcoat = WITH_LAYERS && lobe == LOBE_CLEARCOAT;
    Basis basis = basis_about(specular_normal(clearcoat ? bsdf.layers.clearcoat_normal : bsdf.normal, wo));
    GgxLobe ggx = {basis, vec2(bsdf.alpha, bsdf.alpha), bsdf.f0, bsdf.f90, bsdf.ior};
    if (clearcoat) {
        ggx.alpha = vec2(bsdf.layers.clearcoat_alpha, bsdf.layers.clearcoat_alpha);
        ggx.f90 = bsdf.layers.clearcoat_albedo * bsdf.layers.clearcoat_scale;
        ggx.f0 = ggx.f90 * f0_from_ior(CLEARCOAT_IOR);
        ggx.ior = CLEARCOAT_IOR;
    } else if (WITH_LAYERS && bsdf.layers.extra_alpha > 0.0f) {
        ggx.basis.y = unit_or(cross(basis.z, bsdf.layers.tangent), basis.y);
        ggx.basis.x = cross(ggx.basis.y, basis.z);
        ggx.alpha[0] += bsdf.layers.extra_alpha;
    }
    return ggx;
}

HOT_FN Dfg lobe_dfg(DfgTables tables, GgxLobe ggx, vec3 wo) {
    Dfg dfg = dfg_lookup(tables, ggx.ior, mean_roughness(ggx.alpha), dot(ggx.basis.z, wo));
    if (!WITH_LAYERS || ggx.alpha[0] == ggx.alpha[1]) return dfg;
    return anisotropic_dfg(tables, dfg, ggx.alpha, into_basis(ggx.basis, wo));
}

// The same BSDF with no GGX reflection narrower than `alpha`, for path regularisation. Each lobe keeps its albedo.
HOT_FN Bsdf bsdf_widened(DfgTables tables, Bsdf bsdf, vec3 wo, float alpha) {
    if (bsdf.alpha < alpha && largest(bsdf.specular_albedo) > 0.0f) {
        bsdf.layers.extra_alpha = maxf(bsdf.alpha + bsdf.layers.extra_alpha - alpha, 0.0f);
        bsdf.alpha = alpha;
        vec3 albedo = ggx_albedo(lobe_dfg(tables, ggx_lobe(bsdf, wo, LOBE_SPECULAR), wo), bsdf.f0, bsdf.f90);
        vec3 ratio = bsdf.specular_albedo / max3(albedo, splat3(1e-20f));
        bsdf.f0 *= ratio;
        bsdf.f90 *= ratio;
    }
    if (WITH_LAYERS && bsdf.layers.clearcoat_alpha < alpha) {
        float cosine = maxf(dot(bsdf.layers.clearcoat_normal, wo), MIN_VIEW_COSINE);
        bsdf.layers.clearcoat_alpha = alpha;
        bsdf.layers.clearcoat_scale = 1.0f / clearcoat_dfg(tables, sqrtf(alpha), cosine);
    }
    return bsdf;
}

// ---- Evaluating and sampling one of the REFLECTION_LOBES ----

STRUCT(BsdfEval) {
    vec3 value; // The lobe times the cosine.
    float pdf;  // Of bsdf_sample(), per steradian.
};

HOT_FN BsdfEval ggx_evaluate(GgxLobe ggx, vec3 wo, vec3 wi) {
    BsdfEval eval = {splat3(0.0f), 0.0f};
    wo = into_basis(ggx.basis, wo);
    wi = into_basis(ggx.basis, wi);
    if (wi[2] <= 0.0f) return eval;
    vec3 halfway = normalize(wo + wi);
    float distribution = ggx_distribution(ggx.alpha, halfway);
    eval.value = lerp3(ggx.f0, ggx.f90, fresnel_weight(ggx.ior, dot(wo, halfway))) *
                 (distribution * ggx_visibility(ggx.alpha, wo, wi) * wi[2]);
    eval.pdf = ggx_reflection_pdf(ggx.alpha, distribution, wo);
    return eval;
}

// Sheen is wide, and strongest toward the horizon, so it is sampled uniformly.
HOT_FN BsdfEval sheen_evaluate(Bsdf bsdf, vec3 wo, vec3 wi) {
    BsdfEval eval = {splat3(0.0f), 0.0f};
    vec3 normal = specular_normal(bsdf.normal, wo);
    float alpha = bsdf.layers.sheen_alpha, cos_i = dot(normal, wi);
    if (cos_i <= 0.0f) return eval;
    eval.value = bsdf.layers.sheen_albedo *
                 (bsdf.layers.sheen_scale * sheen_distribution(alpha, dot(normal, normalize(wo + wi))) *
                  sheen_shadowing(alpha, dot(normal, wo), cos_i));
    eval.pdf = 0.5f / PI;
    return eval;
}

HOT_FN BsdfEval bsdf_evaluate(Bsdf bsdf, vec3 wo, vec3 wi, uint lobe) {
    if (WITH_LAYERS && lobe == LOBE_SHEEN) return sheen_evaluate(bsdf, wo, wi);
    if (lobe != LOBE_DIFFUSE) return ggx_evaluate(ggx_lobe(bsdf, wo, lobe), wo, wi);
    float pdf = lambert_pdf(bsdf.normal, wi);
    BsdfEval eval = {bsdf.diffuse_albedo * pdf, pdf};
    return eval;
}

HOT_FN float bsdf_pdf(Bsdf bsdf, vec3 wo, vec3 wi, uint lobe) { return bsdf_evaluate(bsdf, wo, wi, lobe).pdf; }

HOT_FN vec3 sample_direction(Bsdf bsdf, vec3 wo, vec2 u, uint lobe) {
    if (lobe == LOBE_DIFFUSE) return lambert_sample(bsdf.normal, u);
    if (WITH_LAYERS && lobe == LOBE_SHEEN) return sample_cone(specular_normal(bsdf.normal, wo), 1.0f, u);
    GgxLobe ggx = ggx_lobe(bsdf, wo, lobe);
    return mirrored(-wo, from_basis(ggx.basis, ggx_sample_normal(ggx.alpha, into_basis(ggx.basis, wo), u)));
}

STRUCT(BsdfSample) {
    vec3 direction; // `wi`.
    vec3 weight;    // The lobe times the cosine, over the pdf.
    float pdf;      // At least MIN_BSDF_PDF.
};

HOT_FN BsdfSample bsdf_sample(Bsdf bsdf, vec3 wo, vec2 u, uint lobe) {
    vec3 wi = sample_direction(bsdf, wo, u, lobe);
    BsdfEval eval = bsdf_evaluate(bsdf, wo, wi, lobe);
    BsdfSample sampled = {wi, bsdf.diffuse_albedo, maxf(eval.pdf, MIN_BSDF_PDF)};
    // The diffuse lobe is sampled exactly, so its weight is its albedo.
    if (lobe != LOBE_DIFFUSE) sampled.weight = eval.value * (1.0f / sampled.pdf);
    // Where the shading normal leans, a sample may go beneath the surface. Its mirror image is traced in its place, so
    // no energy is lost, and a uniform sky lights every facet fully.
    if (dot(wi, bsdf.geometric_normal) < 0.0f) sampled.direction = mirrored(wi, bsdf.geometric_normal);
    return sampled;
}

#endif
