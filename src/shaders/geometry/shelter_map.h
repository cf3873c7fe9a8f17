// The shelter map: the height of whatever a vertical ray from the sky meets first, round the camera. It tells indoors
// from outdoors where a ray of their own would cost too much: for fog, and at the vertices of paths. Each level is
// twice as wide as the last, and the widest holds the whole scene.
//
// Tanner, Migdal and Jones, "The Clipmap: A Virtual Mipmap", 1998.
#ifndef SHADERS_GEOMETRY_SHELTER_MAP_H
#define SHADERS_GEOMETRY_SHELTER_MAP_H

#include "shaders/layout/math.h"

#define SHELTER_SIDE 128u
#define SHELTER_LEVELS 10u
#define SHELTER_TEXELS (SHELTER_SIDE * SHELTER_SIDE * SHELTER_LEVELS)
#define SHELTER_REACH (0.5f * to_float(SHELTER_SIDE) - 2.0f) // In texels from its centre, a level can be read so far.

// The heights are followed by the three floats of a ShelterGrid, and by two sums over the camera's rays to the sky: of
// those that hit something, and of log2 of their lengths in texels.
#define SKY_PROBE_HITS (SHELTER_TEXELS + 3u)
#define SKY_PROBE_OCTAVES (SHELTER_TEXELS + 4u)
#define SHELTER_WORDS (SHELTER_TEXELS + 5u)
#define SKY_PROBE_RAYS 1024u
#define OCTAVE_STEPS 256.0f

STRUCT(ShelterGrid) {
    vec2 centre;
    float texel; // Of the finest level. A power of 2, so that texels stay in place as the camera moves.
};

FN ShelterGrid shelter_grid(Uints map) {
    ShelterGrid grid = {vec2(bits_float(AT(map, SHELTER_TEXELS)), bits_float(AT(map, SHELTER_TEXELS + 1u))),
                        bits_float(AT(map, SHELTER_TEXELS + 2u))};
    return grid;
}

// The first texel of a level, in texels from the scene's zero.
FN vec2 shelter_corner(ShelterGrid grid, float texel) {
    return vec2(floorf(grid.centre[0] / texel), floorf(grid.centre[1] / texel)) - 0.5f * to_float(SHELTER_SIDE);
}

// The highest of the four texels round a point, and their width.
STRUCT(ShelterHeight) { float height, texel; };

FN ShelterHeight shelter_over(Uints map, vec3 position) {
    ShelterGrid grid = shelter_grid(map);
    float away = maxf(fabsf(position[0] - grid.centre[0]), fabsf(position[2] - grid.centre[1]));
    uint level = to_uint(highest_bit(to_uint(minf(2.0f * away / (SHELTER_REACH * grid.texel), 1e9f)) | 1u));
    ShelterHeight shelter = {-FAR_AWAY, grid.texel * to_float(1u << level)};
    if (level >= SHELTER_LEVELS) return shelter;
    vec2 at = vec2(position[0], position[2]) * (1.0f / shelter.texel) - shelter_corner(grid, shelter.texel) - 0.5f;
    float last = to_float(SHELTER_SIDE - 2u);
    uint column = to_uint(clampf(at[0], 0.0f, last)), row = level * SHELTER_SIDE + to_uint(clampf(at[1], 0.0f, last));
    for (uint i = 0u; i < 4u; i++)
        shelter.height = maxf(shelter.height, bits_float(AT(map, (row + (i >> 1)) * SHELTER_SIDE + column + (i & 1u))));
    return shelter;
}

// Of a point in the air. It errs toward shelter, so that nothing leaks through a wall.
FN bool is_in_open_air(Uints map, vec3 position) { return position[1] > shelter_over(map, position).height; }

// Of a point on a surface, which may slope up from there.
FN bool is_unsheltered(Uints map, vec3 position) {
    ShelterHeight shelter = shelter_over(map, position);
    return position[1] > shelter.height - 1.5f * shelter.texel;
}

// The share of the open sky's light that the air has along a camera's ray of this length. In a courtyard or a room it
// has little, as the camera has, until the ray is well past what stands round.
FN float daylight_in_air(Uints map, float distance) {
    float hits = to_float(AT(map, SKY_PROBE_HITS)), open = 1.0f - hits / to_float(SKY_PROBE_RAYS);
    float octaves = to_float(AT(map, SKY_PROBE_OCTAVES)) / (OCTAVE_STEPS * maxf(hits, 1.0f));
    float past = smooth_step(0.0f, 12.0f * shelter_grid(map).texel * exp2f(octaves), distance);
    return lerp(minf(2.0f * open, 1.0f), 1.0f, square(past));
}

#endif
