// Where on its triangles each texel is sampled.
#pragma once

#include "bake/raster/atlas.h"
#include "shaders/bake/texel.h"

// Fills in the tile's `texel_count` seeds, in Z order. Every point is strictly inside its triangle.
bool rasterize_tile(Context *cx, const Atlas *atlas, const Tile *tile, TexelSample *seeds);

// The neighbour in that way if the same chart touches it, and else NONE.
static inline uint32_t chart_neighbour(const Atlas *atlas, const Tile *tile, int x, int y, uint32_t way) {
    uint32_t other = cell_of(tile, x + direction_x(way), y + direction_y(way));
    return other != NONE && atlas->owners[other] == (atlas->owners[cell_of(tile, x, y)] | TOUCHED) ? other : NONE;
}
