#include "gpu_scene/edited_tree.h"

#include "base/transform.h"

#include "shaders/layout/bvh_format.h"

bool edited_tree_set(Context *cx, EditedTree *tree, uint32_t item, Bounds box) {
    vec3 limit = splat3(BVH_LARGEST_VALUE / 2);
    if (!bounds_empty(box)) box = (Bounds){min3(max3(box.min, -limit), limit), min3(max3(box.max, -limit), limit)};
    return array_push(cx, &tree->items, item) && array_push(cx, &tree->boxes, bounds_empty(box) ? BOUNDS_EMPTY : box);
}

void edited_tree_mark(EditedTree *tree, uint32_t node) {
    for (uint32_t place = node * TLAS_WIDTH; place != NONE && !tree->is_outdated.at[place / TLAS_WIDTH];
         place = tree->tlas.nodes.at[place / TLAS_WIDTH].place)
        tree->is_outdated.at[place / TLAS_WIDTH] = true;
}

// A node that has only lost its last child shows as an edit of its own slot.
static void mark_edited(EditedTree *tree, uint32_t number) {
    const TlasNode *node = &tree->tlas.nodes.at[number];
    if (node->count) edited_tree_mark(tree, number);
    for (uint32_t slot = 0; node->height && slot < node->count; slot++)
        if (has(node->edited_slots, 1u << slot)) edited_tree_mark(tree, node->children[slot]);
}

bool edited_tree_update(Context *cx, EditedTree *tree) {
    DynamicTlas *tlas = &tree->tlas;
    InstanceChanges changes = {.dynamic = tree->items.at, .dynamic_count = (uint32_t)tree->items.count};
    if (!dynamic_tlas_begin(cx, tlas, &changes)) return false;
    for (size_t i = 0; i < tree->items.count; i++) dynamic_tlas_set(tlas, tree->items.at[i], tree->boxes.at[i]);
    dynamic_tlas_end(tlas);
    if (tree->is_restructured) dynamic_tlas_restructure(tlas, 16 + 8 * minu(changes.dynamic_count, 14));
    tree->items.count = tree->boxes.count = 0;

    while (tree->is_outdated.count < tlas->nodes.count)
        if (!array_push(cx, &tree->is_outdated, false)) return false;
    if (edited_tree_is_empty(tree)) return true;
    edited_tree_mark(tree, tlas->root);
    for (size_t i = 0; i < tlas->edited_nodes.count; i++) mark_edited(tree, tlas->edited_nodes.at[i]);
    return true;
}

void edited_tree_empty(EditedTree *tree) {
    dynamic_tlas_empty(&tree->tlas);
    tree->items.count = tree->boxes.count = 0;
}

void edited_tree_free(EditedTree *tree) {
    dynamic_tlas_free(&tree->tlas);
    array_free(&tree->items);
    array_free(&tree->boxes);
    array_free(&tree->is_outdated);
}
