// The first phase of a bake: from receivers to charts, packed into pages.
//
// The footprint of a chart is every texel that a bilinear fetch at one of its points may read. Footprints lie inside
// their pages and never overlap, between charts, instances or sides. The result depends on the input alone.
#pragma once

#include "asset/lightmap_layout.h"
#include "base/array.h"
#include "scene/level_of_detail.h"

// A chart thinner than a texel may lie exactly on a row of texel centres, or on one centre. Floats miss a centre by up
// to this many texels, and a fetch that close to one counts as reading it alone, as it does on a GPU.
#define LAYOUT_ROUNDING (1.0f / 256)
#define FETCH_REACH (1 - LAYOUT_ROUNDING)

enum { FRONT_BIT = 1 << SIDE_FRONT, BACK_BIT = 1 << SIDE_BACK };

typedef struct ReceiverPrimitive {
    float density; // A factor on the texels a metre. 0 gives the primitive no lightmap.
    // For each triangle, the sides that need texels, as bits. Null means every front and no back. A chart gets each
    // side that any of its triangles needs, and one that needs none takes no room.
    const uint8_t *sides;
} ReceiverPrimitive;

typedef struct Receiver {
    const char *name;
    const Mesh *mesh;
    Affine world_from_local;
    const ReceiverPrimitive *primitives; // One for each of the mesh's.
    LevelOfDetail lod;
} Receiver;

typedef struct Obstacles Obstacles;

typedef struct Layout {
    ARRAY(MeshLayout *) lightmaps; // Held, one for each receiver. Baked geometry has `origins` and `charts`.
    ARRAY(PageSize) pages;
    float texels_per_meter;
    uint32_t chart_count;
    double surface_area; // Of every side that has texels.
} Layout;

// Follows `texels_per_meter`, `max_texels`, `resolution` and `page_size` in `options`. A density whose pages would
// pass `texel_limit`, the most that the machine can bake, is lowered with a warning. Charts are cut where `obstacles`
// meet them, unless that is null. `layout` starts as all zeros, and is to be freed even after a failure.
bool layout_build(Context *cx, const Receiver *receivers, size_t receiver_count, const Obstacles *obstacles,
                  const lx_bake_options *options, uint64_t texel_limit, Layout *layout);

// Adds receivers, and pages for them, whose second UV set is kept as the lightmap's. It refuses UVs that overlap or
// leave the unit square. Their geometry keeps its vertices and triangles, and has no `charts`.
bool layout_add_own_uvs(Context *cx, const Receiver *receivers, size_t receiver_count, const lx_bake_options *options,
                        uint64_t texel_limit, Layout *layout);

void layout_free(Layout *layout);
