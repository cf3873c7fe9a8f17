// Loads in the background: one thread of a low priority takes them in turn, frames then preload them in turn, and each
// waits with its result until the program takes it.
#pragma once

#include "base/ids.h"
#include "formats/source.h"
#include "gpu_scene/preload.h"
#include "world/geometry_trees.h"

// A kind of asset that can be loaded.
typedef struct AssetKind {
    const char *name;
    size_t (*limit)(const char *path); // On the bytes of its file.
    // Makes a RefCounted from a source's bytes, which it may take from `file`. Any thread may call it.
    void *(*decode)(Context *cx, const lx_source *source, Bytes *file, const lx_load_options *options);
    bool (*build_trees)(Context *cx, const void *asset, GeometryTrees *trees);   // For raycasts. May be null.
    Preload *(*preload)(Context *cx, const DeviceInfo *info, const void *asset); // May be null.
} AssetKind;

typedef struct LoadQueue LoadQueue;

LoadQueue *load_queue_create(Context *cx);
void load_queue_destroy(LoadQueue *queue); // Accepts null. Cancels every load, and waits for the one that is running.

// It copies what the arguments point to, but for bytes that are borrowed. `device` is what to preload for, or null.
bool load_start(Context *cx, LoadQueue *queue, const AssetKind *kind, const lx_source *source,
                const lx_load_options *options, bool builds_trees, const DeviceInfo *device, Id *id);

// These two accept null. The first does one frame's share of the preloads. One that fails is left to the frame that
// shows its asset.
void loads_step(Context *cx, LoadQueue *queue, GpuScene *scene);
void loads_leave_scene(LoadQueue *queue); // Before that is freed.

// Null for an id that is stale. The calls below need one that is not.
const AssetKind *load_kind(const LoadQueue *queue, Id id);

// Only frames carry a preload on, so it is not awaited unless `has_frames`, nor once the program polls and draws none.
bool load_is_done(LoadQueue *queue, Id id, bool has_frames);

// Each ends the id. The first logs what the load did, gives its asset or its error, moves any trees
// that it built to `trees`, and sends what is left of its preload to `scene`, which may be null.
void *load_finish(Context *cx, LoadQueue *queue, Id id, GeometryTrees *trees, GpuScene *scene);
void load_cancel(LoadQueue *queue, Id id);
