// The sync: keeps a GpuScene equal to a world, by writing what has changed since it last ran.
#pragma once

#include "gpu_scene/gpu_scene.h"
#include "world/world.h"

// A run of parts: an entity's, one for each primitive that it draws or would draw if it were shown.
typedef struct InstanceRange {
    uint32_t first, count;
} InstanceRange;

typedef struct VacantRun {
    uint32_t first;
    uint32_t next; // Of the same length, or NONE.
} VacantRun;

typedef struct SyncCounts {
    uint32_t shown_instances;
    uint64_t instances_written, rebuilds, tree_updates; // Running totals.
} SyncCounts;

// It starts as zeros but for `options`, and is the only reader of its world's changes.
typedef struct Sync {
    SceneOptions options;
    GpuScene scene;
    Snapshot surroundings; // The lights, the volumes, the environment and the leading bake. It has no meshes.

    uint64_t revision;         // Rises whenever the scene may have changed.
    bool relight;              // The lamps are to be made anew.
    bool sound;                // The scene is whole, and equal to the world but for its changes.
    ARRAY(InstanceRange) runs; // By the index of an entity's id.
    ARRAY(VacantRun) vacant;
    Map vacant_by_length;
    uint32_t unused_vacant; // The first entry of `vacant` that stands for no run, or NONE.

    struct StagedUpload *staged; // Or null.
    bool staged_is_due;          // The world has the bake that it is for.
} Sync;

// `focus` is a place that floats are to be fine near, or null. After a failure the next call starts afresh.
bool sync_run(Context *cx, Device *device, World *world, const double focus[3], Sync *sync);
// Does one frame's share of readying the device for a bake, as gpu_scene/staged_upload.h tells, until it sets `ready`.
bool sync_await_bake(Context *cx, Sync *sync, World *world, const Snapshot *baked, const BakedLighting *lighting,
                     bool *ready);
void sync_stop_awaiting(Sync *sync, bool applied); // Once the bake has lit the world, or has been given up.

void sync_set_shadows(Sync *sync, bool shadows); // From the next run.
SyncCounts sync_counts(const Sync *sync);
void sync_free(Sync *sync);
