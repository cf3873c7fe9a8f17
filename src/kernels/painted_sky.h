// A sky that is painted for cameras and mirrors, and lights nothing.
#ifndef KERNELS_PAINTED_SKY_H
#define KERNELS_PAINTED_SKY_H

#include "kernels/dice.h"
#include "kernels/scene.h"

#define STAR_CELLS 160.0f // To a radian.
#define STARRY_SHARE 0.008f

FN vec3 painted_gradient(Painting painting, vec3 direction) {
    return lerp3(unpack3(painting.horizon), unpack3(painting.top), smooth_step(0.0f, 0.6f, direction[1]));
}

FN float painted_disc(vec3 direction, vec3 toward, float radius) {
    return 1.0f - smooth_step(0.9f * radius, radius, length(direction - toward));
}

FN float painted_halo(vec3 direction, vec3 toward, float power) {
    return powf(maxf(dot(direction, toward), 1e-6f), power);
}

FN float painted_star(vec3 direction) {
    vec3 at = direction * STAR_CELLS;
    ivec3 cell = floor_to_ints(at);
    uint lot = hash32(to_uint(cell[0]) + hash32(to_uint(cell[1]) + hash32(to_uint(cell[2]))));
    float faintness = to_float(lot >> 8) * (1.0f / (16777216.0f * STARRY_SHARE));
    return saturate(1.0f - faintness) * (1.0f - smooth_step(0.2f, 0.5f, length(at - to_floats(cell) - 0.5f)));
}

FN vec3 painted_sky(Painting painting, vec3 direction) {
    vec3 sun = unpack3(painting.toward_sun), moon = unpack3(painting.toward_moon);
    float moon_disc = painted_disc(direction, moon, 0.08f), risen = smooth_step(-0.01f, 0.01f, direction[1]);
    return painted_gradient(painting, direction) +
           unpack3(painting.sun) *
               (painted_disc(direction, sun, 0.1f) * risen + 0.5f * painted_halo(direction, sun, 40.0f)) +
           unpack3(painting.moon) * (moon_disc * risen + 0.3f * painted_halo(direction, moon, 60.0f)) +
           splat3(painting.stars * painted_star(direction) * (1.0f - moon_disc) * risen);
}

#endif
