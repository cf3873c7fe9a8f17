// Geometry in the plane: whether triangles overlap, and the smallest box round some points.
#pragma once

#include "base/array.h"
#include "base/vector.h"

static inline vec2 left_of(vec2 v) { return vec2(-v[1], v[0]); }
static inline vec2 turn_by(vec2 v, vec2 by) { return by * v[0] + left_of(by) * v[1]; } // As complex numbers multiply.
static inline vec2 min2(vec2 a, vec2 b) { return vec2(minf(a[0], b[0]), minf(a[1], b[1])); }
static inline vec2 max2(vec2 a, vec2 b) { return vec2(maxf(a[0], b[0]), maxf(a[1], b[1])); }
static inline float larger_of(vec2 v) { return maxf(fabsf(v[0]), fabsf(v[1])); }

// Positive when a, b, c run counter-clockwise.
static inline double doubled_area(vec2 a, vec2 b, vec2 c) {
    return ((double)b[0] - a[0]) * ((double)c[1] - a[1]) - ((double)b[1] - a[1]) * ((double)c[0] - a[0]);
}

// Counter-clockwise triangles, each with its normal in space, in loose quadtrees that double in size about the origin.
// Where boxes tell thousands of them nothing, as in a great fan, a query gives up and answers yes.
typedef struct TriangleSet {
    ARRAY(struct SetNode) nodes;
    ARRAY(struct SetEntry) entries;
    Indices roots;
    float first_radius;
} TriangleSet;

// Empties the set and keeps its memory. `radius` is about the size of the first triangle to come.
void triangle_set_reset(TriangleSet *set, float radius);
bool triangle_set_add(Context *cx, TriangleSet *set, const vec2 corners[3], vec3 normal);
// Whether the triangle reaches further than `tolerance` into any in the set.
bool triangle_set_overlaps(const TriangleSet *set, const vec2 corners[3], float tolerance);
// Whether any within about `reach` of the triangle has a normal whose cosine with `normal` is below `cosine`.
bool triangle_set_opposes(const TriangleSet *set, const vec2 corners[3], float reach, vec3 normal, float cosine);
void triangle_set_free(TriangleSet *set);

// A point p lies at (dot2(p, axis), dot2(p, left_of(axis))) - low in the box.
typedef struct TurnedBox {
    vec2 axis, low, size;
} TurnedBox;

// The box with the least area once `padding` is added to its sides, among those with no side over `max_side`, or else
// the upright one. Reorders `points`; `hull` has room for twice as many.
TurnedBox smallest_box(vec2 *points, size_t count, vec2 *hull, float padding, float max_side);
