// The state of one repack_bake(), and its steps.
#pragma once

#include "bake/unwrap/bin_packing.h"
#include "export/repack.h"

#define UV_ROUNDING (1.0f / 16) // Texels by which the web form, or another tool, may move a UV.

// A piece of a primitive whose lightmap UVs are connected.
typedef struct Chart {
    uint32_t first_triangle, triangle_count; // Among its layout's `triangles`.
    vec2 low, high;                          // Its box.
    vec2 corner;                             // The whole texel at which its first cell begins.
    Footprint cells;                         // Those that a fetch reads, at any level.
    size_t first_run;
    Place place; // On its layout's block, in cells.
} Chart;

// One side of one node's primitive.
typedef struct Copy {
    const AtlasRect *rect; // Where it was.
    vec2 origin;           // The whole texel of that page at which its layout's coordinates begin.
    Place place;           // Of its layout's block: the new page, and the cell.
} Copy;

// A geometry's charts at one size. They share their UVs, so all copies get the same arrangement, on a block. With only
// one copy the charts are loose: the block is the page.
typedef struct UvLayout {
    const Geometry *geometry;
    vec2 scale, offset;      // From its UVs to texels. The offset is under one.
    bool may_be_rounded;     // Its UVs have no provenance.
    uint32_t *triangles;     // Owned: those that have area, chart by chart.
    uint32_t *vertex_charts; // Owned. NO_INDEX where no such triangle has the vertex.
    ARRAY(Chart) charts;
    ARRAY(Copy) copies;
    Runs chart_runs, block_runs;
    Footprint block;
    uint32_t accessor; // Of its new UVs.
} UvLayout;

static inline bool is_loose(const UvLayout *layout) { return layout->copies.count == 1; }

// Where a rectangle of the bake is found among the copies.
typedef struct CopyIndex {
    uint32_t layout, copy;
} CopyIndex;

typedef struct Repack {
    const ModelAsset *model;
    const BakedLighting *lighting;
    uint32_t levels;
    ARRAY(UvLayout) layouts;
    CopyIndex *copy_by_rect; // Owned. By AtlasRect.index.
    Bins pages;              // In cells.
    Indices source_pages;    // For each new page. It has its texels from only that one, whose scale it keeps.
} Repack;

static inline uint32_t cell_side(const Repack *repack) { return BLOCK_SIDE << (repack->levels - 1); }

// charts.c
bool find_layouts(Context *cx, Repack *repack);
// Finds each chart's cells for the repack's levels, and counts the texels of all copies.
bool draw_cells(Context *cx, Repack *repack, double *texels);

// pack.c
bool pack_cells(Context *cx, Repack *repack);

// From a chart's texels, in its layout's coordinates, to those of its block.
static inline vec2 chart_shift(const Repack *repack, const Chart *chart) {
    return vec2(chart->place.x, chart->place.y) * (float)cell_side(repack) - chart->corner;
}

// pages.c
BakedLighting *move_texels(Context *cx, const Repack *repack);

// document.c. It changes a writer that began as the model's document.
void rewrite_document(Writer *writer, Repack *repack, const BakedLighting *lighting);
