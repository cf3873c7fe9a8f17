#include "gpu_scene/emissive_voxels.h"

#include "base/map.h"

#define PATCH_SIDE 16 // Of the cubes of cells whose faces are found together. A larger block is a patch of its own.

typedef ARRAY(CellBox) CellBoxes;

typedef struct FaceSearch {
    Context *cx;
    const Voxels *voxels;
    VoxelTree tree;
    bool emits[VOXEL_SLOTS]; // And is not left out.
    uint32_t max_faces;
    EmissiveVoxels *found;
    CellBoxes cubes; // Of the patches that are to be made.
    Map is_listed;   // Those, by their hashes.
} FaceSearch;

static void search_free(FaceSearch *search) {
    array_free(&search->cubes);
    map_free(&search->is_listed);
}

// ---- Faces ----

static bool is_opaque(const FaceSearch *search, uint32_t slot) {
    return slot && layer_of(&search->voxels->palette[slot]) == GEOMETRY_OPAQUE;
}

// Whether a cube of cells is all opaque. It may say no of one that has several slots.
static bool is_solid(const FaceSearch *search, ivec3 low, int side) {
    if (!is_opaque(search, slot_at(search->tree, low))) return false;
    return side == 1 || search->tree.nodes[tree_within(search->tree, low, low + side - 1).top].link >= VOXEL_UNIFORM;
}

static bool add_cube(FaceSearch *search, ivec3 low, int side, uint8_t slot) {
    for (uint32_t face = 0; face < 6 && search->emits[slot]; face++) {
        if (is_solid(search, low + floor_to_ints(face_normal(face)) * side, side)) continue;
        uint32_t axis = face / 2;
        VoxelFace added = {face_element(slot, face, low[axis] + (has(face, 1) ? 0 : side - 1)),
                           {(float)low[(axis + 1) % 3], (float)low[(axis + 2) % 3]},
                           (float)side};
        search->emits[slot] = ++search->found->counts[slot] <= search->max_faces;
        if (!array_push(search->cx, &search->found->faces, added)) return false;
    }
    return true;
}

static bool add_block(void *user, const VoxelBlock *block) {
    FaceSearch *search = user;
    if (!block->brick) return add_cube(search, block->low, block->side, block->slot);
    for (uint32_t cell = 0; cell < COUNT_OF(block->brick->slots); cell++)
        if (!add_cube(search, block->low + child_offset(cell), 1, block->brick->slots[cell])) return false;
    return true;
}

// ---- Patches ----

static uint64_t hash_cube(CellBox cube) {
    int numbers[] = {cube.low[0], cube.low[1], cube.low[2], cube.high[0]};
    return hash_bytes(0, numbers, sizeof numbers);
}

static bool list_cube_if_it_emits(void *user, const VoxelBlock *block) {
    FaceSearch *search = user;
    bool emits = !block->brick && search->emits[block->slot];
    for (size_t cell = 0; block->brick && cell < COUNT_OF(block->brick->slots); cell++)
        emits |= search->emits[block->brick->slots[cell]];
    if (!emits) return true;
    int side = maxi(block->side, PATCH_SIDE);
    ivec3 low = block->side < PATCH_SIDE ? block->low & -PATCH_SIDE : block->low;
    CellBox cube = {low, low + side - 1};
    return map_get(&search->is_listed, hash_cube(cube)) != MAP_ABSENT ||
           (map_put(search->cx, &search->is_listed, hash_cube(cube), 0) &&
            array_push(search->cx, &search->cubes, cube));
}

// An edit changes only the faces next to it, but it may split a large block, or fold many into one. Blocks nest, so it
// is enough to make anew whatever lay in an old patch that it touches, and to drop whatever lies in a new one.
static bool list_edited_cubes(FaceSearch *search) {
    CellBox edited = search->voxels->dirty_cells;
    CellBox near = {(edited.low - 1) & -PATCH_SIDE, (edited.high + 1) | (PATCH_SIDE - 1)};
    EmissiveVoxels *found = search->found;
    if (!voxels_visit_within(search->voxels, near, list_cube_if_it_emits, search)) return false;
    for (size_t i = 0; i < found->patches.count; i++) {
        VoxelPatch *patch = &found->patches.at[i];
        patch->is_outdated = cell_boxes_meet(patch->cube, near);
        if (patch->is_outdated && patch->cube.high[0] - patch->cube.low[0] >= PATCH_SIDE &&
            !voxels_visit_within(search->voxels, patch->cube, list_cube_if_it_emits, search))
            return false;
    }
    for (size_t k = 0; k < search->cubes.count; k++) {
        CellBox cube = search->cubes.at[k];
        for (size_t i = 0; cube.high[0] - cube.low[0] >= PATCH_SIDE && i < found->patches.count; i++)
            found->patches.at[i].is_outdated |= cell_boxes_meet(found->patches.at[i].cube, cube);
    }
    return true;
}

// Drops the patches that are outdated, and the faces of the slots that are left out.
static void close_gaps(EmissiveVoxels *found, uint32_t max_faces) {
    size_t patches = 0;
    uint32_t faces = 0;
    found->hash = 0;
    for (size_t i = 0; i < found->patches.count; i++) {
        VoxelPatch patch = found->patches.at[i];
        uint32_t first = faces;
        for (uint32_t k = patch.first; k < patch.first + patch.count; k++) {
            uint32_t *count = &found->counts[slot_of(found->faces.at[k].element)];
            if (*count > max_faces) continue;
            if (patch.is_outdated)
                --*count;
            else
                found->faces.at[faces++] = found->faces.at[k];
        }
        if (faces == first) continue;
        if (!patch.hash || faces - first != patch.count)
            patch.hash = hash_bytes(found->palette_edits, &found->faces.at[first], (faces - first) * sizeof(VoxelFace));
        found->hash += patch.hash;
        found->patches.at[patches++] = (VoxelPatch){patch.cube, first, faces - first, patch.hash, false};
    }
    found->patches.count = patches;
    found->faces.count = faces;
}

bool emissive_voxels_update(Context *cx, const Voxels *voxels, bool palette_changed, uint32_t max_faces,
                            EmissiveVoxels *emissive) {
    bool all = palette_changed || voxels->dirty_bricks.all;
    if (!all && !voxels->has_dirty_cells) return true;
    if (all) *emissive = (EmissiveVoxels){.faces = emissive->faces, .patches = emissive->patches};
    if (all) emissive->faces.count = emissive->patches.count = 0;
    emissive->palette_edits = voxels->palette_edits;
    SCOPED(search_free)
    FaceSearch search = {cx, voxels, voxels_tree(voxels), .max_faces = max_faces, .found = emissive};
    for (int slot = 1; slot < VOXEL_SLOTS; slot++)
        search.emits[slot] =
            emissive->counts[slot] <= max_faces && largest(unpack3(voxels->palette[slot].material->emission_nits)) > 0;
    if (!(all ? voxels_visit(voxels, list_cube_if_it_emits, &search) : list_edited_cubes(&search))) return false;
    close_gaps(emissive, max_faces);
    for (size_t i = 0; i < search.cubes.count; i++) {
        uint32_t first = (uint32_t)emissive->faces.count;
        if (!voxels_visit_within(voxels, search.cubes.at[i], add_block, &search) ||
            !array_push(cx, &emissive->patches,
                        (VoxelPatch){search.cubes.at[i], first, .count = (uint32_t)emissive->faces.count - first}))
            return false;
    }
    if (search.cubes.count) close_gaps(emissive, max_faces);
    return true;
}

void emissive_voxels_free(EmissiveVoxels *emissive) {
    array_free(&emissive->faces);
    array_free(&emissive->patches);
}
