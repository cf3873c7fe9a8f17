// Keeps a tree of shaders/layout/box_tree.h on a device, at a cost that depends on the boxes that change.
#pragma once

#include "device/table.h"
#include "gpu_scene/edited_tree.h"
#include "shaders/layout/box_tree.h"

// All zeros is an empty one. It is changed through `items`.
typedef struct GpuBoxTree {
    EditedTree items;
    ARRAY(BoxNode) rows;
    Table table;
} GpuBoxTree;

// Sets `address`, to null if there are no items.
bool gpu_box_tree_send(Context *cx, Device *device, ScatterBuffer *scatter, GpuBoxTree *tree, BoxNodes *address);
void gpu_box_tree_free(GpuBoxTree *tree);
