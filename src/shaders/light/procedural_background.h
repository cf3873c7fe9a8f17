// The procedural background: a gradient, sun, moon and stars that cameras and reflections see. It lights nothing.
#ifndef SHADERS_LIGHT_PROCEDURAL_BACKGROUND_H
#define SHADERS_LIGHT_PROCEDURAL_BACKGROUND_H

#include "shaders/layout/scene.h"
#include "shaders/sampling/sampler.h"

#define STAR_CELLS 160.0f // Per radian. A cell holds at most one star.
#define STAR_PROBABILITY 0.008f

FN vec3 background_gradient(ProceduralBackground background, vec3 direction) {
    return lerp3(unpack3(background.horizon), unpack3(background.top), smooth_step(0.0f, 0.6f, direction[1]));
}

FN float background_disk(vec3 direction, vec3 toward, float radius) {
    return 1.0f - smooth_step(0.9f * radius, radius, length(direction - toward));
}

FN float background_halo(vec3 direction, vec3 toward, float power) {
    return powf(maxf(dot(direction, toward), 1e-6f), power);
}

FN float background_star(vec3 direction) {
    vec3 at = direction * STAR_CELLS;
    ivec3 cell = floor_to_ints(at);
    uint hash = hash32(to_uint(cell[0]) + hash32(to_uint(cell[1]) + hash32(to_uint(cell[2]))));
    float faintness = to_float(hash >> 8) * (1.0f / (16777216.0f * STAR_PROBABILITY));
    return saturate(1.0f - faintness) * (1.0f - smooth_step(0.2f, 0.5f, length(at - to_floats(cell) - 0.5f)));
}

FN vec3 background_radiance(ProceduralBackground background, vec3 direction) {
    vec3 sun = unpack3(background.toward_sun), moon = unpack3(background.toward_moon);
    float moon_disk = background_disk(direction, moon, 0.08f), above_horizon = smooth_step(-0.01f, 0.01f, direction[1]);
    return background_gradient(background, direction) +
           unpack3(background.sun) *
               (background_disk(direction, sun, 0.1f) * above_horizon + 0.5f * background_halo(direction, sun, 40.0f)) +
           unpack3(background.moon) * (moon_disk * above_horizon + 0.3f * background_halo(direction, moon, 60.0f)) +
           splat3(background.stars * background_star(direction) * (1.0f - moon_disk) * above_horizon);
}

#endif
