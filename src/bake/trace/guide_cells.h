// Divides pilots into the path guide's cells, and fits each cell's lobes to the hot spots that its pilots see.
#pragma once

#include "base/array.h"
#include "shaders/bake/guide_args.h"

// A ray has found a hot spot if it brings this many times the mean of its pilot's other rays.
#define HOT_SPOT_CONTRAST 8

typedef struct GuideEvidence {
    const Pilot *pilots;
    uint32_t pilot_count;
    const HotSpot *hot_spots;
    const Connection *connections;
} GuideEvidence;

typedef struct GuideCells {
    ARRAY(GuideNode) nodes;
    ARRAY(GuideLobe) lobes;
} GuideCells;

bool guide_cells_fit(Context *cx, const GuideEvidence *evidence, GuideCells *cells);
void guide_cells_free(GuideCells *cells);

// The sum of the first light of those of a pilot's paths that are about as bright as the brightest, if that one has
// found a hot spot. Else 0.
float pilot_hot_light(const Pilot *pilot);
