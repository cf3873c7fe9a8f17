// The table of a scene's emitters, and the light tree over them.
//
// The emitters that come in one update make a run, with a tree of its own, and a top tree joins the runs. Those that
// change are switched off where they lie, and come again. So a change builds no tree over emitters that it left alone.
#pragma once

#include "base/map.h"
#include "gpu_scene/light_tree.h"
#include "gpu_scene/table.h"

// The emitters of one mesh instance, or of one patch of a volume.
typedef struct EmitterGroup {
    uint64_t key;
    uint32_t instance; // NONE for a patch. This and the next three are for the caller's use.
    uint32_t seen_in;
    bool is_mapped, is_deformed;
    uint32_t run;          // NONE until it is placed.
    uint32_t first, count; // In the table, or until then among those that were added.
} EmitterGroup;

// Its rows are reused once all its emitters have gone.
typedef struct EmitterRun {
    uint32_t first_emitter, first_node, room;
    uint32_t count, live; // Of emitters.
    Bounds bounds;        // Empty if it has no tree.
} EmitterRun;

// All zeros is an empty one.
typedef struct EmitterRuns {
    ARRAY(EmissiveTriangle) emitters;
    ARRAY(LightBound) bounds; // For each emitter. One with no power is not in the tree.
    ARRAY(LightNode) nodes;
    Table emitter_table, node_table;
    bool has_emitters, has_tree;

    ARRAY(EmitterGroup) groups;
    Map index_by_key;
    ARRAY(EmitterRun) runs;
    bool has_top_tree;            // Otherwise there is one run at most, and any change starts by emptying it all.
    uint32_t top_first, top_room; // The top tree's nodes, but for its root.

    ARRAY(EmissiveTriangle) added;
    ARRAY(LightBound) added_bounds;
    ARRAY(EmitterGroup) removed;
    ARRAY(LightNode) scratch_nodes;
    Indices scratch_indices;
} EmitterRuns;

void emitter_runs_empty(EmitterRuns *runs);
void emitter_runs_free(EmitterRuns *runs);

EmitterGroup *emitter_runs_find(const EmitterRuns *runs, uint64_t key);        // Or null.
bool emitter_runs_remove(Context *cx, EmitterRuns *runs, EmitterGroup *group); // The last group takes its place.
// A group's emitters follow it. Its key is no other's.
bool emitter_runs_add_group(Context *cx, EmitterRuns *runs, EmitterGroup group);
bool emitter_runs_add(Context *cx, EmitterRuns *runs, const EmissiveTriangle *emitter, const LightBound *bound);

// Brings the table and the tree up to date, which may move any group. Few emitters get no top tree, and nor do any
// that `will_stay`.
bool emitter_runs_place(Context *cx, EmitterRuns *runs, bool will_stay);
