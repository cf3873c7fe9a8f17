// A bake for a renderer of your own: arrays and lights in, and arrays out, with no file, entity or frame.
//
// Units: metres, and lights as in components.h. Texels and probes hold irradiance / pi.
// Ownership: the scene is read only during the call. The result is the app's, and holds until it is released or
// replaced.
// Threads: one call at a time on an app, from any thread. The bake blocks, and uses the app's workers.
#ifndef LUXEL_ARRAYS_H
#define LUXEL_ARRAYS_H

#include <luxel/assets.h>
#include <luxel/bake.h>
#include <luxel/components.h>

// Scale first, then rotation, then position.
typedef struct lx_array_mesh {
    uint32_t struct_size;
    lx_role role;
    const lx_mesh_desc *mesh;         // Items that point to the same one are instances of it.
    const lx_material_desc *material; // Null is matt light grey.
    lx_vec3 position;
    lx_quat rotation;
    lx_vec3 scale;
    bool cast_shadows;
    float density; // A factor on the texels a metre.
} lx_array_mesh;
#define lx_array_mesh_DEFAULTS \
    LX_SIZED(lx_array_mesh), .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}, .density = 1, .cast_shadows = true

typedef struct lx_array_light {
    uint32_t struct_size;
    lx_vec3 position;
    lx_vec3 direction; // In which it shines.
    lx_vec3 up;        // Near the height of a rectangle.
    const lx_light *light;
} lx_array_light;
#define lx_array_light_DEFAULTS LX_SIZED(lx_array_light), .direction = {0, -1, 0}, .up = {0, 1, 0}

typedef struct lx_array_scene {
    uint32_t struct_size;
    uint32_t mesh_count, light_count;
    const lx_array_mesh *meshes;
    const lx_array_light *lights;
    size_t mesh_stride, light_stride;  // Bytes from one item to the next. 0 is the first one's `struct_size`.
    const lx_environment *environment; // Null is a black sky and no sun.
} lx_array_scene;
#define lx_array_scene_DEFAULTS LX_SIZED(lx_array_scene)

// Bakes the scene on the app's device, and leaves the app's world alone. All that it is given is copied. The result
// replaces any earlier one, and the calls below read it. `options` and `report` may be null.
LX_API lx_status lx_bake_arrays(lx_app *app, const lx_array_scene *scene, const lx_bake_options *options,
                                lx_bake_report *report);

// Frees the result. Until then, or the next lx_bake_arrays() that succeeds, pointers into it hold.
LX_API lx_status lx_release_baked_arrays(lx_app *app);

#define LX_NO_PAGE 0xFFFFFFFFu

// A new vertex is the sum of these given ones times the weights. They are {1, 0, 0}, unless a triangle had to be cut.
typedef struct lx_vertex_origin {
    uint32_t vertices[3];
    float weights[3];
} lx_vertex_origin;

// The same surface, with vertices repeated along seams. One that keeps its own UVs, or gets no lightmap, keeps its
// vertices and triangles too. All of a triangle's vertices are on one page.
typedef struct lx_baked_mesh {
    uint32_t struct_size;
    uint32_t vertex_count;
    uint64_t index_count;
    const uint32_t *indices;
    const lx_vertex_origin *origins; // This and the rest have an item for each vertex.
    const lx_vec2 *uvs;              // On the page, from 0 to 1.
    const uint32_t *pages;           // LX_NO_PAGE where there is no lightmap, or no light can reach.
    const lx_vec2 *back_uvs;         // These two are for the far side of a double-sided surface.
    const uint32_t *back_pages;
} lx_baked_mesh;
#define lx_baked_mesh_DEFAULTS LX_SIZED(lx_baked_mesh)

// `index` counts the scene's meshes.
LX_API lx_status lx_get_baked_mesh(lx_app *app, uint32_t index, lx_baked_mesh *mesh);

// Packed, with the first row at v = 0. A plain bilinear fetch is right everywhere. docs/file-format.md has the rest.
typedef struct lx_baked_page {
    uint32_t struct_size;
    uint32_t width, height;
    float scale;
    const uint16_t *light;    // RGBA half floats. RGB times `scale` is irradiance / pi, and alpha is coverage.
    const uint8_t *direction; // RGBA bytes, or null.
} lx_baked_page;
#define lx_baked_page_DEFAULTS LX_SIZED(lx_baked_page)

// `index` is below the report's `pages`.
LX_API lx_status lx_get_baked_page(lx_app *app, uint32_t index, lx_baked_page *page);

// These two are the records of a baked file, as docs/file-format.md describes them.
typedef struct lx_probe {
    lx_vec3 position;
    float spacing;
    uint16_t light[9][3];
    uint16_t unused;
} lx_probe;

typedef struct lx_probe_cell {
    uint32_t corners[8];
    uint32_t children;
} lx_probe_cell;

typedef struct lx_baked_probes {
    uint32_t struct_size;
    lx_vec3 origin; // With `size`, the cube that the octree covers.
    float size;
    float scale;
    uint32_t probe_count, cell_count;
    const lx_probe *probes;
    const lx_probe_cell *cells;
} lx_baked_probes;
#define lx_baked_probes_DEFAULTS LX_SIZED(lx_baked_probes)

LX_API lx_status lx_get_baked_probes(lx_app *app, lx_baked_probes *probes);

#endif
