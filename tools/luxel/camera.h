// The camera: the file's, changed as far as the flags say, or else one that takes in the whole scene.
#pragma once

#include "run.h"
#include "vector.h"

typedef struct View {
    vec3 eye, forward, up;
    lx_camera camera;
} View;

// Sets the camera as the flags ask. `spawned` gets its entity, or null if the file's own serves.
bool aim_camera(Run *run, lx_entity *spawned);

bool read_view(Run *run, lx_entity entity, View *view);

// Makes `entity` the main camera, with all of `bounds` between its planes. It is spawned unless it is alive.
bool place_camera(Run *run, const View *view, lx_bounds bounds, lx_entity *entity);

// The nearest eye that has all of the box in its image, with `target` in the middle if it is to be `centered`.
vec3 fitting_eye(const View *view, vec3 target, bool centered, lx_bounds bounds, Size size);

lx_bounds scene_bounds(Run *run); // An empty scene has some too.
