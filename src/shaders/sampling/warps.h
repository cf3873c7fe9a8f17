// Warps from the unit square to disks, hemispheres, cones, spheres and triangles.
#ifndef SHADERS_SAMPLING_WARPS_H
#define SHADERS_SAMPLING_WARPS_H

#include "shaders/layout/math.h"

FN vec3 sample_disk(vec2 u) {
    vec2 p = on_circle(u[1]) * sqrtf(u[0]);
    return vec3(p[0], p[1], 0.0f);
}

// About +Z, with a pdf of cos / pi: Malley's method.
FN vec3 sample_cosine_hemisphere(vec2 u) { return sample_disk(u) + vec3(0.0f, 0.0f, sqrtf(1.0f - u[0])); }

// Uniform over the directions whose cosine to `axis` is at least 1 - height.
FN vec3 sample_cone(vec3 axis, float height, vec2 u) {
    float drop = height * u[0];
    vec2 p = on_circle(u[1]) * sqrtf(drop * (2.0f - drop));
    return from_basis(basis_about(axis), vec3(p[0], p[1], 1.0f - drop));
}

FN vec3 sample_sphere(vec2 u) { return sample_cone(vec3(0.0f, 0.0f, 1.0f), 2.0f, u); }

// One of `count` directions that are spread evenly over the sphere, by the golden angle.
FN vec3 fibonacci_sphere(uint index, uint count) {
    float turns = to_float(index) * 0.618034f;
    return sample_sphere(vec2((to_float(index) + 0.5f) / to_float(count), turns - floorf(turns)));
}

// Uniform barycentrics.
FN vec2 sample_triangle(vec2 u) {
    float root = sqrtf(u[0]);
    return vec2(root * (1.0f - u[1]), root * u[1]);
}

#endif
