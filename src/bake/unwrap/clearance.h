// Keeps points that are far apart on a surface from sharing a texel of its chart.
//
// A chart that curls back may come within a texel of itself without overlapping, and a bilinear fetch would then mix
// the light of two places. So its edges leave marks on a coarse lattice, which later edges must agree with.
#pragma once

#include "bake/unwrap/geometry_2d.h"
#include "base/map.h"

typedef struct Mark {
    vec3 point;
    vec2 uv;
} Mark;

typedef struct Clearance {
    Map mark_of_node;
    ARRAY(Mark) marks;
    float texel; // Metres.
} Clearance;

// Forgets the marks of the last chart.
void clearance_reset(Clearance *clearance, float texel);
void clearance_free(Clearance *clearance);

// Both take the edge that runs between two marks, less its start.
bool clearance_allows(const Clearance *clearance, Mark from, Mark to);
bool clearance_add(Context *cx, Clearance *clearance, Mark from, Mark to);
