// The top-level tree (TLAS) over dynamic instances, for both devices. It is edited in place, so an update costs by what
// changes in it.
#pragma once

#include "accel/instances.h"
#include "base/array.h"
#include "shaders/layout/math.h"

enum { TLAS_WIDTH = 4, TLAS_MAX_LEVELS = 21, TLAS_STACK = TLAS_MAX_LEVELS * (TLAS_WIDTH - 1) };

// A place is a node's number times TLAS_WIDTH, plus the slot of one of its children.
typedef struct TlasNode {
    Bounds boxes[TLAS_WIDTH];
    uint32_t children[TLAS_WIDTH]; // Leaves at height 0, and nodes above it.
    uint32_t place;                // NONE for the root.
    uint8_t count, height;
    uint8_t edited_slots; // A bit for each child that the latest update has put there, or changed.
} TlasNode;

typedef struct TlasLeaf {
    Bounds bounds;
    uint32_t instance; // NONE while it is vacant.
    uint32_t place;
} TlasLeaf;

// All zeros is an empty one. Once it has had an update, it has a root.
typedef struct DynamicTlas {
    ARRAY(TlasNode) nodes;
    ARRAY(TlasLeaf) leaves;
    uint32_t root;
    Indices edited_nodes; // Those with `edited_slots`.

    Indices leaf_by_instance, vacant_nodes, vacant_leaves;
    bool anew; // So much changes in this update that the tree is built at its end.
    ARRAY(struct TlasCentroid) centres;
    size_t cursor; // Among the nodes, for restructuring.
} DynamicTlas;

// An update begins by dropping the instances that have gone, and makes all the room that the rest of it needs.
bool dynamic_tlas_begin(Context *cx, DynamicTlas *tree, const InstanceChanges *changes);
// For each of the changes' dynamic instances. Returns its leaf, which is its own until it goes; or NONE, and drops it,
// if no ray can meet `bounds`.
uint32_t dynamic_tlas_set(DynamicTlas *tree, uint32_t instance, Bounds bounds);
void dynamic_tlas_end(DynamicTlas *tree);
// After that, makes at most so many of the edited nodes quicker to trace. Each takes about as long as ten edits.
void dynamic_tlas_restructure(DynamicTlas *tree, size_t most);
void dynamic_tlas_empty(DynamicTlas *tree); // It keeps its memory.
void dynamic_tlas_free(DynamicTlas *tree);

static inline bool dynamic_tlas_is_empty(const DynamicTlas *tree) {
    return tree->leaves.count == tree->vacant_leaves.count;
}

static inline Bounds tlas_node_bounds(const TlasNode *node) {
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t slot = 0; slot < node->count; slot++) bounds = bounds_join(bounds, node->boxes[slot]);
    return bounds;
}
