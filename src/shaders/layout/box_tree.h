// A binary BVH of boxes, for voxel volumes and lights' ranges. It is stored depth first and traversed with no
// stack: a node that is entered leads to the next one, and one that is not leads to `after`.
#ifndef SHADERS_LAYOUT_BOX_TREE_H
#define SHADERS_LAYOUT_BOX_TREE_H

#include "shaders/layout/math.h"

STRUCT(BoxNode) {
    Float3 low;
    uint after; // The first node past its descendants. The root's is the size of the tree.
    Float3 high;
    uint item; // NONE but in a leaf.
};
DEVICE_TABLE(BoxNodes, BoxNode, 16)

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
