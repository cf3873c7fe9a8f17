// Arithmetic on the public vector.
#pragma once

#include <luxel/core.h>

#include <math.h>

#define RADIANS_PER_DEGREE ((float)M_PI / 180)

static inline lx_vec3 add(lx_vec3 a, lx_vec3 b) { return (lx_vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline lx_vec3 subtract(lx_vec3 a, lx_vec3 b) { return (lx_vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline lx_vec3 times(lx_vec3 v, float factor) { return (lx_vec3){v.x * factor, v.y * factor, v.z * factor}; }
static inline lx_vec3 mix(lx_vec3 a, lx_vec3 b, float t) { return add(times(a, 1 - t), times(b, t)); }
static inline float dot(lx_vec3 a, lx_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline float length(lx_vec3 v) { return sqrtf(dot(v, v)); }
static inline lx_vec3 normalize(lx_vec3 v) { return times(v, 1 / length(v)); }

static inline lx_vec3 cross(lx_vec3 a, lx_vec3 b) {
    return (lx_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline lx_vec3 center_of(lx_bounds bounds) { return mix(bounds.min, bounds.max, 0.5f); }

// A bit of `index` for each axis.
static inline lx_vec3 corner_of(lx_bounds bounds, int index) {
    return (lx_vec3){index & 1 ? bounds.max.x : bounds.min.x, index & 2 ? bounds.max.y : bounds.min.y,
                     index & 4 ? bounds.max.z : bounds.min.z};
}

static inline float smoothstep(float from, float to, float x) {
    float t = fminf(fmaxf((x - from) / (to - from), 0), 1);
    return t * t * (3 - 2 * t);
}
