// The texels that a primitive's lightmap UVs read, for a layout whose charts are not at hand.
#pragma once

#include "bake/unwrap/layout.h"

typedef void (*TexelVisitor)(void *user, uint32_t triangle, uint32_t x, uint32_t y);

// Visits each texel of the page that a fetch may read, once for each triangle that has area and reads it.
void visit_footprint(const Geometry *geometry, const AtlasRect *rect, PageSize page, TexelVisitor visit, void *user);

// What find_charts() keeps between calls, so that a small primitive on a large page costs little. All zeros is a new
// one.
typedef struct ChartFinder {
    uint32_t *readers; // For each texel: 1 more than the number of a triangle that reads it, counted over all calls.
    size_t texel_count;
    uint32_t triangles_seen;
} ChartFinder;

// A new array, of each triangle's chart, from 0. Footprints of two charts never overlap, so triangles that read one
// texel are in one chart.
uint32_t *find_charts(Context *cx, ChartFinder *finder, const Geometry *geometry, const AtlasRect *rect, PageSize page);
