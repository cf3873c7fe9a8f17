// Voxels: sparse grids that can be edited while running, and the component that places one. See docs/voxels.md.
//
// Units: cells, which a volume scales to metres. Colours are linear RGB.
// Ownership: a grid is an asset: releasing it ends its id, and it lives on while a volume shows it. A mesh of it is a
// copy.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_VOXELS_H
#define LUXEL_VOXELS_H

#include <luxel/core.h>

// A grid of cells and its palette. A cell holds one of the palette's slots, from 1 to 255, or 0 for nothing.
LX_DECLARE_ID(lx_voxels);

// A place in a grid. Cell (0, 0, 0) runs from the origin toward +X, +Y and +Z.
typedef struct lx_cell {
    int32_t x, y, z; // Each from LX_MIN_CELL to LX_MAX_CELL.
} lx_cell;

// The lowest coordinate of a cell.
#define LX_MIN_CELL (-32768)

// The highest coordinate of a cell.
#define LX_MAX_CELL 32767

// A cell and what it holds.
typedef struct lx_voxel {
    lx_cell cell;  // Where it is.
    uint32_t slot; // Its palette slot, from 1 to 255, or 0 for nothing.
} lx_voxel;

// Creates an empty grid, with every slot diffuse light grey. Null on failure.
LX_API lx_voxels lx_create_voxels(lx_app *app);

// Ends the id. The grid lives on while a volume shows it.
LX_API lx_status lx_release_voxels(lx_app *app, lx_voxels voxels);

// Sets one cell. Like every edit, it changes each volume that shows the grid.
LX_API lx_status lx_set_voxel(lx_app *app, lx_voxels voxels, lx_cell cell, uint8_t slot);

// Reads one cell's slot, or 0 if it is empty.
LX_API lx_status lx_get_voxel(lx_app *app, lx_voxels voxels, lx_cell cell, uint8_t *slot);

// Sets every cell of a box, which includes both of its corners.
LX_API lx_status lx_fill_voxels(lx_app *app, lx_voxels voxels, lx_cell from, lx_cell to, uint8_t slot);

// Empties every cell, and keeps the palette.
LX_API lx_status lx_clear_voxels(lx_app *app, lx_voxels voxels);

// Sets many cells, in order. If any is out of range, none is set; if memory runs out, the first few may be.
LX_API lx_status lx_set_voxel_list(lx_app *app, lx_voxels voxels, const lx_voxel *list, size_t count);

// How a voxel is shaded.
typedef enum lx_voxel_kind LX_32_BITS {
    LX_VOXEL_DIFFUSE = 0, // It reflects diffusely.
    LX_VOXEL_METAL = 1,   // It reflects specularly.
    LX_VOXEL_GLASS = 2,   // It is transparent, and tints what is behind it.
    LX_VOXEL_EMIT = 3,    // It emits light.
    LX_VOXEL_WATER = 4,   // It is transparent, with ripples.
} lx_voxel_kind;

// One slot of a palette. A kind ignores the fields that do not name it.
typedef struct lx_voxel_material {
    uint32_t struct_size; // Set by LX_DESC.
    lx_voxel_kind kind;   // Default: LX_VOXEL_DIFFUSE.
    lx_vec3 color;        // Every kind: linear RGB, from 0 to 1. Default: {0.8, 0.8, 0.8}.
    float roughness;      // Metal and glass: from 0 to 1. Default: 0.3.
    float metallic;       // Metal: from 0 to 1. Default: 1.
    float nits;           // Emit: its radiance is `color` times this. Default: 1.
    float ior;            // Glass: sets how much it reflects. Default: 1.3.
    float alpha;          // Glass and water: 0 is clear, and 1 opaque. Default: 0.25.
    float attenuation; // Glass: deepens its tint, up to 0.65. Water: how fast its bed fades, for each voxel of depth.
} lx_voxel_material;
#define lx_voxel_material_DEFAULTS                                                                         \
    LX_SIZED(lx_voxel_material), .color = {0.8f, 0.8f, 0.8f}, .roughness = 0.3f, .metallic = 1, .nits = 1, \
                                 .ior = 1.3f, .alpha = 0.25f

// Sets a slot of the palette, from 1 to 255.
LX_API lx_status lx_set_voxel_material(lx_app *app, lx_voxels voxels, uint8_t slot, const lx_voxel_material *material);

// Reads a slot of the palette, from 1 to 255.
LX_API lx_status lx_get_voxel_material(lx_app *app, lx_voxels voxels, uint8_t slot, lx_voxel_material *material);

// The size of a grid.
typedef struct lx_voxels_info {
    uint32_t struct_size; // Set by LX_DESC.
    lx_cell min, max;     // A box round all that has been filled since the grid was last empty.
    uint64_t count;       // How many cells are not empty.
    uint64_t bytes;       // What the grid takes on a device. The host holds a copy.
} lx_voxels_info;
#define lx_voxels_info_DEFAULTS LX_SIZED(lx_voxels_info)

// Measures a grid.
LX_API lx_status lx_get_voxels_info(lx_app *app, lx_voxels voxels, lx_voxels_info *info);

// The grid's surface as it is now, with its materials: merged faces that meet only at their corners. It can be
// lightmapped and exported, as a volume cannot.
LX_API lx_mesh lx_create_voxel_mesh(lx_app *app, lx_voxels voxels, float voxel_size);

// A component that shows a grid. Any number of volumes may show the same one. If it is to be edited after a bake, make
// its entity movable, or the first edit makes the whole bake stale.
typedef struct lx_volume {
    uint32_t struct_size; // Set by LX_DESC.
    bool enabled;         // False leaves it out of frames and bakes. Default: true.
    bool cast_shadows;    // Whether it blocks light. Default: true.
    bool receive_shadows; // Whether frames show shadows on it. Default: true.
    bool pickable;        // Whether picks and raycasts find it. Default: true.
    lx_voxels voxels;     // The grid to show.
    float voxel_size;     // The side of a voxel in metres, before the entity's scale. Default: 0.1.
    // From 0 to 1: how far neighbouring cells darken the ambient light that no ray tests. Default: 1.
    float ambient_occlusion;
    float seconds; // The time at which its water's ripples are drawn.
} lx_volume;
#define lx_volume_DEFAULTS                                                                                 \
    LX_SIZED(lx_volume), .enabled = true, .cast_shadows = true, .receive_shadows = true, .pickable = true, \
                         .voxel_size = 0.1f, .ambient_occlusion = 1

// Adds or replaces the entity's volume. Null removes it.
LX_API lx_status lx_set_volume(lx_app *app, lx_entity entity, const lx_volume *volume);

// Reads the entity's volume. LX_ERROR_NOT_FOUND if it has none.
LX_API lx_status lx_get_volume(lx_app *app, lx_entity entity, lx_volume *volume);

#endif
