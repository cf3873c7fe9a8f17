#include "gpu_scene/box_tree.h"

// The children of a node fill a cache line. The first line has the root alone.
static uint32_t first_row_of(uint32_t node) { return TLAS_WIDTH * (node + 1); }

static bool write_row(Context *cx, GpuBoxTree *tree, uint32_t row, Bounds box, uint32_t after, uint32_t item) {
    BoxNode node = {pack3(box.min), after, pack3(box.max), item};
    if (same_bits(&node, &tree->rows.at[row], sizeof node)) return true;
    if (!table_mark_dirty(cx, &tree->table, row)) return false; // First, since the rows outlast a failure.
    tree->rows.at[row] = node;
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): at most TLAS_MAX_LEVELS deep
static bool write_children(Context *cx, GpuBoxTree *tree, uint32_t number, uint32_t after) {
    const TlasNode *node = &tree->items.tlas.nodes.at[number];
    uint32_t first = first_row_of(number), last = first + node->count - 1;
    if (!tree->items.is_outdated.at[number] && tree->rows.at[last].after == after) return true;
    tree->items.is_outdated.at[number] = false;
    for (uint32_t slot = 0; slot < node->count; slot++) {
        uint32_t child = node->children[slot], next = first + slot < last ? first + slot + 1 : after;
        uint32_t item = node->height ? BOX_INNER + first_row_of(child) : edited_tree_item(&tree->items, node, slot);
        if (!write_row(cx, tree, first + slot, node->boxes[slot], next, item) ||
            (node->height && !write_children(cx, tree, child, next)))
            return false;
    }
    return true;
}

static bool write_changes(Context *cx, GpuBoxTree *tree) {
    const DynamicTlas *tlas = &tree->items.tlas;
    while (tree->rows.count < first_row_of((uint32_t)tlas->nodes.count))
        if (!array_push(cx, &tree->rows, (BoxNode){0})) return false;
    Bounds all = tlas_node_bounds(&tlas->nodes.at[tlas->root]);
    return write_row(cx, tree, 0, all, NONE, BOX_INNER + first_row_of(tlas->root)) &&
           write_children(cx, tree, tlas->root, NONE);
}

bool gpu_box_tree_send(Context *cx, Device *device, ScatterBuffer *scatter, GpuBoxTree *tree, BoxNodes *address) {
    bool changed = edited_tree_has_changes(&tree->items);
    if (changed && !edited_tree_update(cx, &tree->items)) return false;
    *address = NULL;
    if (edited_tree_is_empty(&tree->items)) return true;
    if (changed && !(write_changes(cx, tree) &&
                     table_send(cx, device, scatter, &tree->table, tree->rows.at, tree->rows.count, sizeof(BoxNode))))
        return false;
    *address = tree->table.buffer.address;
    return true;
}

void gpu_box_tree_free(GpuBoxTree *tree) {
    edited_tree_free(&tree->items);
    array_free(&tree->rows);
    table_free(&tree->table);
}
