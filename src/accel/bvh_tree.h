// Puts a tree of nodes over a list of leaves, for bvh.c.
#pragma once

#include "accel/bvh.h"

typedef struct BvhLeaf {
    BvhCell cell;
    Bounds bounds;
} BvhLeaf;

typedef struct BvhTree {
    uint32_t root; // A cell that is there already, and that becomes a node.
    uint32_t stack_limit;
    uint32_t stack_needed; // A result: the most references that a walk has waiting.
} BvhTree;

// Adds the rest of the tree to `cells`. A leaf may be in it more than once. `stack_limit` is at least 60.
bool bvh_add_tree(Context *cx, Builder *builder, const BvhLeaf *leaves, size_t leaf_count, BvhTree *tree,
                  BvhCells *cells);

// Adds zeroed cells.
bool bvh_add_cells(Context *cx, BvhCells *cells, uint32_t count);

static inline vec3 bvh_corner(const BvhCell *pair, int corner) {
    return vec3(pair->leaf.rows[0][corner], pair->leaf.rows[1][corner], pair->leaf.rows[2][corner]);
}
