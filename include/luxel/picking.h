// Between the screen and the world: a camera's geometry, and finding what lies along a ray.
//
// The screen is the next frame's pixels, as lx_get_frame_size() gives them, from its top left corner; the middle of
// the first pixel is (0.5, 0.5). Only the device's pick needs a device.
//
// Units: metres, in world space, and the screen's pixels.
// Ownership: a pick's id ends with its result, so poll or finish each one.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_PICKING_H
#define LUXEL_PICKING_H

#include <luxel/voxels.h>

// A ray in world space.
typedef struct lx_ray {
    lx_vec3 origin;    // In metres.
    lx_vec3 direction; // Of unit length when Luxel gives it, and of any but zero when you do.
    float length;      // Metres. May be infinite.
} lx_ray;

// Finds the ray through a point of the screen, from the near plane to the far one. This call and the next five take an
// entity that has a camera, and return LX_ERROR_NOTHING_TO_DO if its viewport has no pixel.
LX_API lx_status lx_screen_to_ray(lx_app *app, lx_entity camera, float x, float y, lx_ray *ray);

// Projects a point, and gives x, y and the depth, which is in metres along the camera's forward axis.
// LX_ERROR_NOT_FOUND for a point that is not in front of the camera.
LX_API lx_status lx_world_to_screen(lx_app *app, lx_entity camera, lx_vec3 point, lx_vec3 *screen);

// Finds the point at that depth behind a point of the screen.
LX_API lx_status lx_screen_to_world(lx_app *app, lx_entity camera, float x, float y, float depth, lx_vec3 *point);

// As lx_screen_to_world(), with `u` and `v` from 0 to 1 across the camera's viewport, from its bottom left corner.
LX_API lx_status lx_viewport_to_world(lx_app *app, lx_entity camera, float u, float v, float depth, lx_vec3 *point);

// Reads the view matrix, column-major. As in glTF, the view looks along -Z.
LX_API lx_status lx_get_view_matrix(lx_app *app, lx_entity camera, double view_from_world[16]);

// Reads the projection matrix, column-major. As in glTF, clip space runs from -1 to 1 on each axis.
LX_API lx_status lx_get_projection_matrix(lx_app *app, lx_entity camera, double clip_from_view[16]);

// Returns whether a pick may find the entity. A rejected one is neither found nor in the way, though on the device it
// hides a surface that is exactly level with it. It runs on the caller's thread, before the call that takes it returns,
// and must not change the world.
typedef bool (*lx_pick_filter_fn)(void *user, lx_entity entity);

// Options for raycasts and picks. Both find the nearest triangle or voxel that is shown and pickable, from the sides on
// which it is drawn, however transparent it is. They pass through the holes of an alpha mask.
typedef struct lx_pick_options {
    uint32_t struct_size;     // Set by LX_DESC.
    lx_pick_filter_fn filter; // Null accepts all.
    void *filter_user;        // Passed to `filter`.
} lx_pick_options;
#define lx_pick_options_DEFAULTS LX_SIZED(lx_pick_options)

// What a raycast or a pick found.
typedef struct lx_hit {
    uint32_t struct_size; // Set by LX_DESC.
    lx_entity entity;     // Has the mesh renderer or the volume. Null for a miss, and all else is then zero.
    lx_entity model;      // Has the model that spawned it, or null.
    lx_vec3 point;        // In world space.
    lx_vec3 normal;       // The triangle's, on the side that was hit.
    float distance;       // Metres from the ray's origin.
    uint32_t slot;        // Of the voxel that was hit. 0 on a mesh, and so are the rest.
    lx_cell cell;         // The voxel that was hit.
    lx_cell face;         // The step from `cell` to the neighbour from which the ray came.
} lx_hit;
#define lx_hit_DEFAULTS LX_SIZED(lx_hit)

// Traces a ray on the host, and returns when it is done. `options` may be null.
LX_API lx_status lx_raycast(lx_app *app, lx_ray ray, const lx_pick_options *options, lx_hit *hit);

// A pick that the device is working on.
LX_DECLARE_ID(lx_pick);

// The most picks that may be under way at once.
#define LX_MAX_PICKS 64

// Starts the device on the ray through a place on the screen, from the topmost camera that is drawn there, in the
// world as it is now. Picks finish in the order in which they began.
LX_API lx_pick lx_start_pick(lx_app *app, float x, float y, const lx_pick_options *options);

// Asks whether a pick is done, and never waits. Once it sets `done`, it has filled in `hit` and ended the id. A failure
// of the device ends the id too.
LX_API lx_status lx_poll_pick(lx_app *app, lx_pick pick, bool *done, lx_hit *hit);

// Waits for a pick, fills in `hit` and ends the id.
LX_API lx_status lx_finish_pick(lx_app *app, lx_pick pick, lx_hit *hit);

#endif
