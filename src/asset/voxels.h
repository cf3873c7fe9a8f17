// Grids of voxels, in the form of shaders/layout/voxel_tree.h. They are edited in place, so a bake takes a copy.
#pragma once

#include "asset/mesh.h"
#include "base/array.h"
#include "base/list.h"
#include "shaders/layout/voxel_tree.h"

#include <luxel/voxels.h>

#define VOXEL_SLOTS 256
#define LEAST_VOXEL_SIZE 1e-6
#define MOST_VOXEL_SIZE 1e6

typedef struct PaletteEntry {
    lx_voxel_material settings;
    Material *material; // Held, and never edited: what `settings` comes to.
} PaletteEntry;

typedef struct Brick {
    uint8_t slots[64];
} Brick;

// The rows of an array that have changed since its one reader, the sync, last took them.
typedef struct DirtyRows {
    Indices rows;
    bool all;
} DirtyRows;

// Cells, with both corners included.
typedef struct CellBox {
    ivec3 low, high;
} CellBox;

static inline bool cell_boxes_meet(CellBox a, CellBox b) { return !any_negative((a.high - b.low) | (b.high - a.low)); }

// Declares `cell`, and runs through a box that may be empty.
#define FOR_CELLS(cell, box) \
    for (ivec3 cell = (box).low; !any_negative((box).high - (cell)); (cell) = next_cell(box, cell))

static inline ivec3 next_cell(CellBox box, ivec3 cell) {
    if (cell[0] < box.high[0]) return cell + ivec3(1, 0, 0);
    return cell[1] < box.high[1] ? ivec3(box.low[0], cell[1] + 1, cell[2]) : ivec3(box.low[0], box.low[1], cell[2] + 1);
}

typedef struct VoxelRig VoxelRig;
typedef struct VoxelParts VoxelParts;

typedef struct Voxels {
    RefCounted ref;
    ARRAY(VoxelNode) nodes; // The root, and then runs of 64.
    ARRAY(Brick) bricks;
    uint32_t free_run, free_brick; // Each heads a list that is linked through first words, and ends with NONE.
    int low[3], high[3];           // As lx_voxels_info has them.
    PaletteEntry palette[VOXEL_SLOTS];
    uint32_t cell_edits, palette_edits;
    DirtyRows dirty_nodes, dirty_bricks;
    CellBox dirty_cells; // Round the edits that made those rows dirty.
    bool has_dirty_cells;
    ListLink *users;    // For its world alone: the entities that show it,
    uint64_t marked_in; // and when an edit last listed them among the changes.

    // Each is held, or null. See voxel_rig.h and voxel_parts.h.
    const VoxelRig *rig;
    struct Voxels *bones; // For a cell that has been given a bone, its slot is that bone's number plus 1.
    VoxelParts *parts;
    uint32_t bone_edits;
} Voxels;

// voxels.c

Voxels *voxels_create(Context *cx, const PaletteEntry palette[VOXEL_SLOTS]); // Null gives the default palette.
Voxels *voxels_copy(Context *cx, const Voxels *voxels);
Voxels *voxels_copy_but_bricks(Context *cx, const Voxels *voxels); // The caller copies those. It has no bones.

// The path from the root to the latest of a run of cells, between which no other edit is made. It starts as all zeros.
typedef struct VoxelCursor {
    ivec3 cell;
    uint32_t nodes[VOXEL_LEVELS];
    bool is_valid;
} VoxelCursor;

// The cells are in range. A failure changes nothing.
bool voxels_set_next(Context *cx, Voxels *voxels, VoxelCursor *cursor, ivec3 cell, uint8_t slot);
static inline bool voxels_set(Context *cx, Voxels *voxels, ivec3 cell, uint8_t slot) {
    return voxels_set_next(cx, voxels, &(VoxelCursor){0}, cell, slot);
}
bool voxels_fill(Context *cx, Voxels *voxels, CellBox box, uint8_t slot);
void voxels_clear(Voxels *voxels);
bool voxels_set_material(Context *cx, Voxels *voxels, uint8_t slot, const lx_voxel_material *settings);

VoxelTree voxels_tree(const Voxels *voxels); // On the host. It holds until the next edit.

// Calls `visit` for each brick, with its cells, and for each cube that is all one slot but 0. It stops at a false.
typedef struct VoxelBlock {
    ivec3 low;
    int side;
    const Brick *brick; // Or null.
    uint8_t slot;
} VoxelBlock;
bool voxels_visit(const Voxels *voxels, bool (*visit)(void *user, const VoxelBlock *block), void *user);
// The same for the blocks that meet a box.
bool voxels_visit_within(const Voxels *voxels, CellBox box, bool (*visit)(void *user, const VoxelBlock *block),
                         void *user);

// Adds the number of cells that hold each slot from 1.
void voxels_count(const Voxels *voxels, uint64_t counts[VOXEL_SLOTS]);

static inline uint8_t voxels_get(const Voxels *voxels, ivec3 cell) {
    return (uint8_t)slot_under(voxels->nodes.at, (uint *)voxels->bricks.at, 0, VOXEL_ROOT_SHIFT, cell);
}

static inline bool node_has_layer(const VoxelNode *node, uint32_t layer) {
    return node->masks[mask_word(0, layer)] | node->masks[mask_word(32, layer)];
}

static inline bool voxels_have_layer(const Voxels *voxels, uint32_t layer) {
    return node_has_layer(voxels->nodes.at, layer);
}

static inline bool voxels_are_empty(const Voxels *voxels) { return voxels->nodes.at[0].link == VOXEL_UNIFORM; }

// In cells.
static inline Bounds voxels_bounds(const Voxels *voxels) {
    VoxelTree tree = voxels_tree(voxels);
    return (Bounds){to_floats(lowest_cell(tree)), to_floats(highest_cell(tree) + 1)};
}

static inline ivec3 child_offset(uint32_t child) { return ivec3((int)child & 3, (int)child >> 2 & 3, (int)child >> 4); }

// palette.c

Material *material_from_voxel(Context *cx, const lx_voxel_material *settings);

static inline uint32_t layer_of(const PaletteEntry *entry) {
    return entry->material->transmission > 0 ? GEOMETRY_NON_OPAQUE : GEOMETRY_OPAQUE;
}

// voxel_mesh.c: for a grid that is not empty. A cell's side is `size`.
Mesh *voxels_mesh(Context *cx, const Voxels *voxels, const char *name, float size);
