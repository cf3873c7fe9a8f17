// Importance sampling of emissive textures: triangles are split until each piece is lit about evenly, so that the light
// tree finds a texture's small bright parts as it finds any small light.
#pragma once

#include "asset/mesh.h"
#include "base/array.h"
#include "base/map.h"

typedef struct TrianglePiece {
    uint32_t triangle;
    Float2 corners[3]; // Barycentrics.
    float area_share;  // Of the triangle.
    float brightness;  // About the texture's mean over it, from 0 to 1. It is 0 only if all of the piece is black.
} TrianglePiece;
typedef ARRAY(TrianglePiece) TrianglePieces;

static inline TrianglePiece whole_triangle(uint32_t triangle) {
    return (TrianglePiece){triangle, {{0, 0}, {1, 0}, {0, 1}}, 1, 1};
}

// The first two moments of the brightness of some texels, which runs to 65,535.
typedef struct Moments {
    uint64_t sum, sum_of_squares;
} Moments;

// Crow, "Summed-Area Tables for Texture Mapping", 1984. A large image has a square block of texels in each entry.
typedef struct SummedAreaTable {
    const Image *image; // Held, or null.
    uint32_t edits;     // The image's, at the time.
    uint32_t shift;     // The log of a block's side.
    uint32_t columns, rows;
    Moments *sums; // With one more column and row, of zeros.
} SummedAreaTable;

typedef struct CachedPieces {
    uint64_t key;
    const Geometry *geometry; // These two are held.
    const Image *image;
    TrianglePieces pieces;
    uint32_t edits; // The image's, at the time.
    bool used;
} CachedPieces;

// Keeps pieces from one update to the next, and shares them among instances. All zeros is an empty one.
typedef struct EmissionMapCache {
    ARRAY(CachedPieces) entries;
    Map entry_by_key;
    SummedAreaTable table; // Of the latest image alone, so ask for the pieces of one image together.
    bool table_is_used;    // Since the last sweep.
    size_t cursor, added;  // For the sweep.
} EmissionMapCache;

// At most `max_splits` more pieces than triangles; with 0, piece i is triangle i. They last until the next call.
const TrianglePieces *emission_map_pieces(Context *cx, EmissionMapCache *cache, const Geometry *geometry,
                                          const TextureUse *use, uint32_t max_splits);

// Drops `all` that was not used since the last sweep; or else looks at a few, and drops what cannot be asked for again.
void emission_map_cache_sweep(EmissionMapCache *cache, bool all);
void emission_map_cache_free(EmissionMapCache *cache);
