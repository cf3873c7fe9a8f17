// Keeps a GpuScene equal to a world: the world's changes update a scene description, which updates the device.
#pragma once

#include "gpu_scene/successor.h"
#include "world/world.h"

// It starts as zeros but for `options`, and is the only reader of its world's changes.
typedef struct Sync {
    const Image *dfg_source; // The program's own DFG table, or null.
    SceneOptions options;
    SceneDesc desc;
    GpuScene scene;
    uint64_t revision;       // Rises whenever the scene may have changed.
    uint64_t light_revision; // And whenever its light may have. A camera that carries the environment moves alone.
    bool lights_changed;     // Any, or the environment, since this was last cleared.
    bool valid;              // The description and the scene are equal to the world, but for its changes.
    bool shadows_changed;
    Successor *successor;    // Or null.
    bool successor_has_bake; // The world's next one. Or else it has only a new origin.
    bool successor_follows;  // It has had an update, and so may miss no change.
    Successor *retired;      // Or null. Each run frees some of it.
} Sync;

// `focus` is as for gpu_scene_update(). After a failure the next call starts afresh.
bool sync_run(Context *cx, Device *device, World *world, const double focus[3], Sync *sync);

// Does a step's share of getting ready for the world's next bake, which is bound. Returns whether to stop calling it.
// It does so after a failure too, which only costs a long frame later.
bool sync_await_bake(Context *cx, Sync *sync, World *world);
// One of these follows. The first returns whether it was ready, and else the world must list the bake's changes.
bool sync_show_bake(Sync *sync);
void sync_drop_bake(Sync *sync);

void sync_set_shadows(Sync *sync, bool shadows); // From the next run.
void sync_drop_description(Sync *sync);          // And the assets that it holds. The next run starts afresh.
void sync_free(Sync *sync);
