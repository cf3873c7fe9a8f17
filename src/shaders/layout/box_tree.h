// A four-wide BVH of boxes that is traversed with no stack: each node has a link to where a walk goes on once it has
// finished with that node. The first node is the root.
//
// Smits, "Efficiency Issues for Ray Tracing", 1998.
#ifndef SHADERS_LAYOUT_BOX_TREE_H
#define SHADERS_LAYOUT_BOX_TREE_H

#include "shaders/layout/math.h"

#define BOX_INNER 0x80000000u

STRUCT(BoxNode) {
    Float3 low;
    uint after; // Its next sibling, or else its parent's `after`. NONE for the root.
    Float3 high;
    uint item; // Of a leaf. Else BOX_INNER plus its first child.
};
DEVICE_TABLE(BoxNodes, BoxNode, 16)

FN bool is_leaf_box(BoxNode node) { return !has(node.item, BOX_INNER); }

// A walk begins at 0, and ends at NONE.
FN uint next_box(BoxNode node, bool entered) {
    return entered && !is_leaf_box(node) ? node.item - BOX_INNER : node.after;
}

FN float smallest(vec3 v) { return minf(minf(v[0], v[1]), v[2]); }

// Along the axis on which it is farthest. Not positive inside.
FN float distance_to_box(BoxNode box, vec3 point) {
    return largest(max3(unpack3(box.low) - point, point - unpack3(box.high)));
}

FN bool box_holds(BoxNode box, vec3 point) { return distance_to_box(box, point) <= 0.0f; }

// Finite, and positive for a zero of either sign.
FN vec3 inverse_direction(vec3 direction) {
    vec3 inverse = direction;
    for (int i = 0; i < 3; i++) inverse[i] = (direction[i] < 0.0f ? -1.0f : 1.0f) / maxf(fabsf(direction[i]), 1e-20f);
    return inverse;
}

FN bool box_is_crossed(BoxNode box, vec3 origin, vec3 inverse, float near, float far) {
    vec3 a = (unpack3(box.low) - origin) * inverse, b = (unpack3(box.high) - origin) * inverse;
    return maxf(largest(min3(a, b)) * 0.99999f, near) <= minf(smallest(max3(a, b)) * 1.00001f, far);
}

#endif
