// Meshes of simple shapes. Each is centred on its origin, and has normals, and UVs with v running down. A null
// descriptor gives the defaults.
//
// Units: metres. A count of steps is at most 1024.
// Ownership: each call makes a new mesh, which lx_release_mesh() releases.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_SHAPES_H
#define LUXEL_SHAPES_H

#include <luxel/core.h>

// A box.
typedef struct lx_box_desc {
    uint32_t struct_size;       // Set by LX_DESC.
    float size;                 // Used for each of the next three that is 0. Default: 1.
    float width, height, depth; // Along X, Y and Z.
    float edge_radius;          // Rounds the edges, by up to half the shortest side.
} lx_box_desc;
#define lx_box_desc_DEFAULTS LX_SIZED(lx_box_desc), .size = 1

// A sphere.
typedef struct lx_sphere_desc {
    uint32_t struct_size; // Set by LX_DESC.
    float diameter;       // In metres. Default: 1.
    uint32_t segments;    // From pole to pole, from 2. Twice as many go round. Default: 32.
} lx_sphere_desc;
#define lx_sphere_desc_DEFAULTS LX_SIZED(lx_sphere_desc), .diameter = 1, .segments = 32

// An upright rectangle that faces -Z.
typedef struct lx_plane_desc {
    uint32_t struct_size; // Set by LX_DESC.
    float size;           // Used for each of the next two that is 0. Default: 1.
    float width, height;  // Along X and Y.
} lx_plane_desc;
#define lx_plane_desc_DEFAULTS LX_SIZED(lx_plane_desc), .size = 1

// A level grid that faces +Y.
typedef struct lx_ground_desc {
    uint32_t struct_size;  // Set by LX_DESC.
    float width, height;   // Along X and Z. Default: 1.
    uint32_t subdivisions; // Squares along each side. Default: 1.
    lx_vec2 uv_scale;      // How often a texture repeats along each. Default: {1, 1}.
} lx_ground_desc;
#define lx_ground_desc_DEFAULTS LX_SIZED(lx_ground_desc), .width = 1, .height = 1, .subdivisions = 1, .uv_scale = {1, 1}

// A cylinder or a cone along Y, closed at both ends.
typedef struct lx_cylinder_desc {
    uint32_t struct_size;                // Set by LX_DESC.
    float height;                        // In metres. Default: 2.
    float diameter;                      // Used for each of the next two that is negative. Default: 1.
    float diameter_top, diameter_bottom; // 0 makes a cone. Default: -1.
    uint32_t tessellation;               // Steps round, from 3. Default: 24.
} lx_cylinder_desc;
#define lx_cylinder_desc_DEFAULTS                                                                      \
    LX_SIZED(lx_cylinder_desc), .height = 2, .diameter = 1, .diameter_top = -1, .diameter_bottom = -1, \
                                .tessellation = 24

// A capsule along Y.
typedef struct lx_capsule_desc {
    uint32_t struct_size;  // Set by LX_DESC.
    float height;          // With the caps, so at least twice the radius. Default: 1.
    float radius;          // In metres. Default: 0.25.
    uint32_t tessellation; // Steps round, from 3. Default: 16.
} lx_capsule_desc;
#define lx_capsule_desc_DEFAULTS LX_SIZED(lx_capsule_desc), .height = 1, .radius = 0.25f, .tessellation = 16

// A torus in the XZ plane.
typedef struct lx_torus_desc {
    uint32_t struct_size;  // Set by LX_DESC.
    float diameter;        // Of the circle through the middle of the tube. Default: 1.
    float thickness;       // The tube's diameter, up to `diameter`. Default: 0.5.
    uint32_t tessellation; // Steps round, from 3. Default: 16.
} lx_torus_desc;
#define lx_torus_desc_DEFAULTS LX_SIZED(lx_torus_desc), .diameter = 1, .thickness = 0.5f, .tessellation = 16

// Creates a box. Null on failure.
LX_API lx_mesh lx_create_box(lx_app *app, const lx_box_desc *box);

// Creates a sphere. Null on failure.
LX_API lx_mesh lx_create_sphere(lx_app *app, const lx_sphere_desc *sphere);

// Creates an upright rectangle. Null on failure.
LX_API lx_mesh lx_create_plane(lx_app *app, const lx_plane_desc *plane);

// Creates a level grid. Null on failure.
LX_API lx_mesh lx_create_ground(lx_app *app, const lx_ground_desc *ground);

// Creates a cylinder or a cone. Null on failure.
LX_API lx_mesh lx_create_cylinder(lx_app *app, const lx_cylinder_desc *cylinder);

// Creates a capsule. Null on failure.
LX_API lx_mesh lx_create_capsule(lx_app *app, const lx_capsule_desc *capsule);

// Creates a torus. Null on failure.
LX_API lx_mesh lx_create_torus(lx_app *app, const lx_torus_desc *torus);

#endif
