// The viewer's camera. It starts as `luxel render` would have it; the file's own is used, animated or not, until the
// user moves. It orbits a pivot that lies straight ahead.
#pragma once

#include "camera.h"

typedef struct OrbitCamera {
    Run *run;
    lx_entity entity;   // Null while the file's camera is used.
    lx_entity attached; // As in Aim.
    lx_bounds subject;  // Likewise. It sets the speed of flight.
    View view;          // Its `up` is at right angles to its `forward`.
    lx_bounds bounds;   // The scene's.
    float distance;     // To the pivot. 0 until it is next needed, and then that of whatever lies ahead.
    float speed_factor; // A factor on the speed of flight.
} OrbitCamera;

// Goes to the first view.
bool camera_reset(OrbitCamera *camera);
// After a reload. The view stays, unless it is the file's.
bool camera_follow_scene(OrbitCamera *camera);

// Takes its camera out of the world, and puts it back.
bool camera_leave_world(OrbitCamera *camera);
bool camera_enter_world(OrbitCamera *camera);

// Angles are radians by which the view turns right and down.
bool camera_orbit(OrbitCamera *camera, lx_vec2 angles);
bool camera_look(OrbitCamera *camera, lx_vec2 angles);
// What lies at the pivot moves right and down by these fractions of the image's height.
bool camera_pan(OrbitCamera *camera, lx_vec2 shift);
// Multiplies the distance to the pivot.
bool camera_zoom(OrbitCamera *camera, float factor);
// `way` is right, up and forward.
bool camera_fly(OrbitCamera *camera, vec3 way, float seconds);
bool camera_frame(OrbitCamera *camera, lx_bounds bounds);

// The flags with which `luxel render` draws this view.
bool camera_describe(OrbitCamera *camera, char *text, size_t size);

// What lies at a place in the image, given as fractions of its sides from the top left corner.
bool pick_at(Run *run, lx_vec2 place, lx_hit *hit);
