// Kernel: doubles the distance to a texel's neighbours, and drops any whose normal differs too much.
#ifndef SHADERS_BAKE_ATROUS_WIDEN_H
#define SHADERS_BAKE_ATROUS_WIDEN_H

#include "shaders/bake/atrous.h"

#define SQUARED_NEIGHBOR_COSINE 0.49f

// As unpack_direction(), but in whole numbers and of any length.
FN vec3 unscaled_direction(uint bits) {
    float x = to_float(to_int(bits & 0xffffu) - 32767), y = to_float(to_int(bits >> 16) - 32767);
    float z = 32767.0f - fabsf(x) - fabsf(y), fold = maxf(-z, 0.0f);
    return vec3(x < 0.0f ? x + fold : x - fold, y < 0.0f ? y + fold : y - fold, z);
}

FN bool face_alike(uint normal, uint other) {
    if (normal == other) return true;
    vec3 a = unscaled_direction(normal), b = unscaled_direction(other);
    PRECISE float along = precise_dot(a, b) * fabsf(precise_dot(a, b));
    PRECISE float least = precise_dot(a, a) * precise_dot(b, b) * SQUARED_NEIGHBOR_COSINE;
    return along >= least;
}

FN void atrous_widen(DenoiseArgs args, uint texel) {
    Neighbors neighbors = AT(args.neighbors, texel);
    uint normal = AT(args.features, texel).normal;
    for (uint dir = 0u; dir < AXIS_DIRECTIONS; dir++) {
        uint neighbor = neighbors.to[dir];
        if (neighbor != NONE) neighbor = AT(args.neighbors, neighbor >> 2).to[neighbor & 3u];
        if (neighbor != NONE && !face_alike(normal, AT(args.features, neighbor >> 2).normal)) neighbor = NONE;
        AT(args.wider_neighbors, texel).to[dir] = neighbor;
    }
}

#endif
