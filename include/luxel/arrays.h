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

// One mesh of the scene. It is scaled first, then rotated, then moved.
typedef struct lx_array_mesh {
    uint32_t struct_size;                 // Set by LX_DESC.
    lx_role role;                         // What it does in the bake. The default is a receiver.
    const lx_mesh_desc *mesh;             // Items that point to the same one are instances of it.
    const lx_material_desc *material;     // Null is diffuse light grey.
    lx_vec3 position;                     // In metres.
    lx_quat rotation;                     // About its origin. Default: {0, 0, 0, 1}.
    lx_vec3 scale;                        // Along each of its own axes. Default: {1, 1, 1}.
    bool cast_shadows;                    // Whether it blocks light. Default: true.
    float density;                        // A factor on the texels a metre. Default: 1.
    char light_group[LX_GROUP_NAME_SIZE]; // Of its emission. "" is the automatic one.
} lx_array_mesh;
#define lx_array_mesh_DEFAULTS \
    LX_SIZED(lx_array_mesh), .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}, .density = 1, .cast_shadows = true

// One light of the scene.
typedef struct lx_array_light {
    uint32_t struct_size;                 // Set by LX_DESC.
    lx_vec3 position;                     // In metres.
    lx_vec3 direction;                    // The direction in which it shines. Default: {0, -1, 0}.
    lx_vec3 up;                           // Roughly the direction of a rectangle's height. Default: {0, 1, 0}.
    const lx_light *light;                // Its type, strength and size.
    char light_group[LX_GROUP_NAME_SIZE]; // "" is the automatic one.
} lx_array_light;
#define lx_array_light_DEFAULTS LX_SIZED(lx_array_light), .direction = {0, -1, 0}, .up = {0, 1, 0}

// All that a bake from arrays sees.
typedef struct lx_array_scene {
    uint32_t struct_size;              // Set by LX_DESC.
    uint32_t mesh_count, light_count;  // The lengths of `probes` and `cells`.
    const lx_array_mesh *meshes;       // May be null if there are none.
    const lx_array_light *lights;      // May be null if there are none.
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

// The page of a vertex that has no lightmap.
#define LX_NO_PAGE 0xFFFFFFFFu

// Where a baked vertex comes from: it is the weighted sum of three of the given mesh's vertices.
typedef struct lx_vertex_origin {
    uint32_t vertices[3]; // Indices into the given mesh.
    float weights[3];     // They are {1, 0, 0}, unless a triangle had to be cut.
} lx_vertex_origin;

// The same surface, with vertices repeated along seams. One that keeps its own UVs, or gets no lightmap, keeps its
// vertices and triangles too. All of a triangle's vertices are on one page.
typedef struct lx_baked_mesh {
    uint32_t struct_size;            // Set by LX_DESC.
    uint32_t vertex_count;           // How many vertices it has.
    uint64_t index_count;            // The length of `indices`.
    const uint32_t *indices;         // Three for each triangle.
    const lx_vertex_origin *origins; // This and the rest have an item for each vertex.
    const lx_vec2 *uvs;              // Lightmap coordinates on the page, from 0 to 1.
    const uint32_t *pages;           // LX_NO_PAGE where there is no lightmap, or no light can reach.
    const lx_vec2 *back_uvs;         // As `uvs`, for the back of a double-sided surface.
    const uint32_t *back_pages;      // As `pages`, for the back of a double-sided surface.
} lx_baked_mesh;
#define lx_baked_mesh_DEFAULTS LX_SIZED(lx_baked_mesh)

// Reads the result for one of the scene's meshes, which `index` counts from 0.
LX_API lx_status lx_get_baked_mesh(lx_app *app, uint32_t index, lx_baked_mesh *mesh);

// One page of the atlas. Its texels are packed, with the first row at v = 0. A plain bilinear fetch is right
// everywhere. docs/file-format.md has the rest.
typedef struct lx_baked_page {
    uint32_t struct_size;     // Set by LX_DESC.
    uint32_t width, height;   // In texels.
    float scale;              // Multiplies the RGB of `light`.
    const uint16_t *light;    // RGBA half floats. RGB times `scale` is irradiance / pi, and alpha is coverage.
    const uint8_t *direction; // RGBA bytes that say where light comes from, or null if the bake was not `directional`.
    // RGBA bytes: in each channel, the share of a mixed light that is not in shadow. Those that it lacks are null.
    const uint8_t *shadowmasks[LX_MAX_SHADOWMASKS];
    const uint8_t *occlusion; // RGBA bytes whose RGB is ambient occlusion, or null if that was not baked.
} lx_baked_page;
#define lx_baked_page_DEFAULTS LX_SIZED(lx_baked_page)

// Reads one page. `index` is below the report's `pages`.
LX_API lx_status lx_get_baked_page(lx_app *app, uint32_t index, lx_baked_page *page);

// The channel of a light that has no shadowmask.
#define LX_NO_CHANNEL 0xFFFFFFFFu

// Gives the channel of one of the scene's lights: c is channel c % 4 of shadowmask c / 4. A mixed sun has channel 0.
LX_API lx_status lx_get_shadowmask_channel(lx_app *app, uint32_t light, uint32_t *channel);

// A light probe, as a baked file stores it. docs/file-format.md says how to sample probes.
typedef struct lx_probe {
    lx_vec3 position;     // In metres.
    float spacing;        // About how far it is from its neighbours, in metres.
    uint16_t light[9][3]; // Nine spherical harmonic coefficients, as RGB half floats.
    uint16_t unused;      // Padding.
} lx_probe;

// A narrow source among a probe's light, in half floats. docs/file-format.md says how it corrects the harmonics.
typedef struct lx_probe_lobe {
    uint16_t direction[3];     // The mean of its directions.
    uint16_t inverse_distance; // 0 for the sky.
    uint16_t light[3];         // Irradiance / pi head on, to be multiplied by the probes' `scale`.
    uint16_t unused;           // Zero.
} lx_probe_lobe;

// A probe's lobes.
typedef struct lx_probe_lobes {
    lx_probe_lobe of[4]; // The brightest come first, and unused ones are zeros.
} lx_probe_lobes;

// A cell of the probes' octree, as a baked file stores it.
typedef struct lx_probe_cell {
    uint32_t corners[8]; // The index of the probe at each corner.
    uint32_t children;   // The index of the first of its eight children, or 0 for a leaf.
} lx_probe_cell;

// The probes of a bake, in their octree.
typedef struct lx_baked_probes {
    uint32_t struct_size;                           // Set by LX_DESC.
    lx_vec3 origin;                                 // The lowest corner of the cube that the octree covers, in metres.
    float size;                                     // The side of that cube, in metres.
    float scale;                                    // Multiplies each probe's `light`.
    uint32_t probe_count, cell_count;               // The lengths of `probes` and `cells`.
    const lx_probe *probes;                         // The probes.
    const lx_probe_cell *cells;                     // The cells, with the root first.
    const lx_probe_lobes *lobes;                    // One for each probe, or null if none has any.
    const uint8_t *shadowmasks[LX_MAX_SHADOWMASKS]; // As a page's, with four bytes for each probe.
} lx_baked_probes;
#define lx_baked_probes_DEFAULTS LX_SIZED(lx_baked_probes)

// Reads the result's probes.
LX_API lx_status lx_get_baked_probes(lx_app *app, lx_baked_probes *probes);

// Gives the name of a light group, which holds as long as the result. `group` is below the report's `light_groups`.
LX_API lx_status lx_get_baked_group_name(lx_app *app, uint32_t group, const char **name);

// Reads one light group's share of a page, whose light is the sum of its groups'. `light` is null where it is black.
LX_API lx_status lx_get_baked_group_page(lx_app *app, uint32_t group, uint32_t index, lx_baked_page *page);

// Reads one light group's share of the probes. `probes` is null where it is black.
LX_API lx_status lx_get_baked_group_probes(lx_app *app, uint32_t group, lx_baked_probes *probes);

#endif
