// Conversions between the public vector and that of base/vector.h, in which the command does its arithmetic.
#pragma once

#include "base/transform.h"

#include <luxel/core.h>

#define RADIANS_PER_DEGREE (PI / 180)

static inline vec3 from_public(lx_vec3 v) { return vec3(v.x, v.y, v.z); }
static inline lx_vec3 to_public(vec3 v) { return (lx_vec3){v[0], v[1], v[2]}; }

static inline vec3 mix(vec3 a, vec3 b, float t) { return a * (1 - t) + b * t; }

static inline float smoothstep(float from, float to, float x) {
    float t = fminf(fmaxf((x - from) / (to - from), 0), 1);
    return t * t * (3 - 2 * t);
}

static inline Bounds box_from(lx_bounds bounds) { return (Bounds){from_public(bounds.min), from_public(bounds.max)}; }
static inline vec3 size_of(lx_bounds bounds) { return from_public(bounds.max) - from_public(bounds.min); }
static inline vec3 center_of(lx_bounds bounds) { return mix(from_public(bounds.min), from_public(bounds.max), 0.5f); }

// A bit of `index` for each axis.
static inline vec3 corner_of(lx_bounds bounds, int index) {
    return vec3(index & 1 ? bounds.max.x : bounds.min.x, index & 2 ? bounds.max.y : bounds.min.y,
                index & 4 ? bounds.max.z : bounds.min.z);
}
