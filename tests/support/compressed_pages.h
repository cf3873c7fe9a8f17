// Holds an export's compressed pages, as an engine would read them, to the bake that they came from.
#pragma once

#include "support/test.h"

#include "asset/model.h"

// Each is the largest difference of a channel, as a share of the bake's brightest channel at that point.
typedef struct Errors {
    size_t count;
    double median, p95, p99, worst;
} Errors;

typedef struct LevelErrors {
    Errors surface; // Of bilinear fetches: about one for each texel, and at each corner and edge of each triangle.
    Errors blocks;  // Of the same fetches, against the same level uncompressed. So it leaves out a mipmap's blur.
    Errors seams;   // Of the step between two charts of a primitive, at the middle of an edge that the bake hides.
    float leak;     // The brightest fetch on any side that the bake left black.
} LevelErrors;

#define UNCOMPRESSED UINT32_MAX // As a level: the half floats of the folder's own baked file.

uint32_t exported_levels(const char *folder);
LevelErrors measure_level(Context *cx, const ModelAsset *baked, const char *folder, uint32_t level);

// Gives each chart one colour, from black to very bright. Whatever mixes charts then shows as a large error.
void paint_charts(Context *cx, ModelAsset *baked);
