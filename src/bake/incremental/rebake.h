// What a bake takes over from the bakes before it.
#pragma once

#include "world/snapshot.h"

// What becomes of a mesh in this bake.
typedef enum RebakeAction {
    REBAKE_NONE,    // It gets no lightmap.
    REBAKE_KEEP,    // It keeps its place and its texels.
    REBAKE_RETRACE, // It keeps its place, and is traced.
    REBAKE_UNWRAP,  // It is laid out, and traced.
} RebakeAction;

typedef struct RebakeItem {
    PlacedMesh *placed;
    Lightmap *former; // Held, or null.
    uint64_t identity;
    bool chosen; // The bake was asked for it.
    RebakeAction action;
} RebakeItem;

typedef struct Rebake {
    bool partial;
    double started;          // By clock_seconds().
    ARRAY(RebakeItem) items; // One for each of the bake's meshes, and then for each absent one.
    Snapshot absent;         // What is hidden or movable now, and keeps its lightmap through a partial rebake.
    BakedLighting *former;   // Held: the lighting that led. Or null.
    bool former_has_moved;   // With its model.
    BakedLighting *held;     // The bake's own pages, with the texels of what is held. Others have no arrays.
} Rebake;

// `set` is the static part of the world. `rebake` starts as all zeros, and is to be freed even after a failure.
bool rebake_open(Context *cx, Rebake *rebake, World *world, Snapshot *set, const lx_bake_options *options);
void rebake_free(Rebake *rebake);

// The light that a cell of a page keeps from an earlier bake. `within` counts from the page's first.
vec3 held_light(const Rebake *rebake, uint32_t page, uint32_t within);

// Gives `lighting` a copy of the probes that a partial rebake does not redo, and `set` the meshes that were absent.
bool rebake_close(Context *cx, Rebake *rebake, Snapshot *set, BakedLighting *lighting);

static inline bool keeps_its_place(const RebakeItem *item) {
    return item->action == REBAKE_KEEP || item->action == REBAKE_RETRACE;
}
