// Cutting charts along the lines where obstacles meet them, so that no texel is read from both sides of a wall.
//
// The steps run in the order in which they are declared here. They work in each chart's plane, in texels.
#pragma once

#include "bake/unwrap/obstacles.h"
#include "bake/unwrap/plan.h"

// How far apart two points of a chart must be to share no texel, with room for the density to fall a little.
#define CUT_SEPARATION 3.5

typedef double dvec2 __attribute__((vector_size(16)));

// Comparisons rather than fmin and fmax, which are calls. With a NaN, the result is `b`.
static inline double dmin(double a, double b) { return a < b ? a : b; }
static inline double dmax(double a, double b) { return a > b ? a : b; }
static inline double ddot(dvec2 a, dvec2 b) { return a[0] * b[0] + a[1] * b[1]; }
static inline double dcross(dvec2 a, dvec2 b) { return a[0] * b[1] - a[1] * b[0]; }
static inline double dlength(dvec2 v) { return sqrt(ddot(v, v)); }
static inline vec3 in_plane(dvec2 v) { return vec3((float)v[0], (float)v[1], 0); }

static inline dvec2 nearest_on_segment(const dvec2 ends[2], dvec2 point) {
    dvec2 span = ends[1] - ends[0];
    return ends[0] + span * dmin(dmax(ddot(point - ends[0], span) / ddot(span, span), 0), 1);
}

// A line segment along which an obstacle crosses one triangle of a chart, stands on it or hovers just over it.
typedef struct Contact {
    dvec2 ends[2];
    uint32_t triangle;
    float obstacle_area; // In texels.
    bool hovers;
    bool on_edge;        // It runs along an edge of its triangle, which then needs no cut.
    bool on_border;      // It runs along the chart's border,
    bool reaches_border; // or else ends there.
} Contact;

// One chart of one instance.
typedef struct ChartCut {
    const UnwrapMesh *mesh;
    uint32_t chart;
    double density;          // Texels a metre.
    double tolerance;        // Points within this many texels of a line are on it.
    ARRAY(Contact) contacts; // Those of a triangle are together.
    ARRAY(Chart) pieces;     // The charts that take its place. None if it stays whole.
} ChartCut;

static inline dvec2 corner_in_texels(const ChartCut *cut, const UnwrapMesh *mesh, uint32_t corner) {
    return (dvec2){mesh->uvs[corner][0], mesh->uvs[corner][1]} * cut->density;
}

// find_contacts.c
bool find_contacts(Context *cx, const Obstacles *obstacles, const Receiver *receiver, ChartCut *cut);

// select_contacts.c: drops those that are not worth a cut.
bool select_contacts(Context *cx, ChartCut *cut);

// cut_triangles.c: makes every contact an edge. `cuts` has the charts of all the group's meshes, in order. Each of
// `results` becomes a copy of one mesh with its new triangles in their old charts, and without `charts` or `welded`.
bool cut_triangles(Context *cx, const Group *group, const ChartCut *cuts, UnwrapMesh *results);

// split_charts.c: fills in `pieces`. The chart's triangles in `result` get UVs in their piece, and its number for
// their `chart_of`.
bool split_chart(Context *cx, const Plan *plan, ChartCut *cut, UnwrapMesh *result);
