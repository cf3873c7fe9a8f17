// Fresnel reflectance.
//
// Schlick, "An Inexpensive BRDF Model for Physically-based Rendering", 1994.
#ifndef SHADERS_MATERIAL_FRESNEL_H
#define SHADERS_MATERIAL_FRESNEL_H

#include "shaders/layout/math.h"

FN vec3 fresnel_schlick(vec3 f0, float f90, float cosine) {
    float x = saturate(1.0f - cosine);
    return lerp3(f0, splat3(f90), square(square(x)) * x);
}

#endif
