// Patches: pieces of triangles, a few texels across, whose light a bake finds first: all but what comes straight from
// lamps. A path that lands on one from afar samples the lamps there, and takes the rest from the patch instead of going
// on.
//
// So only soft light is shared, and only over a patch that nothing stands on: its mean keeps the energy, and crosses no
// wall.
#ifndef KERNELS_PATCH_H
#define KERNELS_PATCH_H

#include "kernels/maths.h"
#include "kernels/trace.h"

// A triangle is cut into rows, from one corner to the edge opposite, and into columns that fan out from that corner.
STRUCT(PatchGrid) {
    uint first; // The number of its first patch.
    uint shape; // Two bits for the corner, and then fifteen each for the rows and the columns. 0 for no patches.
    float size; // The longest side of a patch, in metres.
};
DEVICE_ARRAY(PatchGrids, PatchGrid, 4)

FN uint grid_apex(PatchGrid grid) { return grid.shape & 3u; }
FN uint grid_rows(PatchGrid grid) { return grid.shape >> 2 & 0x7fffu; }
FN uint grid_columns(PatchGrid grid) { return grid.shape >> 17; }

// A patch stops this share short of its cell's edges, so that a wall along one of them does not stand on it.
#define PATCH_MARGIN 0.004f
#define APEX_MARGIN 0.05f

#define PATCH_REACH 1.5f // In its sizes. From nearer than this, a patch's outline would show.

STRUCT(Patches) {
    Uints first_grids; // For each part's front and back, its first triangle's grid; or NONE.
    PatchGrids grids;
    Float3s light; // A run of `count` for each number of bounces. Negative for a patch that is not to be used.
    uint count;
    uint fewest_bounces, levels; // The runs that are known.
    uint padding;
};
DEVICE_ARRAY(PatchesAddress, Patches, 8)

#define UNKNOWN_LIGHT splat3(-1.0f)

// What a path would gather from a hit on, but for the lamps there, with so many bounces left; or UNKNOWN_LIGHT.
FN vec3 patch_light(PatchesAddress patches, Hit hit, bool back, uint bounces_left) {
    uint level = bounces_left - AT(patches, 0).fewest_bounces;
    if (level >= AT(patches, 0).levels) return UNKNOWN_LIGHT;
    uint first_grid = AT(AT(patches, 0).first_grids, 2u * hit.part + (back ? 1u : 0u));
    if (first_grid == NONE) return UNKNOWN_LIGHT;
    PatchGrid grid = AT(AT(patches, 0).grids, first_grid + hit.element);
    if (grid.shape == 0u || hit.distance < PATCH_REACH * grid.size) return UNKNOWN_LIGHT;

    float a = 1.0f - hit.where[0] - hit.where[1], b = hit.where[0], c = hit.where[1];
    uint apex = grid_apex(grid), rows = grid_rows(grid), columns = grid_columns(grid);
    float down = 1.0f - (apex == 0u ? a : apex == 1u ? b : c), last = apex == 0u ? c : apex == 1u ? a : b;
    float y = saturate(down) * to_float(rows);
    if (y < APEX_MARGIN) return UNKNOWN_LIGHT;
    float x = saturate(last / down) * to_float(columns);
    uint row = to_uint(y), column = to_uint(x);
    if (maxf(fabsf(y - to_float(row) - 0.5f), fabsf(x - to_float(column) - 0.5f)) > 0.5f - PATCH_MARGIN)
        return UNKNOWN_LIGHT;
    return unpack3(AT(AT(patches, 0).light, level * AT(patches, 0).count + grid.first + row * columns + column));
}

#endif
