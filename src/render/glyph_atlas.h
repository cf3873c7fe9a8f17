// The glyphs that text has needed, each rasterised once for its size and its place within a pixel.
//
// Kernels read memory by address, so the atlas needs no packing: it is a list that grows at its end. Each glyph is a
// word that holds its width and its height, and then its coverage.
#pragma once

#include "base/map.h"
#include "formats/font.h"

#define GLYPH_PHASES 4 // The places within a pixel's width at which a glyph may start.

typedef struct Glyph {
    GlyphBitmap bitmap;
    uint32_t word; // Where it starts in the atlas.
} Glyph;

// All zeros is an empty one.
typedef struct GlyphAtlas {
    Bytes bytes;
    ARRAY(Glyph) glyphs;
    Map index_by_key;
    uint32_t generation; // Rises whenever it is emptied.
} GlyphAtlas;

typedef struct GlyphKey {
    uint64_t font; // A number that no other font has had.
    uint32_t glyph;
    float em_pixels;
    uint64_t phase;
} GlyphKey;

bool glyph_atlas_find(Context *cx, GlyphAtlas *atlas, Font *font, GlyphKey key, Glyph *glyph);
void glyph_atlas_trim(GlyphAtlas *atlas); // Empties it if it has grown large. No text may be waiting.
void glyph_atlas_free(GlyphAtlas *atlas);
