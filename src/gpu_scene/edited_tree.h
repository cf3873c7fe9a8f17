// A DynamicTlas over any items that have boxes. It gathers their changes, and then says which of its nodes a copy in
// another layout must write again.
#pragma once

#include "accel/dynamic_tlas.h"

// All zeros is an empty one.
typedef struct EditedTree {
    DynamicTlas tlas;
    Indices items; // These two are the changes since the last update.
    ARRAY(Bounds) boxes;
    Bytes is_outdated;    // By node.
    bool is_restructured; // Updates take longer, and keep it nearly as quick to trace as one that is built anew.
} EditedTree;

// An empty box removes the item. One that is endless counts as the largest that a tree can hold.
bool edited_tree_set(Context *cx, EditedTree *tree, uint32_t item, Bounds box);

// Marks as outdated the nodes whose children have changed, and all above them. The caller clears each mark.
bool edited_tree_update(Context *cx, EditedTree *tree);
void edited_tree_mark(EditedTree *tree, uint32_t node); // After that, one more node and all above it.

static inline bool edited_tree_is_empty(const EditedTree *tree) { return dynamic_tlas_is_empty(&tree->tlas); }
static inline bool edited_tree_has_changes(const EditedTree *tree) { return tree->items.count > 0; }

static inline uint32_t edited_tree_item(const EditedTree *tree, const TlasNode *node, uint32_t slot) {
    return tree->tlas.leaves.at[node->children[slot]].instance;
}

void edited_tree_empty(EditedTree *tree); // It keeps its memory.
void edited_tree_free(EditedTree *tree);
