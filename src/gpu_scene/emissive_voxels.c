#include "gpu_scene/emissive_voxels.h"

#include "base/map.h"

typedef struct FaceSearch {
    Context *cx;
    const Voxels *voxels;
    VoxelTree tree;
    bool emits[VOXEL_SLOTS];
    uint32_t counts[VOXEL_SLOTS], max_faces;
    EmissiveVoxels *found;
} FaceSearch;

static bool is_opaque(const FaceSearch *search, uint32_t slot) {
    return slot && layer_of(&search->voxels->palette[slot]) == GEOMETRY_OPAQUE;
}

// Whether a cube of cells is all opaque. It may say no of one that has several slots.
static bool is_solid(const FaceSearch *search, ivec3 low, int side) {
    if (!is_opaque(search, slot_at(search->tree, low))) return false;
    return side == 1 || search->tree.nodes[tree_within(search->tree, low, low + side - 1).top].link >= VOXEL_UNIFORM;
}

static bool add_cube(FaceSearch *search, ivec3 low, int side, uint8_t slot) {
    for (uint32_t face = 0; face < 6 && search->emits[slot] && search->counts[slot] <= search->max_faces; face++) {
        if (is_solid(search, low + floor_to_ints(face_normal(face)) * side, side)) continue;
        uint32_t axis = face / 2;
        VoxelFace added = {face_element(slot, face, low[axis] + (has(face, 1) ? 0 : side - 1)),
                           {(float)low[(axis + 1) % 3], (float)low[(axis + 2) % 3]},
                           (float)side};
        search->counts[slot]++;
        if (!array_push(search->cx, &search->found->faces, added)) return false;
    }
    return true;
}

static bool add_block(void *user, const VoxelBlock *block) {
    FaceSearch *search = user;
    if (!block->brick) return add_cube(search, block->low, block->side, block->slot);
    if (!search->found->brick_emits.at[block->brick - search->voxels->bricks.at]) return true;
    for (uint32_t cell = 0; cell < COUNT_OF(block->brick->slots); cell++)
        if (!add_cube(search, block->low + child_offset(cell), 1, block->brick->slots[cell])) return false;
    return true;
}

static bool brick_emits(const FaceSearch *search, size_t index) {
    const Brick *brick = &search->voxels->bricks.at[index];
    bool emits = false;
    for (size_t cell = 0; cell < COUNT_OF(brick->slots); cell++) emits |= search->emits[brick->slots[cell]];
    return emits;
}

static bool mark_bricks(const FaceSearch *search, bool all) {
    const Voxels *voxels = search->voxels;
    Bytes *marks = &search->found->brick_emits;
    if (!array_reserve(search->cx, marks, voxels->bricks.count)) return false;
    for (size_t i = all ? 0 : marks->count; i < voxels->bricks.count; i++) marks->at[i] = brick_emits(search, i);
    marks->count = voxels->bricks.count;
    for (size_t i = 0; !all && i < voxels->dirty_bricks.rows.count; i++) {
        uint32_t brick = voxels->dirty_bricks.rows.at[i];
        if (brick < marks->count) marks->at[brick] = brick_emits(search, brick);
    }
    return true;
}

static bool is_dark_block(void *user, const VoxelBlock *block) {
    const FaceSearch *search = user;
    return block->brick ? !search->found->brick_emits.at[block->brick - search->voxels->bricks.at]
                        : !search->emits[block->slot];
}

// Whether an emissive cell is, or was, among the edited cells or next to them. No other edit changes a face.
static bool edits_touch_emission(FaceSearch *search) {
    CellBox near = {search->voxels->dirty_cells.low - 1, search->voxels->dirty_cells.high + 1};
    for (size_t i = 0; i < search->found->faces.count; i++) {
        VoxelFace face = search->found->faces.at[i];
        vec2 low = unpack2(face.low);
        CellBox cells = {cell_under(face.element, low + 0.5f), cell_under(face.element, low + (face.side - 0.5f))};
        if (cell_boxes_meet(near, cells)) return true;
    }
    return !voxels_visit_within(search->voxels, near, is_dark_block, search);
}

bool emissive_voxels_update(Context *cx, const Voxels *voxels, bool palette_changed, uint32_t max_faces,
                            EmissiveVoxels *emissive) {
    bool all = palette_changed || voxels->dirty_bricks.all;
    if (!all && !voxels->has_dirty_cells) return true;
    FaceSearch search = {cx, voxels, voxels_tree(voxels), .max_faces = max_faces, .found = emissive};
    for (int slot = 1; slot < VOXEL_SLOTS; slot++)
        search.emits[slot] = largest(unpack3(voxels->palette[slot].material->emission_nits)) > 0;
    if (!mark_bricks(&search, all)) return false;
    if (!all && !edits_touch_emission(&search)) return true;
    emissive->faces.count = 0;
    if (!voxels_visit(voxels, add_block, &search)) return false;

    size_t kept = 0;
    for (size_t i = 0; i < emissive->faces.count; i++)
        if (search.counts[slot_of(emissive->faces.at[i].element)] <= max_faces)
            emissive->faces.at[kept++] = emissive->faces.at[i];
    emissive->faces.count = kept;
    emissive->hash = kept ? hash_bytes(voxels->palette_edits, emissive->faces.at, kept * sizeof(VoxelFace)) : 0;
    return true;
}

void emissive_voxels_free(EmissiveVoxels *emissive) {
    array_free(&emissive->faces);
    array_free(&emissive->brick_emits);
}
