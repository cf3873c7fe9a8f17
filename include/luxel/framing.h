// Finding a view of a world that has no camera of its own.
//
// Units: metres, in world space, and degrees. The result scales with the world.
// Ownership: nothing is kept, and the world is not changed.
// Threads: one call at a time on an app, from any thread. It blocks, and needs no device.
#ifndef LUXEL_FRAMING_H
#define LUXEL_FRAMING_H

#include <luxel/core.h>

// How to frame.
typedef struct lx_framing_options {
    uint32_t struct_size; // Set by LX_DESC.
    lx_vec3 up;           // The world's vertical, of any length but 0. Default: {0, 1, 0}.
    float fov_degrees;    // The vertical field of view, from 1 to 179. 0 chooses one.
} lx_framing_options;
#define lx_framing_options_DEFAULTS LX_SIZED(lx_framing_options), .up = {0, 1, 0}

// A view for a perspective camera: give its entity the position `eye`, and pass `target` to lx_look_at().
typedef struct lx_framing {
    uint32_t struct_size; // Set by LX_DESC.
    lx_vec3 eye;          // Where the camera is.
    lx_vec3 target;       // A point straight ahead of it, as far away as the middle of the subject.
    lx_vec3 forward;      // The direction from `eye` to `target`, which stays exact far from the origin.
    float fov_degrees;    // The vertical field of view.
    lx_bounds subject;    // What is drawn, without a large ground, a backdrop or small things that lie far off.
    bool inside;          // The subject is a closed room, and the eye is in it.
} lx_framing;
#define lx_framing_DEFAULTS LX_SIZED(lx_framing)

// Finds the world's subject, and a view that it fills in a frame of the app's size. `options` may be null.
// LX_ERROR_NOT_FOUND if nothing is drawn.
LX_API lx_status lx_find_framing(lx_app *app, const lx_framing_options *options, lx_framing *framing);

#endif
