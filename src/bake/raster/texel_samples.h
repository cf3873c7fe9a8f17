// Where on its triangles each texel is sampled.
#pragma once

#include "bake/raster/atlas.h"
#include "shaders/bake/texel.h"

// Fills in the tile's `touched_count` texels, in Z order. Every point is strictly inside its triangle.
bool rasterize_tile(Context *cx, const Atlas *atlas, const Tile *tile, TexelSample *samples);

// The neighbour in that direction if the same chart touches it, and else NONE.
static inline uint32_t chart_neighbour(const Atlas *atlas, const Tile *tile, int x, int y, uint32_t dir) {
    uint32_t other = texel_at(tile, x + direction_x(dir), y + direction_y(dir));
    return other != NONE && atlas->owners[other] == (atlas->owners[texel_at(tile, x, y)] | TOUCHED) ? other : NONE;
}
