// The pages of a bake, and which triangles lie where on them.
//
// All texels, used or not, are numbered row by row and page by page. Work goes by tiles.
#pragma once

#include "bake/unwrap/outline.h"
#include "gpu_scene/gpu_scene.h"

#define ATLAS_TILE_SIZE 64
#define MAX_ATLAS_TEXELS ((1u << 30) - 1)

// One side of one baked primitive.
typedef struct PrimitiveSide {
    const MeshInstance *placed;
    const Geometry *geometry;
    const uint32_t *charts; // For each triangle: the geometry's, or else found from its UVs.
    const AtlasRect *rect;
    uint32_t instance;
    bool back;
    bool authored;        // Its UVs are the mesh's own, so its charts are not cut.
    vec2 scale, offset;   // From a lightmap UV to its page, in texels.
    float texel_size;     // In metres, before any density falloff.
    uint32_t first_chart; // Among its mesh's, and then among the atlas's.
    uint32_t first_owner;
} PrimitiveSide;

typedef struct SideTriangle {
    uint32_t side, triangle;
} SideTriangle;

typedef struct Tile {
    uint32_t page, page_width, page_height, first_texel; // The last is the page's too.
    uint32_t x, y, width, height;
    uint32_t touched_count; // Of texels that are touched.
    size_t first_triangle, triangle_count;
} Tile;

// A texel's owner is the chart whose fetches may read it, or 0. Owners are even, and this is added where a triangle
// touches the texel; the others are its padding.
#define TOUCHED 1u

typedef struct Atlas {
    ARRAY(PrimitiveSide) primitive_sides;
    ARRAY(Tile) tiles;
    SideTriangle *triangles; // Those near each tile.
    uint32_t *owners;
    uint32_t *first_texels; // Of each page.
    uint32_t texel_count, owner_count;
} Atlas;

// `atlas` starts as all zeros, and is to be freed even after a failure. It points into `set`. Lightmaps that a
// rebake keeps have no primitive sides, and their texels no owners.
bool atlas_build(Context *cx, const SceneDesc *set, const BakedLighting *lighting, Atlas *atlas);
// The same with no `owners`, so that texels are counted without memory for them.
bool atlas_sketch(Context *cx, const SceneDesc *set, const BakedLighting *lighting, Atlas *atlas);
void atlas_free(Atlas *atlas);

uint64_t atlas_texel_count(const Atlas *atlas);
PrimitiveSide *atlas_side_of(const Atlas *atlas, uint32_t owner);

// True of `touched_count` of a tile's texels.
static inline bool is_to_trace(const Atlas *atlas, int texel) { return has(atlas->owners[texel], TOUCHED); }

static inline uint32_t owner_of(const PrimitiveSide *side, uint32_t triangle) {
    return side->first_owner + 2 * (side->charts[triangle] - side->first_chart);
}

// `x` and `y` count from the tile's corner, and may lie outside it. NONE past the page's edge.
static inline uint32_t texel_at(const Tile *tile, int x, int y) {
    uint32_t column = tile->x + (uint32_t)x, row = tile->y + (uint32_t)y;
    return column < tile->page_width && row < tile->page_height ? tile->first_texel + row * tile->page_width + column
                                                                : NONE;
}

// Declares `x`, `y` and `texel`.
#define FOR_EACH_TEXEL(tile)                      \
    for (int y = 0; y < (int)(tile)->height; y++) \
        for (int x = 0, texel = (int)texel_at(tile, 0, y); x < (int)(tile)->width; x++, texel++)

static inline Outline outline_of(const PrimitiveSide *side, uint32_t triangle, vec2 origin) {
    return triangle_outline(side->geometry, triangle, side->scale, side->offset, origin);
}

static inline vec2 tile_origin(const Tile *tile) { return vec2((float)tile->x, (float)tile->y); }
