// Chooses the shape of a BVH by the surface area heuristic, for either device to encode.
#pragma once

#include "accel/builder.h"
#include "accel/leaves.h"

enum { MOST_LEAVES_IN_GROUP = 4 };

// A node, or a group of leaves.
typedef struct BuildNode {
    uint32_t child_count, leaf_count; // One of them is 0.
    uint32_t leaves[MOST_LEAVES_IN_GROUP];
    struct BuildChild {
        Bounds box; // With its margin.
        const struct BuildNode *node;
    } children[];
} BuildNode;

typedef struct HierarchyRules {
    uint32_t width, deepest;
    uint32_t group_size; // So many leaves cost a ray no more than one.
    bool whole_leaves;   // Splits none. Otherwise a leaf may be in several groups.
} HierarchyRules;

// All zeros is an empty one.
typedef struct Hierarchy {
    const BuildNode *root;
    void *memory;
} Hierarchy;

// Takes at least one leaf, and replaces what `hierarchy` held.
bool hierarchy_build(Context *cx, Builder *builder, const BvhLeaf *leaves, size_t leaf_count, HierarchyRules rules,
                     Hierarchy *hierarchy);
void hierarchy_free(Hierarchy *hierarchy);

static inline Bounds leaf_box(const BvhLeaf *leaf) { return bounds_with_margin(leaf->bounds, leaf->bounds); }
