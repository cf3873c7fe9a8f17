// Puts a tree of nodes over a list of leaves, for bvh.c.
#pragma once

#include "accel/bvh.h"

typedef struct BvhTree {
    uint32_t stack_limit;
    bool whole_leaves;   // Splits none, for a tree that will be refitted.
    Indices *leaf_cells; // Or null. The number of each cell that becomes a leaf is added to it.

    BvhCell root;          // These three are results.
    uint32_t stack_needed; // The most references that a traversal has waiting.
    Bounds bounds;
} BvhTree;

// Adds all of the tree but its root to `cells`. A leaf may be in it more than once. `stack_limit` is at least 60.
bool bvh_add_tree(Context *cx, Builder *builder, const BvhLeaf *leaves, size_t leaf_count, BvhTree *tree,
                  BvhCells *cells);

// A node with `count` children, in the cells from `first_child`. The first `node_count` of them are nodes. Its
// boxes are a little looser than those of a built tree, and take far less time.
BvhCell bvh_quick_node(const Bounds *boxes, uint32_t count, uint32_t node_count, uint32_t first_child);

// Adds zeroed cells. Even with none to add, it fails if there are too many.
bool bvh_add_cells(Context *cx, BvhCells *cells, uint32_t count);
