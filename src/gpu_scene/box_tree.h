// Builds the trees of shaders/layout/box_tree.h.
#pragma once

#include "gpu_scene/store.h"

// Makes `boxes` a tree at the device address `member`, which is null if there are none. Reorders them.
bool scene_send_box_tree(Context *cx, GpuScene *scene, Buffer *buffer, void *member);

static inline bool scene_add_box(Context *cx, SceneStore *store, Bounds box, uint32_t item) {
    return array_push(cx, &store->boxes, (BoxNode){pack3(box.min), 0, pack3(box.max), item});
}
