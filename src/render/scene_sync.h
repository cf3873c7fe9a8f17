// Keeps a GpuScene equal to a world: the world's changes update a scene description, which updates the device.
#pragma once

#include "gpu_scene/gpu_scene.h"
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
    bool staging;
} Sync;

// `focus` is as for gpu_scene_update(). After a failure the next call starts afresh.
bool sync_run(Context *cx, Device *device, World *world, const double focus[3], Sync *sync);

// Does one frame's share of the staged upload of a bake that the world is about to get, until it sets `ready`.
bool sync_await_bake(Context *cx, Sync *sync, World *world, const BakeResult *bake, bool *ready);
void sync_stop_awaiting(Sync *sync, bool applied); // Once the world has the bake, or it has been given up.

void sync_set_shadows(Sync *sync, bool shadows); // From the next run.
void sync_drop_description(Sync *sync);          // And the assets that it holds. The next run starts afresh.
void sync_free(Sync *sync);
