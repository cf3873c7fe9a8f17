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

// Each coordinate is from LX_MIN_CELL to LX_MAX_CELL. Cell (0, 0, 0) runs from the origin toward +X, +Y and +Z.
typedef struct lx_cell {
    int32_t x, y, z;
} lx_cell;
#define LX_MIN_CELL (-32768)
#define LX_MAX_CELL 32767

typedef struct lx_voxel {
    lx_cell cell;
    uint32_t slot;
} lx_voxel;

LX_API lx_voxels lx_create_voxels(lx_app *app); // Empty, and every slot matt light grey.
LX_API lx_status lx_release_voxels(lx_app *app, lx_voxels voxels);

// Every volume that shows the grid changes. A box includes both of its corners.
LX_API lx_status lx_set_voxel(lx_app *app, lx_voxels voxels, lx_cell cell, uint8_t slot);
LX_API lx_status lx_get_voxel(lx_app *app, lx_voxels voxels, lx_cell cell, uint8_t *slot);
LX_API lx_status lx_fill_voxels(lx_app *app, lx_voxels voxels, lx_cell from, lx_cell to, uint8_t slot);
LX_API lx_status lx_clear_voxels(lx_app *app, lx_voxels voxels); // The palette stays.

// Sets them in order. If any is out of range, none is set; if memory runs out, the first few may be.
LX_API lx_status lx_set_voxel_list(lx_app *app, lx_voxels voxels, const lx_voxel *list, size_t count);

typedef enum lx_voxel_kind LX_32_BITS {
    LX_VOXEL_DIFFUSE = 0,
    LX_VOXEL_METAL = 1,
    LX_VOXEL_GLASS = 2,
    LX_VOXEL_EMIT = 3,
    LX_VOXEL_WATER = 4,
} lx_voxel_kind;

// A kind ignores the fields that do not name it.
typedef struct lx_voxel_material {
    uint32_t struct_size;
    lx_voxel_kind kind;
    lx_vec3 color;
    float roughness;   // Metal and glass.
    float metallic;    // Metal.
    float nits;        // Emit: it glows with `color` times this.
    float ior;         // Glass: sets how much it reflects.
    float alpha;       // Glass and water: 0 is clear, and 1 opaque.
    float attenuation; // Glass: deepens its tint, up to 0.65. Water: how fast its bed fades, for each voxel of depth.
} lx_voxel_material;
#define lx_voxel_material_DEFAULTS                                                                         \
    LX_SIZED(lx_voxel_material), .color = {0.8f, 0.8f, 0.8f}, .roughness = 0.3f, .metallic = 1, .nits = 1, \
                                 .ior = 1.3f, .alpha = 0.25f

LX_API lx_status lx_set_voxel_material(lx_app *app, lx_voxels voxels, uint8_t slot, const lx_voxel_material *material);
LX_API lx_status lx_get_voxel_material(lx_app *app, lx_voxels voxels, uint8_t slot, lx_voxel_material *material);

typedef struct lx_voxels_info {
    uint32_t struct_size;
    lx_cell min, max; // A box round all that has been filled since the grid was last empty.
    uint64_t count;   // Of cells that are not empty.
    uint64_t bytes;   // That the grid takes on a device. The host holds a copy.
} lx_voxels_info;
#define lx_voxels_info_DEFAULTS LX_SIZED(lx_voxels_info)

LX_API lx_status lx_get_voxels_info(lx_app *app, lx_voxels voxels, lx_voxels_info *info);

// The grid's surface as it is now, with its materials: merged faces that meet only at their corners. It can be
// lightmapped and exported, as a volume cannot.
LX_API lx_mesh lx_create_voxel_mesh(lx_app *app, lx_voxels voxels, float voxel_size);

// A component, like those of components.h. Any number of volumes may show one grid.
// Make its entity movable if it is to be edited after a bake, which would else keep the shadow of what has gone.
typedef struct lx_volume {
    uint32_t struct_size;
    bool enabled;
    bool cast_shadows;
    bool receive_shadows;
    bool pickable;
    lx_voxels voxels;
    float voxel_size;        // Metres, before the entity's scale.
    float ambient_occlusion; // From 0 to 1: how far neighbouring cells darken the ambient light that no ray tests.
    float seconds;           // The clock of its water's ripples.
} lx_volume;
#define lx_volume_DEFAULTS                                                                                 \
    LX_SIZED(lx_volume), .enabled = true, .cast_shadows = true, .receive_shadows = true, .pickable = true, \
                         .voxel_size = 0.1f, .ambient_occlusion = 1

LX_API lx_status lx_set_volume(lx_app *app, lx_entity entity, const lx_volume *volume);
LX_API lx_status lx_get_volume(lx_app *app, lx_entity entity, lx_volume *volume);

#endif
