// A bounding volume hierarchy for overlap queries on the host.
#pragma once

#include "base/array.h"
#include "base/transform.h"

typedef struct BoxTree {
    ARRAY(struct BoxTreeNode) nodes;
    uint32_t *items;
} BoxTree;

// `tree` starts as all zeros, and is to be freed even after a failure.
bool box_tree_build(Context *cx, const Bounds *boxes, uint32_t count, BoxTree *tree);
void box_tree_free(BoxTree *tree);

// A convex region: a box, narrowed to a range along each of four more axes. All zeros but `box` is that box alone.
typedef struct BoxQuery {
    Bounds box;
    vec3 origin;
    vec4 x, y, z;   // The axes, one in each lane.
    vec4 low, high; // The ranges, from `origin`.
    size_t limit;   // The search stops once it has found more than this. 0 is no limit.
} BoxQuery;

// The prism that a triangle sweeps along `extrusion`, widened by `margin` and by what floats may have lost.
BoxQuery prism_query(vec3 corner, vec3 ab, vec3 ac, vec3 extrusion, float margin);

// Replaces `found` with every item whose box may meet the region, and with some of their neighbours.
bool box_tree_query(Context *cx, const BoxTree *tree, const BoxQuery *query, Indices *found);

static inline bool bounds_overlap(Bounds a, Bounds b) {
    Lanes apart = (a.min > b.max) | (b.min > a.max);
    return !(apart[0] | apart[1] | apart[2]);
}

static inline Bounds bounds_widen(Bounds box, float margin) { return (Bounds){box.min - margin, box.max + margin}; }
