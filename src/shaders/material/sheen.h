// The sheen of cloth: microfacets that stand on edge, as fibres do. It is the model of KHR_materials_sheen.
//
// Conty Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017.
#ifndef SHADERS_MATERIAL_SHEEN_H
#define SHADERS_MATERIAL_SHEEN_H

#include "shaders/layout/math.h"

#define MIN_SHEEN_ROUGHNESS 0.1f // A smoother sheen is a rim that is too thin to see.

FN float sheen_alpha(float roughness) { return square(maxf(roughness, MIN_SHEEN_ROUGHNESS)); }

// D, from the cosine of the half vector.
FN float sheen_distribution(float alpha, float cosine) {
    return (2.0f + 1.0f / alpha) * powf(maxf(1.0f - square(cosine), 1e-12f), 0.5f / alpha) * (0.5f / PI);
}

// The paper's fit to the logarithm of Lambda, for cosines up to a half.
FN float sheen_log_lambda(float alpha, float cosine) {
    float t = square(1.0f - alpha);
    float power = powf(maxf(cosine, 1e-12f), lerp(0.19823f, 0.16801f, t));
    return lerp(21.5473f, 25.3245f, t) / (1.0f + lerp(3.82987f, 3.32435f, t) * power) +
           lerp(-1.97760f, -1.27393f, t) * cosine + lerp(-4.32054f, -4.85967f, t);
}

// Smith's Lambda.
FN float sheen_lambda(float alpha, float cosine) {
    float near_half = sheen_log_lambda(alpha, minf(cosine, 1.0f - cosine));
    return expf(cosine < 0.5f ? near_half : 2.0f * sheen_log_lambda(alpha, 0.5f) - near_half);
}

// G / (4 cos_o), by which D is the lobe times the cosine.
FN float sheen_shadowing(float alpha, float cos_o, float cos_i) {
    return 0.25f / ((1.0f + sheen_lambda(alpha, cos_o) + sheen_lambda(alpha, cos_i)) * cos_o);
}

#endif
