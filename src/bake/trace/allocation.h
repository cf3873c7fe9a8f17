// How many samples each texel of an adaptive bake takes. That depends on nothing outside its tile.
#pragma once

#include "bake/stages.h"

#define MOST_ADAPTIVE_SAMPLES 32768u
#define HARD_LIGHT_SAMPLES 16 // Enough to smooth a sharp shadow's edge.

// Each has a number for every texel, which is a power of two or, for a pilot, may be 0.
typedef struct SampleCounts {
    uint32_t *direct, *paths;
} SampleCounts;

// A tile's texels, in Morton order.
typedef struct TileEvidence {
    const Bake *bake;
    const Tile *tile;
    uint32_t count;
    const TexelSample *texels;
    const DenoiserFeatures *features;
    const Float4 *sums; // Of the pilot samples: BAKE_PASSES a texel. Each light group's follow, `layer_size` apart.
    size_t layer_size;
    SampleCounts counts;
} TileEvidence;

bool allocate_pilots(Context *cx, TileEvidence evidence);  // Sets the counts, and needs no sums.
bool allocate_samples(Context *cx, TileEvidence evidence); // Replaces the pilots' counts.

uint32_t usual_paths(const Bake *bake); // About the mean for a texel, of any bake.
