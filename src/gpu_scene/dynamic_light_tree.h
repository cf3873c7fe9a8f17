// A light tree that follows its lights, at a cost that depends on those that change.
//
// The lights that it starts with are built into a static tree. One that then changes only in power stays there. Any
// other is switched off where it lies, and joins the newcomers in a second tree, which is edited in place.
#pragma once

#include "device/table.h"
#include "gpu_scene/edited_tree.h"
#include "gpu_scene/light_tree.h"

// All zeros is an empty one.
typedef struct DynamicLightTree {
    ARRAY(LightNode) nodes; // The root of both trees, then the static tree, and then the dynamic one.
    Table table;
    ARRAY(LightBound) lights; // By their numbers. One with no power is absent.
    bool is_built, has_changed;

    Indices static_leaves; // For each light, its place in the static tree, or NONE.
    uint32_t static_lights, first_dynamic_node;
    LightBound static_bound;

    EditedTree dynamic;
    ARRAY(LightBound) dynamic_bounds; // For each of its nodes.
} DynamicLightTree;

// For the light whose number is `bound->light`. No power removes it.
bool dynamic_light_tree_set(Context *cx, DynamicLightTree *tree, const LightBound *bound);

// Sets `address`, to null if there are no lights.
bool dynamic_light_tree_send(Context *cx, Device *device, ScatterBuffer *scatter, DynamicLightTree *tree,
                             LightNodes *address);

void dynamic_light_tree_empty(DynamicLightTree *tree); // The lights that come until it is next sent are static.
void dynamic_light_tree_free(DynamicLightTree *tree);
