// A second description and scene, which are made ready while frames go on with the first, and then take their place.
// That is how a scene gets a stepped bake or a new origin, which change all of it, with no frame that visits all of it.
//
// A successor starts empty. It is updated after each update of the scene, with the same changes and perhaps some more
// of the world. It shares the scene's assets, so only what a bake has brought is sent. Once it has taken over it holds
// the former scene, and frees that a little at a time.
#pragma once

#include "gpu_scene/gpu_scene.h"

typedef struct Successor Successor;

// `lighting` is that of a bake that it is to show, or null.
Successor *successor_create(Context *cx, const GpuScene *scene, const double origin[3], const BakedLighting *lighting);
SceneDesc *successor_desc(Successor *successor); // For the caller to update.
const double *successor_origin(const Successor *successor);

// Grants the bytes that the next two may send, until it is called again.
void successor_begin_step(Successor *successor);
// Does a step's share of what comes before the first update. Sets `done` once that is all.
bool successor_prepare(Context *cx, Successor *successor, GpuScene *scene, const SceneDesc *desc, bool *done);
// Sets `sent` if the device has the mesh's arrays, so that an update which brings it sends none.
bool successor_send_mesh(Context *cx, Successor *successor, GpuScene *scene, const Mesh *mesh, bool *sent);

size_t gpu_scene_grid_emitters(const GpuScene *scene, const Voxels *voxels); // How many a volume of it would bring.

// `builds` does a step's share of its acceleration structures, and is only for a description that is whole.
bool successor_update(Context *cx, Successor *successor, GpuScene *scene, const SceneChanges *changes, bool builds);
bool successor_is_ready(const Successor *successor);
void successor_take_over(Successor *successor, GpuScene *scene, SceneDesc *desc); // It is ready.

bool successor_free_some(Context *cx, Successor *successor); // Returns whether it has gone. It never waits.
void successor_free(Successor *successor);                   // Accepts null.
