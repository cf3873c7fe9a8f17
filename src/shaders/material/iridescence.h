// Iridescence: the reflectance of a thin film, whose reflections interfere. As KHR_materials_iridescence does, it
// ignores polarisation, and takes the base for a dielectric.
//
// Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of Varying Iridescence", 2017.
#ifndef SHADERS_MATERIAL_IRIDESCENCE_H
#define SHADERS_MATERIAL_IRIDESCENCE_H

#include "shaders/material/fresnel.h"

// The Fourier transform of a Gaussian over wavenumber, in waves a micrometre.
FN float gaussian_fringe(float phase, float mean, float variance) {
    return cosf(mean * phase) * expf(-variance * square(phase));
}

// The colour of the fringes of two waves whose paths differ by so much: the paper's fit to the CIE's observer. It is
// white at no difference.
FN vec3 fringe_color(float path_nm) {
    float phase = 2e-3f * PI * path_nm;
    vec3 cie = vec3(0.846f * gaussian_fringe(phase, 1.6810f, 4.3278e-3f) +
                        0.154f * gaussian_fringe(phase, 2.2399f, 4.5282e-3f),
                    gaussian_fringe(phase, 1.7953f, 9.3046e-3f), gaussian_fringe(phase, 2.2084f, 6.6121e-3f));
    cie *= vec3(0.95047f, 1.0f, 1.08883f); // D65.
    return vec3(dot(cie, vec3(3.2404542f, -1.5371385f, -0.4985314f)), dot(cie, vec3(-0.969266f, 1.8760108f, 0.041556f)),
                dot(cie, vec3(0.0556434f, -0.2040259f, 1.0572252f)));
}

// Airy's sum, to the second order. `base_f0` is what the base would reflect in air.
FN vec3 thin_film_reflectance(float film_ior, float film_nm, vec3 base_f0, float cosine) {
    float cos_film = refracted_cosine(film_ior, cosine), top = fresnel_dielectric(film_ior, cosine);
    vec3 root = sqrt3(min3(base_f0, splat3(0.9999f))), base_ior = (1.0f + root) / (1.0f - root);
    vec3 amplitude = (film_ior - base_ior) / (film_ior + base_ior); // Its sign is the change of phase.
    vec3 bottom = lerp3(amplitude * amplitude, splat3(1.0f), schlick_weight(cos_film));
    vec3 round_trip = sqrt3(bottom * top) * amplitude / max3(abs3(amplitude), splat3(1e-6f));
    vec3 from_within = bottom * square(1.0f - top) / max3(1.0f - bottom * top, splat3(1e-6f));
    vec3 reflectance = from_within + top, contrast = (from_within - (1.0f - top)) * 2.0f;
    for (int order = 1; order <= 2; order++) {
        contrast *= round_trip;
        reflectance += contrast * fringe_color(to_float(2 * order) * film_ior * film_nm * cos_film);
    }
    return min3(max3(reflectance, splat3(0.0f)), splat3(1.0f));
}

#endif
