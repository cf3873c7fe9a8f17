// What a bake takes over from the bakes before it.
#pragma once

#include "scene/scene_desc.h"

// What becomes of a mesh in this bake.
typedef enum RebakeAction {
    REBAKE_NONE,    // It gets no lightmap.
    REBAKE_KEEP,    // It keeps its rectangles and its texels.
    REBAKE_RETRACE, // It keeps its rectangles, and is traced.
    REBAKE_UNWRAP,  // It is unwrapped and packed, and traced.
} RebakeAction;

typedef struct RebakeItem {
    MeshInstance *instance;
    Lightmap *former; // Held, or null: its lightmap from an earlier bake.
    bool selected;    // The bake was asked for it.
    RebakeAction action;
    uint64_t surroundings_hash; // Of what may touch it, and so cut its charts.
} RebakeItem;

typedef struct Rebake {
    bool partial;
    double started;          // By os_clock_seconds().
    ARRAY(RebakeItem) items; // One for each of the bake's meshes, and then for each absent one.
    MeshInstances absent;    // What is hidden or movable now, and keeps its lightmap through a partial rebake.
    BakedLighting *held;     // The bake's own pages, with the texels that are kept. Other pages have no arrays.
} Rebake;

// Takes from `desc` all of the earlier bakes, and the meshes that are hidden or movable. `rebake` starts as all zeros,
// and is to be freed even after a failure.
bool rebake_open(Context *cx, Rebake *rebake, SceneDesc *desc);
void rebake_free(Rebake *rebake);

// The lighting of the first lightmap that keeps its texels, or null. It is known once the actions have been chosen.
const BakedLighting *rebake_kept_texels(const Rebake *rebake);

// Gives `lighting` the dark sides of the lightmaps that are kept.
bool rebake_close(Context *cx, Rebake *rebake, BakedLighting *lighting);

static inline bool keeps_its_place(const RebakeItem *item) {
    return item->action == REBAKE_KEEP || item->action == REBAKE_RETRACE;
}
