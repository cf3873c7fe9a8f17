// Patches: pieces of triangles, a few texels across, whose light a bake finds first: all but what comes straight from
// lamps. A path that lands on one from afar samples the lamps there, and takes the rest from the patch instead of going
// on.
//
// So only soft light is shared, and only over a patch that nothing stands on: its mean keeps the energy, and crosses no
// wall.
#ifndef SHADERS_INTEGRATOR_IRRADIANCE_CACHE_H
#define SHADERS_INTEGRATOR_IRRADIANCE_CACHE_H

#include "shaders/layout/math.h"
#include "shaders/layout/ray.h"

// A triangle is cut into rows, from one corner to the edge opposite, and into columns that fan out from that corner.
STRUCT(CacheGrid) {
    uint first; // The number of its first patch.
    uint shape; // Two bits for the corner, and then fifteen each for the rows and the columns. 0 for no patches.
    float size; // The longest side of a patch, in metres.
};
DEVICE_ARRAY(CacheGrids, CacheGrid, 4)

FN uint grid_apex(CacheGrid grid) { return grid.shape & 3u; }
FN uint grid_rows(CacheGrid grid) { return grid.shape >> 2 & 0x7fffu; }
FN uint grid_columns(CacheGrid grid) { return grid.shape >> 17; }

// A patch stops this share short of its cell's edges, so that a wall along one of them does not stand on it.
#define CACHE_ENTRY_MARGIN 0.004f
#define APEX_MARGIN 0.05f

#define CACHE_MIN_DISTANCE 1.5f // In its sizes. From nearer than this, a patch's outline would show.

STRUCT(IrradianceCache) {
    Uints first_grids; // For each part's front and back, its first triangle's grid; or NONE.
    CacheGrids grids;
    Float3s light; // A run of `count` for each number of bounces. Negative for a patch that is not to be used.
    uint count;
    uint fewest_bounces, levels; // The runs that are known.
    uint padding;
};
DEVICE_ARRAY(IrradianceCacheAddress, IrradianceCache, 8)

#define UNKNOWN_LIGHT splat3(-1.0f)

// What a path would gather from a hit on, but for the lamps there, with so many bounces left; or UNKNOWN_LIGHT.
FN vec3 cached_irradiance(IrradianceCacheAddress cache, Hit hit, bool back, uint bounces_left) {
    uint level = bounces_left - AT(cache, 0).fewest_bounces;
    if (level >= AT(cache, 0).levels) return UNKNOWN_LIGHT;
    uint first_grid = AT(AT(cache, 0).first_grids, 2u * hit.instance + (back ? 1u : 0u));
    if (first_grid == NONE) return UNKNOWN_LIGHT;
    CacheGrid grid = AT(AT(cache, 0).grids, first_grid + hit.element);
    if (grid.shape == 0u || hit.distance < CACHE_MIN_DISTANCE * grid.size) return UNKNOWN_LIGHT;

    float a = 1.0f - hit.barycentrics[0] - hit.barycentrics[1], b = hit.barycentrics[0], c = hit.barycentrics[1];
    uint apex = grid_apex(grid), rows = grid_rows(grid), columns = grid_columns(grid);
    float down = 1.0f - (apex == 0u ? a : apex == 1u ? b : c), last = apex == 0u ? c : apex == 1u ? a : b;
    float y = saturate(down) * to_float(rows);
    if (y < APEX_MARGIN) return UNKNOWN_LIGHT;
    float x = saturate(last / down) * to_float(columns);
    uint row = to_uint(y), column = to_uint(x);
    if (maxf(fabsf(y - to_float(row) - 0.5f), fabsf(x - to_float(column) - 0.5f)) > 0.5f - CACHE_ENTRY_MARGIN)
        return UNKNOWN_LIGHT;
    return unpack3(AT(AT(cache, 0).light, level * AT(cache, 0).count + grid.first + row * columns + column));
}

#endif
