// The irradiance cache, which a bake fills before its texels. An entry is a piece of a triangle, a few texels across,
// and holds all light but the direct light of analytic lights. A path that hits an entry from far enough away samples
// those lights there, takes the rest from the entry, and ends.
//
// So only soft light is shared, and only over an entry that no other surface touches: its mean keeps the energy, and
// crosses no wall.
#ifndef SHADERS_INTEGRATOR_IRRADIANCE_CACHE_H
#define SHADERS_INTEGRATOR_IRRADIANCE_CACHE_H

#include "shaders/layout/math.h"
#include "shaders/layout/ray.h"

// A triangle is cut into rows, from one corner to the edge opposite, and into columns that fan out from that corner.
STRUCT(CacheGrid) {
    uint first; // The index of its first entry.
    uint shape; // Two bits for that corner, then fifteen each for the rows and the columns. 0 for no entries.
    float size; // The longest side of an entry.
};
DEVICE_ARRAY(CacheGrids, CacheGrid, 4)

FN uint grid_apex(CacheGrid grid) { return grid.shape & 3u; }
FN uint grid_rows(CacheGrid grid) { return grid.shape >> 2 & 0x7fffu; }
FN uint grid_columns(CacheGrid grid) { return grid.shape >> 17; }

// An entry stops short of its grid lines by this share, so that a wall along one of them does not touch it.
#define CACHE_ENTRY_MARGIN 0.004f
#define APEX_MARGIN 0.05f

// In entry sizes. From nearer than this, an entry's outline would show in a texel, but not after a further bounce.
#define CACHE_MIN_DISTANCE 1.5f

STRUCT(IrradianceCache) {
    Uints first_grids; // For each instance's front and back, its first triangle's grid; or NONE.
    CacheGrids grids;
    // `count` entries for each level. Each is its light, which is negative if it is not to be used, and then that of
    // each light group.
    Float3s light;
    uint count;
    uint fewest_bounces, levels; // Level i is for paths with `fewest_bounces` + i bounces left.
    uint groups;
};
DEVICE_ARRAY(IrradianceCacheAddress, IrradianceCache, 8)

// A path with more bounces left than this is to make all of them, so the latest level serves it at any depth.
#define MOST_COUNTED_BOUNCES 64u

#define NOT_CACHED splat3(-1.0f)

// Where in `light` the entry at a hit starts, for a path with so many bounces left; or NONE.
FN uint cache_entry_at(IrradianceCacheAddress cache, Hit hit, bool back, uint bounces_left, bool is_first_hit) {
    uint level =
        bounces_left > MOST_COUNTED_BOUNCES ? AT(cache, 0).levels - 1u : bounces_left - AT(cache, 0).fewest_bounces;
    if (level >= AT(cache, 0).levels) return NONE;
    uint first_grid = AT(AT(cache, 0).first_grids, 2u * hit.instance + (back ? 1u : 0u));
    if (first_grid == NONE) return NONE;
    CacheGrid grid = AT(AT(cache, 0).grids, first_grid + hit.element);
    if (grid.shape == 0u || (is_first_hit && hit.distance < CACHE_MIN_DISTANCE * grid.size)) return NONE;

    float a = 1.0f - hit.barycentrics[0] - hit.barycentrics[1], b = hit.barycentrics[0], c = hit.barycentrics[1];
    uint apex = grid_apex(grid), rows = grid_rows(grid), columns = grid_columns(grid);
    float down = 1.0f - (apex == 0u ? a : apex == 1u ? b : c), last = apex == 0u ? c : apex == 1u ? a : b;
    float y = saturate(down) * to_float(rows);
    if (y < APEX_MARGIN) return NONE;
    float x = saturate(last / down) * to_float(columns);
    uint row = to_uint(y), column = to_uint(x);
    if (maxf(fabsf(y - to_float(row) - 0.5f), fabsf(x - to_float(column) - 0.5f)) > 0.5f - CACHE_ENTRY_MARGIN)
        return NONE;
    uint entry = level * AT(cache, 0).count + grid.first + row * columns + column;
    return WITH_GROUPS ? entry * (1u + AT(cache, 0).groups) : entry;
}

// Irradiance / pi, less the analytic lights' direct light; or NOT_CACHED.
FN vec3 cached_irradiance(IrradianceCacheAddress cache, uint entry) {
    return entry == NONE ? NOT_CACHED : unpack3(AT(AT(cache, 0).light, entry));
}

#endif
