// Finds the bulbs of shaders/light/find_bulbs.h again where they may have changed.
#pragma once

#include "gpu_scene/gpu_scene.h"

// All zeros is an empty one.
typedef struct BulbStore {
    bool all_changed;
    Indices rows;        // Of lights. One may be there twice, or have gone.
    ARRAY(Bounds) glows; // Round surfaces.
    Buffer buffer;
    float largest_glow; // The diagonal of the largest box there has been.
    float largest_bulb; // As it was when they were last all looked for.
    uint64_t searches;  // A running total of the lights looked at.
} BulbStore;

static inline bool bulbs_note_light(Context *cx, BulbStore *store, uint32_t row) {
    return store->all_changed || array_push(cx, &store->rows, row);
}

// Emissive or unlit surfaces have come, gone or changed within the box.
static inline bool bulbs_note_glow(Context *cx, BulbStore *store, Bounds box) {
    if (bounds_empty(box)) return true;
    store->largest_glow = maxf(store->largest_glow, bounds_diagonal(box));
    return store->all_changed || array_push(cx, &store->glows, box);
}

bool scene_find_bulbs(Context *cx, GpuScene *scene); // Traces rays, so the device must have all of the scene.
void bulb_store_free(BulbStore *store);
