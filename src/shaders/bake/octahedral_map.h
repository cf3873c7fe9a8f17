// The octahedral map of a reflection probe's level: +Y at the centre, and edges that run through the centres of the
// outer texels. Each half of an edge mirrors the other, so a bilinear fetch needs no border and finds no seam.
//
// Engelhardt and Dachsbacher, "Octahedron Environment Maps", 2008.
#ifndef SHADERS_BAKE_OCTAHEDRAL_MAP_H
#define SHADERS_BAKE_OCTAHEDRAL_MAP_H

#include "shaders/layout/math.h"

// Of the texels that stand for one direction, the last. `texel` counts by rows.
FN uint unmirrored_texel(uint texel, uint side) {
    uint last = side - 1u, x = texel % side, y = texel / side;
    if (x == 0u || x == last) y = maxu(y, last - y);
    if (y == 0u || y == last) x = maxu(x, last - x);
    return y * side + x;
}

// The point of the octahedron at `offset` texels from a texel's centre. Past an edge it wraps.
FN vec3 octahedron_point(uint texel, uint side, vec2 offset) {
    uint row = texel / side;
    vec2 at = (vec2(to_float(texel % side), to_float(row)) + offset) * (2.0f / to_float(side - 1u)) - 1.0f;
    float y = 1.0f - fabsf(at[0]) - fabsf(at[1]);
    if (y >= 0.0f) return vec3(at[0], y, at[1]);
    return vec3((1.0f - fabsf(at[1])) * (at[0] < 0.0f ? -1.0f : 1.0f), y,
                (1.0f - fabsf(at[0])) * (at[1] < 0.0f ? -1.0f : 1.0f));
}

// A texel on an edge shares its solid angle with its mirror images.
FN float texel_solid_angle(uint texel, uint side) {
    uint last = side - 1u;
    float share = (texel % side % last == 0u ? 0.5f : 1.0f) * (texel / side % last == 0u ? 0.5f : 1.0f);
    float distance = length(octahedron_point(texel, side, vec2(0.0f, 0.0f)));
    return share * square(2.0f / to_float(last)) / (distance * distance * distance);
}

#endif
