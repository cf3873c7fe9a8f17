// Fresnel reflectance, and Snell's law.
//
// Schlick, "An Inexpensive BRDF Model for Physically-based Rendering", 1994.
#ifndef SHADERS_MATERIAL_FRESNEL_H
#define SHADERS_MATERIAL_FRESNEL_H

#include "shaders/layout/math.h"

#define SCHLICK 0.0f         // In place of an index of refraction, asks for Schlick's curve, which metals follow.
#define MAX_FRESNEL_IOR 9.0f // A higher index keeps its own f0, and follows this one's curve.
#define CLEARCOAT_IOR 1.5f

FN float f0_from_ior(float ior) { return square((ior - 1.0f) / (ior + 1.0f)); }

// `ior` is the far side's index over the near side's. 0 for total internal reflection.
FN float refracted_cosine(float ior, float cosine) {
    return sqrtf(maxf(1.0f - (1.0f - square(cosine)) / square(ior), 0.0f));
}

// Of unpolarised light, from the side with the lower index.
FN float fresnel_dielectric(float ior, float cosine) {
    float g = sqrtf(square(ior) - 1.0f + square(cosine)), sum = g + cosine + 1e-12f, difference = g - cosine;
    return 0.5f * square(difference / sum) * (1.0f + square((cosine * sum - 1.0f) / (cosine * difference + 1.0f)));
}

FN float schlick_weight(float cosine) {
    float x = saturate(1.0f - cosine);
    return square(square(x)) * x;
}

// How far the reflectance has risen from f0 toward f90. glTF sets those two apart from the index.
FN float fresnel_weight(float ior, float cosine) {
    if (ior == SCHLICK) return schlick_weight(cosine);
    float f0 = f0_from_ior(ior);
    return saturate((fresnel_dielectric(ior, saturate(cosine)) - f0) / (1.0f - f0));
}

#endif
