// Levels of detail in a bake.
//
// The scene holds the finest level of each object. A coarser level is lit while it is swapped in for that one, so it
// shadows itself, and no other level of its object does. One swap serves many objects, whose boxes do not overlap.
#pragma once

#include "gpu_scene/gpu_scene.h"

typedef struct LodSwaps {
    uint32_t *of_mesh; // The swap in which each of the description's meshes is lit. 0 is the scene as it is.
    uint32_t count;    // At least 1.
    uint32_t current;
} LodSwaps;

// `swaps` starts as all zeros, and is to be freed even after a failure.
bool lod_swaps_plan(Context *cx, const SceneDesc *desc, LodSwaps *swaps);
void lod_swaps_free(LodSwaps *swaps);

// Changes which meshes are shown, in `desc` and in the `scene` that was built from it.
bool lod_swaps_show(Context *cx, LodSwaps *swaps, uint32_t swap, SceneDesc *desc, GpuScene *scene);
