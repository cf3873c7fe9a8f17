// The table of a scene's emitters, and the light tree over them.
//
// The emitters that come in one update make a run, with a tree of its own, and a top tree that is edited in place joins
// the runs. Those that change are switched off where they lie, and come again. So a change visits no emitter that it
// left alone.
#pragma once

#include "base/map.h"
#include "device/table.h"
#include "gpu_scene/edited_tree.h"
#include "gpu_scene/light_tree.h"

// The emitters of one mesh instance, or of one patch of a volume.
typedef struct EmitterGroup {
    uint64_t key;
    uint32_t owner; // Its instance or its volume. This and the next three are for the caller's use.
    bool is_patch, is_kept, is_deformed;
    uint32_t run;          // NONE until it is placed.
    uint32_t first, count; // In the table, or until then among those that were added.
} EmitterGroup;

// Its rows are reused once all its emitters have gone.
typedef struct EmitterRun {
    uint32_t first_emitter, first_node, room;
    uint32_t count, live; // Of emitters.
    uint32_t moved_out;   // So many of its first rows have none that is live.
    bool is_changed;      // In this update.
    Bounds bounds;        // Empty if it has no tree.
} EmitterRun;

typedef ARRAY(uint64_t) GroupKeys;

// All zeros is an empty one.
typedef struct EmitterRuns {
    ARRAY(EmissiveTriangle) emitters;
    ARRAY(LightBound) bounds; // For each emitter. One with no power is not in the tree.
    GroupKeys keys;           // For each emitter, that of its group.
    ARRAY(LightNode) nodes;
    Table emitter_table, node_table;
    size_t live; // Of emitters.
    bool has_tree;

    ARRAY(EmitterGroup) groups;
    Map index_by_key;
    ARRAY(EmitterRun) runs;
    Indices vacant_runs[32]; // By the highest bit of their room.

    bool has_top_tree;       // Otherwise there is one run at most, and any change starts by emptying it all.
    EditedTree top;          // Its items are runs.
    Indices row_by_top_node; // Among `nodes`. The root has the first in place of its own.

    ARRAY(EmissiveTriangle) added;
    ARRAY(LightBound) added_bounds;
    ARRAY(EmitterGroup) removed;
    Indices changed_runs;
    GroupKeys arrivals; // The groups that the latest update added or moved.
    Indices scratch_indices;
} EmitterRuns;

void emitter_runs_empty(EmitterRuns *runs);
void emitter_runs_free(EmitterRuns *runs);

void emitter_runs_begin(EmitterRuns *runs);                                    // An update.
EmitterGroup *emitter_runs_find(const EmitterRuns *runs, uint64_t key);        // Or null.
bool emitter_runs_remove(Context *cx, EmitterRuns *runs, EmitterGroup *group); // The last group takes its place.
Bounds emitter_group_bounds(const EmitterRuns *runs, const EmitterGroup *group);
// A group's emitters follow it. Its key is no other's.
bool emitter_runs_add_group(Context *cx, EmitterRuns *runs, EmitterGroup group);
bool emitter_runs_add(Context *cx, EmitterRuns *runs, const EmissiveTriangle *emitter, const LightBound *bound);

// Brings the table and the tree up to date, which may move other groups too. Few emitters get no top tree, and nor do
// any that `will_stay`.
bool emitter_runs_place(Context *cx, EmitterRuns *runs, bool will_stay);
