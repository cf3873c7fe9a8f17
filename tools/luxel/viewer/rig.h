// The viewer's camera. It starts as `luxel render` would have it; the file's own is used, animated or not, until the
// user moves. It orbits a pivot that lies straight ahead.
#pragma once

#include "camera.h"

typedef struct Rig {
    Run *run;
    lx_entity entity; // Null while the file's camera is used.
    View view;        // Its `up` is at right angles to its `forward`.
    lx_bounds bounds; // The scene's.
    float distance;   // To the pivot. 0 until it is next needed, and then that of whatever lies ahead.
    float pace;       // A factor on the speed of flight.
} Rig;

// Goes to the first view.
bool rig_reset(Rig *rig);
// After a reload. The view stays, unless it is the file's.
bool rig_follow_scene(Rig *rig);

// Takes its camera out of the world, and puts it back.
bool rig_leave_world(Rig *rig);
bool rig_enter_world(Rig *rig);

// Angles are radians by which the view turns right and down.
bool rig_orbit(Rig *rig, lx_vec2 angles);
bool rig_look(Rig *rig, lx_vec2 angles);
// What lies at the pivot moves right and down by these fractions of the picture's height.
bool rig_pan(Rig *rig, lx_vec2 shift);
// Multiplies the distance to the pivot.
bool rig_zoom(Rig *rig, float factor);
// `way` is right, up and forward.
bool rig_fly(Rig *rig, lx_vec3 way, float seconds);
bool rig_frame(Rig *rig, lx_bounds bounds);

// The flags with which `luxel render` draws this view.
bool rig_describe(Rig *rig, char *text, size_t size);

// What lies at a place in the picture, given as fractions of its sides from the top left corner.
bool pick_at(Run *run, lx_vec2 place, lx_hit *hit);
