// The edges of charts.
#pragma once

#include "bake/raster/atlas.h"
#include "shaders/bake/find_seams.h"

// Appends a primitive side's chart edges, each as three times its triangle plus the corner that is opposite.
bool list_chart_edges(Context *cx, const PrimitiveSide *side, Indices *edges);

// Takes points along those edges, closer together than texels. It starts as all zeros but for the first two.
typedef struct EdgeWalk {
    const PrimitiveSide *side;
    const Indices *edges;
    size_t edge;
    float along; // In texels. It carries on from edge to edge, so that short edges get their share.
} EdgeWalk;

bool next_edge_point(EdgeWalk *walk, EdgePoint *point); // False at the end.
