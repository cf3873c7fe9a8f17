// What must hold of every layout, checked by brute force.
#pragma once

#include "bake/unwrap/layout.h"

typedef struct LayoutStats {
    uint64_t page_texels, footprint_texels;
    double area;              // Square metres, of every lit side.
    double uv_area;           // Texels.
    double worst_skew;        // The greatest ratio of a triangle's two stretches, among charts of some size.
    double mean_skew;         // By area.
    double least_scale;       // The least of those triangles' stretches, in texels a metre.
    double worst_reach;       // Metres from a point to the furthest that shares in a bilinear fetch at it.
    double mixed_normal_area; // Square metres where that fetch is mostly of surface that faces another way.
    uint32_t triangles, vertices, pieces;
} LayoutStats;

// Fails the test unless every triangle survives with its winding, every side that is needed is lit, no triangle is
// flipped or laid over another, and footprints are apart and inside their pages.
LayoutStats check_layout(Context *cx, const Receiver *receivers, size_t receiver_count, const Layout *layout);

// Also writes each page to PREFIXn.png, with a colour for each chart.
LayoutStats check_and_draw_layout(Context *cx, const Receiver *receivers, size_t receiver_count, const Layout *layout,
                                  const char *image_prefix);

uint64_t hash_layout(const Layout *layout);
