// Choosing one lobe of a BSDF, and the treatment of narrow lobes, through which paths seldom find a small light.
//
// Once a path has been scattered widely, its light samples see a narrow lobe as a rougher one. That blurs the caustic
// and keeps its energy, where sampling the true lobe would give fireflies. BSDF samples always follow the true lobe.
//
// Kaplanyan and Dachsbacher, "Path Space Regularization for Holistic and Robust Light Transport", 2013.
#ifndef SHADERS_INTEGRATOR_LOBE_CHOICE_H
#define SHADERS_INTEGRATOR_LOBE_CHOICE_H

#include "shaders/material/bsdf.h"
#include "shaders/sampling/sampler.h"

#define WIDENED_ALPHA 0.15f  // No lobe is widened past this.
#define POLISHED_ALPHA 0.09f // Below this, widening would show, so photons carry the first caustics.
#define MIRROR_ALPHA 0.03f

// The share of a lobe's caustics that photons carry. It has no step, so it matters little that photons and paths read
// a roughness map at different mip levels.
FN float polish(float alpha) { return saturate((POLISHED_ALPHA - alpha) / (POLISHED_ALPHA - MIRROR_ALPHA)); }

// Stands for the pdf of a lobe that has been widened to `alpha`, in MIS weights. So lights that are smaller than the
// lobe are left to light samples and photons, and larger ones to BSDF samples.
FN float widened_pdf(float alpha) { return 0.1f / square(alpha); }

STRUCT(LobeChoice) {
    uint lobe; // 0 if the mask is empty.
    float pmf;
    float u_remapped; // What is left of the random number: uniform again.
};

HOT_FN float lobe_weight(Bsdf bsdf, uint lobes) { return dot(bsdf_albedo(bsdf, lobes), splat3(1.0f)); }

// In proportion to albedo, from a mask of lobes that are not black.
HOT_FN LobeChoice choose_lobe(Bsdf bsdf, uint lobes, float u) {
    LobeChoice choice = {lobes, 1.0f, u};
    if (lobes == first_lobe(lobes)) return choice;
    float inverse_total = 1.0f / lobe_weight(bsdf, lobes);
    for (;; lobes &= lobes - 1u) {
        choice.lobe = first_lobe(lobes);
        choice.pmf = maxf(lobe_weight(bsdf, choice.lobe) * inverse_total, 1e-6f);
        if (u < choice.pmf || choice.lobe == lobes) break;
        u -= choice.pmf;
    }
    choice.u_remapped = minf(u / choice.pmf, ONE_MINUS_EPSILON);
    return choice;
}

// The lobe that has over half of the albedo of a mask, or 0.
HOT_FN uint dominant_lobe(Bsdf bsdf, uint lobes) {
    float enough = 0.5f * lobe_weight(bsdf, lobes);
    while (lobes != 0u && lobe_weight(bsdf, first_lobe(lobes)) <= enough) lobes &= lobes - 1u;
    return first_lobe(lobes);
}

#endif
