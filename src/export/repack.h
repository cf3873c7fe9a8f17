// Pages that GPUs read compressed, with mipmaps.
//
// A bake packs its charts edge to edge. A compressed block has at most two pairs of endpoints, and a texel of a mipmap
// one value, so on such a page a sunlit chart would light the dark one beside it. The charts are therefore first packed
// anew, on a grid of cells. A cell is one block of the smallest level, and belongs to one chart. Charts move by whole
// texels, so none is resampled.
#pragma once

#include "asset/model.h"
#include "formats/gltf/save/writer.h"
#include "formats/ktx2.h"

#define MAX_MIP_LEVELS 5

// `SCOPED(repacked_free) Repacked repacked = {0}`.
typedef struct Repacked {
    uint32_t levels;
    BakedLighting *pages;   // Held. It has nothing but pages, with their groups.
    BakedLighting lighting; // The model's, with those pages. It owns nothing.
    Writer writer;          // The model's baked file, with those pages and the UVs that read them.
} Repacked;

// For that many mip levels, counting the page itself. With 0 it takes as many as cost little room.
bool repack_bake(Context *cx, const ModelAsset *model, uint32_t levels, Repacked *repacked);
void repacked_free(Repacked *repacked);

// Appends a KTX2 file of BC6H or ASTC, with the light of a page that was repacked for that many levels.
bool compress_page(Context *cx, const LightmapPage *page, Ktx2Format format, uint32_t levels, Bytes *file);
