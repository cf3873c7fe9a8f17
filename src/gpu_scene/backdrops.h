// Backdrops: unlit meshes that surround the level, such as a sky dome or the faces of a skybox. They are scenery for
// the camera alone. They cast no shadow, and do not count toward the scene's bounds.
//
// They are judged by what most lit things do. So a large scene that changes a little judges only its largest unlit
// meshes, by an even sample of the lit things and by those that reach farthest.
#pragma once

#include "gpu_scene/gpu_scene.h"

#define LIT_VOLUME 0x80000000u // With a volume's place in the description. Any other lit thing is an instance.

// Emptying readies one that is all zeros.
typedef struct BackdropStore {
    Indices candidates;    // The instances that are `may_be_backdrop`: all backdrops, and the largest other unlit ones.
    float least_candidate; // The smallest one's size, when there was last no room for another.
    Bounds other_unlit;    // Round the rest.
    Bounds reach;          // Round the lit things.
    uint32_t farthest[2][3]; // Those that set each of its sides, low and high. Any may be NONE, or have gone.

    size_t changes, new_changes; // Since they were last judged, and since the last commit.
    bool is_urgent;              // One may have come or gone.
    ARRAY(Bounds) lit;           // These two are scratch.
    Indices unlit;
    uint64_t visited; // A running total of the things looked at.
} BackdropStore;

static inline void backdrops_note_change(BackdropStore *store, bool is_urgent) {
    store->new_changes++;
    store->is_urgent |= is_urgent;
}

// For a thing that is shown, wherever it is placed. The second comes before its state has the box.
void backdrops_note_lit(BackdropStore *store, uint32_t thing, Bounds box);
bool scene_note_unlit(Context *cx, GpuScene *scene, uint32_t instance, Bounds box, bool is_new);

bool scene_find_backdrops(Context *cx, GpuScene *scene); // For each commit.
void backdrop_store_empty(BackdropStore *store);
void backdrop_store_free(BackdropStore *store);
