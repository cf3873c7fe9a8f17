// The tree over loose parts, for both devices. It is edited in place, so an update costs by what changes in it.
#pragma once

#include "accel/parts.h"
#include "base/array.h"
#include "kernels/maths.h"

enum { LOOSE_WIDTH = 4, LOOSE_MOST_LEVELS = 21, LOOSE_STACK = LOOSE_MOST_LEVELS * (LOOSE_WIDTH - 1) };

// A place is a node's number times LOOSE_WIDTH, plus the slot of one of its children.
typedef struct LooseNode {
    Bounds boxes[LOOSE_WIDTH];
    uint32_t children[LOOSE_WIDTH]; // Leaves at height 0, and nodes above it.
    uint32_t place;                 // NONE for the root.
    uint8_t count, height;
    uint8_t edited_slots; // A bit for each child that the latest update has put there, or changed.
} LooseNode;

typedef struct LooseLeaf {
    Bounds bounds;
    uint32_t part; // NONE while it is vacant.
    uint32_t place;
} LooseLeaf;

// All zeros is an empty one. Once it has had an update, it has a root.
typedef struct LooseTree {
    ARRAY(LooseNode) nodes;
    ARRAY(LooseLeaf) leaves;
    uint32_t root;
    Indices edited_nodes; // Those with `edited_slots`.

    Indices leaf_by_part, vacant_nodes, vacant_leaves;
    bool anew; // So much changes in this update that the tree is built at its end.
    ARRAY(struct LooseCentre) centres;
} LooseTree;

// An update begins by dropping the parts that have gone, and makes all the room that the rest of it needs.
bool loose_tree_begin(Context *cx, LooseTree *tree, const PartChanges *changes);
// For each of the changes' loose parts. Returns its leaf, which is its own until it goes; or NONE, and drops it, if no
// ray can meet `bounds`.
uint32_t loose_tree_set(LooseTree *tree, uint32_t part, Bounds bounds);
void loose_tree_end(LooseTree *tree);
void loose_tree_free(LooseTree *tree);

static inline bool loose_tree_is_empty(const LooseTree *tree) {
    return tree->leaves.count == tree->vacant_leaves.count;
}

static inline Bounds loose_node_bounds(const LooseNode *node) {
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t slot = 0; slot < node->count; slot++) bounds = bounds_join(bounds, node->boxes[slot]);
    return bounds;
}
