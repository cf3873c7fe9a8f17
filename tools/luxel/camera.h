// The camera: the file's, changed as far as the flags say, or else one that frames the scene's subject.
#pragma once

#include "run.h"
#include "vector.h"

typedef struct View {
    vec3 eye, forward, up;
    lx_camera camera;
} View;

typedef struct Aim {
    lx_entity placed;   // A camera of the command's own, or null.
    lx_entity attached; // Or else one that rides on a camera of the file's, which is left as it is. Or null.
    lx_bounds subject;  // That of the framing, or else the whole scene.
    float distance;     // To what a placed camera looks at, or 0 if that is not known.
} Aim;

// Sets the camera as the flags ask.
bool aim_camera(Run *run, Aim *aim);

bool read_view(Run *run, lx_entity entity, View *view);

// Makes `entity` the main camera, with all of `bounds` between its planes. It is spawned unless it is alive.
bool place_camera(Run *run, const View *view, lx_bounds bounds, lx_entity *entity);

// The nearest eye that has all of the box in its image, and `target` in the middle.
vec3 centered_eye(Run *run, const View *view, lx_bounds bounds, vec3 target);

lx_bounds scene_bounds(Run *run); // An empty scene has some too.
