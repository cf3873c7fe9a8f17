// The things that no bake saw, for shaders/light/bake_validity.h.
#pragma once

#include "gpu_scene/box_tree.h"
#include "gpu_scene/gpu_scene.h"

// All zeros is an empty one. Objects join the tree only while the scene has a bake, and wait until then.
typedef struct UnbakedStore {
    ARRAY(UnbakedObject) rows; // A vacant one is all zeros.
    Indices row_by_key, vacant_rows;
    Table table;
    uint32_t rows_in_use; // By the tree, and so on the device.
    GpuBoxTree tree;

    Indices waiting; // A queue of rows.
    size_t next_waiting;
    Bytes is_waiting;
    size_t changes; // Since the last commit.
} UnbakedStore;

// For a mesh's instance, or the first of a volume's. An empty box is for one that is hidden, baked or gone.
bool scene_set_unbaked_instance(Context *cx, GpuScene *scene, uint32_t instance, Bounds box, bool casts_shadows,
                                float nits);
bool scene_set_unbaked_light(Context *cx, GpuScene *scene, uint32_t place, const GpuLight *light); // For any light.

bool scene_send_unbaked_objects(Context *cx, GpuScene *scene);

void unbaked_store_empty(UnbakedStore *store);
void unbaked_store_free(UnbakedStore *store);
