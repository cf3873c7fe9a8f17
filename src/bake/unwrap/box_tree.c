// Nodes are split at the middle of their items' centres, and stored depth first, so a query needs no stack.
#include "bake/unwrap/box_tree.h"

#include "shaders/layout/math.h"

#define LEAF_SIZE 4
#define MAX_SPATIAL_DEPTH 48 // Deeper nodes are halved by count.

typedef struct BoxTreeNode {
    Bounds box;
    uint32_t first, count; // Items. An inner node has none.
    uint32_t after;        // The next node that is not below this one.
} BoxTreeNode;

static vec3 centre_of(Bounds box) { return box.min / 2 + box.max / 2; }

// Moves the items below the middle of the longest axis to the front, and counts them.
static uint32_t partition(const Bounds *boxes, uint32_t *items, uint32_t count, Bounds centres) {
    vec3 size = centres.max - centres.min;
    int axis = size[0] == largest(size) ? 0 : size[1] == largest(size) ? 1 : 2;
    float middle = centre_of(centres)[axis];
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t item = items[i];
        items[i] = items[below];
        items[below] = item;
        below += centre_of(boxes[item])[axis] < middle;
    }
    return below;
}

static bool build_node(Context *cx, BoxTree *tree, const Bounds *boxes, uint32_t first, uint32_t count, int depth) {
    Bounds box = BOUNDS_EMPTY, centres = BOUNDS_EMPTY;
    for (uint32_t i = first; i < first + count; i++) {
        box = bounds_join(box, boxes[tree->items[i]]);
        centres = bounds_add(centres, centre_of(boxes[tree->items[i]]));
    }
    size_t node = tree->nodes.count;
    if (!array_push(cx, &tree->nodes, (BoxTreeNode){box, first, count <= LEAF_SIZE ? count : 0, 0})) return false;
    if (count > LEAF_SIZE) {
        uint32_t below = depth < MAX_SPATIAL_DEPTH ? partition(boxes, tree->items + first, count, centres) : 0;
        if (below == 0 || below == count) below = count / 2;
        if (!build_node(cx, tree, boxes, first, below, depth + 1) ||
            !build_node(cx, tree, boxes, first + below, count - below, depth + 1))
            return false;
    }
    tree->nodes.at[node].after = (uint32_t)tree->nodes.count;
    return true;
}

bool box_tree_build(Context *cx, const Bounds *boxes, uint32_t count, BoxTree *tree) {
    tree->items = NEW(cx, uint32_t, count);
    if (!tree->items) return false;
    for (uint32_t i = 0; i < count; i++) tree->items[i] = i;
    return !count || build_node(cx, tree, boxes, 0, count, 0);
}

void box_tree_free(BoxTree *tree) {
    array_free(&tree->nodes);
    mem_free(TAKE(tree->items));
}

static vec4 along_axes(const BoxQuery *query, vec3 v) { return query->x * v[0] + query->y * v[1] + query->z * v[2]; }

static vec4 spread_along_axes(const BoxQuery *query, vec3 half) {
    return abs3(query->x) * half[0] + abs3(query->y) * half[1] + abs3(query->z) * half[2];
}

BoxQuery prism_query(vec3 corner, vec3 ab, vec3 ac, vec3 extrusion, float margin) {
    vec3 axes[4] = {cross(ab, extrusion), cross(ac, extrusion), cross(ac - ab, extrusion), cross(ab, ac)};
    BoxQuery query = {.box = BOUNDS_EMPTY, .origin = corner};
    for (int k = 0; k < 4; k++) {
        query.x[k] = axes[k][0];
        query.y[k] = axes[k][1];
        query.z[k] = axes[k][2];
    }
    for (int i = 0; i < 6; i++) {
        vec3 offset = (i % 3 == 1 ? ab : i % 3 == 2 ? ac : splat3(0)) + (i < 3 ? splat3(0) : extrusion);
        query.box = bounds_add(query.box, corner + offset);
        query.low = min3(query.low, along_axes(&query, offset));
        query.high = max3(query.high, along_axes(&query, offset));
    }
    margin += 0x1p-21f * largest(max3(abs3(query.box.min), abs3(query.box.max)));
    query.box = bounds_widen(query.box, margin);
    query.low -= spread_along_axes(&query, splat3(margin));
    query.high += spread_along_axes(&query, splat3(margin));
    return query;
}

static bool may_meet(const BoxQuery *query, Bounds box) {
    if (!bounds_overlap(query->box, box)) return false;
    box = (Bounds){max3(box.min, query->box.min), min3(box.max, query->box.max)};
    vec4 centre = along_axes(query, centre_of(box) - query->origin);
    vec4 spread = spread_along_axes(query, (box.max - box.min) / 2);
    Lanes apart = (centre + spread < query->low) | (centre - spread > query->high);
    return !(apart[0] | apart[1] | apart[2] | apart[3]);
}

bool box_tree_query(Context *cx, const BoxTree *tree, const BoxQuery *query, Indices *found) {
    found->count = 0;
    for (size_t at = 0; at < tree->nodes.count && (!query->limit || found->count <= query->limit);) {
        const BoxTreeNode *node = &tree->nodes.at[at];
        bool meets = may_meet(query, node->box);
        for (uint32_t i = 0; meets && i < node->count; i++)
            if (!array_push(cx, found, tree->items[node->first + i])) return false;
        at = meets ? at + 1 : node->after;
    }
    return true;
}
