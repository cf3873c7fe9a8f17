// Where a bone meets its parent, each part also gets a dome of the other's voxels. The two domes make a ball, or at a
// flat joint a cylinder, that lies within the model at rest and fills the wedge that opens when the joint bends.
#include "asset/voxel_parts.h"

#include "asset/voxel_pose.h"

#define OUTSIDE 255 // In place of a bone.
#define ATLAS_ROW 7 // Parts along each side of the atlas.
_Static_assert(ATLAS_ROW *ATLAS_ROW *ATLAS_ROW >= LX_MAX_BONES && ATLAS_ROW * MOST_POSED_SIDE <= LX_MAX_CELL,
               "all fit");

// Two cells that share a face, of a bone and of its parent.
typedef struct JointFace {
    uint32_t child_cell, parent_cell;
    int depth;    // How many cells it is from the joint's rim: 1 on the rim.
    int64_t skin; // The step to the nearest cell of the rim.
    float along;  // Its distance from the bone's head, along the bone.
} JointFace;

typedef struct Joint {
    int radius;    // The greatest depth.
    float nearest; // The least `along`.
} Joint;

// A cell that a part has besides its own.
typedef struct DomeCell {
    uint32_t cell;
    uint8_t bone, slot;
} DomeCell;

// The grid as dense arrays, with a margin of one cell.
typedef struct Splitter {
    Context *cx;
    const Voxels *voxels;
    ivec3 low, size;
    int64_t strides[3];
    uint32_t count;
    uint8_t *slots, *bones; // The hollows of a model have bones too, so that its joints close as a solid one's do.
    ARRAY(JointFace) faces;
    Joint joints[LX_MAX_BONES]; // By the child.
    ARRAY(DomeCell) domes;
} Splitter;

static void splitter_free(Splitter *splitter) {
    mem_free(splitter->slots);
    mem_free(splitter->bones);
    array_free(&splitter->faces);
    array_free(&splitter->domes);
}

static ivec3 cell_at(const Splitter *splitter, uint32_t index) {
    int row = (int)index / splitter->size[0];
    return splitter->low + ivec3((int)index % splitter->size[0], row % splitter->size[1], row / splitter->size[1]);
}

static uint32_t neighbor(const Splitter *splitter, uint32_t index, int face) {
    return (uint32_t)(index + (face & 1 ? -1 : 1) * splitter->strides[face / 2]);
}

// ---- Bones ----

// Floods the empty cells from the margin. A step that wraps round a row goes from the margin to the margin.
static bool mark_outside(Splitter *splitter) {
    OWNED Indices open = {0};
    splitter->bones[0] = OUTSIDE;
    if (!array_push(splitter->cx, &open, 0)) return false;
    while (open.count) {
        uint32_t index = open.at[--open.count];
        for (int face = 0; face < 6; face++) {
            uint32_t next = neighbor(splitter, index, face);
            if (next >= splitter->count || splitter->slots[next] || splitter->bones[next] == OUTSIDE) continue;
            splitter->bones[next] = OUTSIDE;
            if (!array_push(splitter->cx, &open, next)) return false;
        }
    }
    return true;
}

static bool read_cells(Splitter *splitter) {
    VoxelTree tree = voxels_tree(splitter->voxels);
    ivec3 size = splitter->size = highest_cell(tree) - lowest_cell(tree) + 3;
    splitter->low = lowest_cell(tree) - 1;
    splitter->strides[0] = 1, splitter->strides[1] = size[0], splitter->strides[2] = (int64_t)size[0] * size[1];
    splitter->count = (uint32_t)(splitter->strides[2] * size[2]);
    splitter->slots = NEW(splitter->cx, uint8_t, splitter->count);
    splitter->bones = splitter->slots ? NEW(splitter->cx, uint8_t, splitter->count) : NULL;
    if (!splitter->bones) return false;
    for (uint32_t i = 0; i < splitter->count; i++) splitter->slots[i] = (uint8_t)slot_at(tree, cell_at(splitter, i));
    if (!mark_outside(splitter)) return false;
    for (uint32_t i = 0; i < splitter->count; i++)
        if (splitter->bones[i] != OUTSIDE)
            splitter->bones[i] = (uint8_t)voxels_bone_at(splitter->voxels, cell_at(splitter, i));
    return true;
}

// ---- Joints ----

// Walks in the face's plane, along both axes and both diagonals, to where either side ends.
static void find_rim(const Splitter *splitter, int axis, JointFace *face) {
    int64_t u = splitter->strides[(axis + 1) % 3], v = splitter->strides[(axis + 2) % 3];
    const int64_t ways[] = {u, -u, v, -v, u + v, u - v, v - u, -u - v};
    for (face->depth = 1;; face->depth++) {
        for (int way = 0; way < 8; way++) {
            int64_t steps = way < 4 ? face->depth : (int64_t)(face->depth * 0.7072f), step = steps * ways[way];
            if (splitter->bones[face->child_cell + step] != OUTSIDE &&
                splitter->bones[face->parent_cell + step] != OUTSIDE)
                continue;
            face->skin = step - ways[way];
            return;
        }
    }
}

static bool add_joint_face(Splitter *splitter, uint32_t index, int side) {
    uint32_t bone = splitter->bones[index];
    const lx_bone *child = &splitter->voxels->rig->bones.at[bone];
    vec3 head = bone_point(child->head), along = unit_or(bone_point(child->tail) - head, splat3(0));
    JointFace face = {index, neighbor(splitter, index, side),
                      .along = fabsf(dot(to_floats(cell_at(splitter, index)) + 0.5f - head, along))};
    find_rim(splitter, side / 2, &face);
    Joint *joint = &splitter->joints[bone];
    *joint = (Joint){maxi(joint->radius, face.depth), joint->radius ? minf(joint->nearest, face.along) : face.along};
    return array_push(splitter->cx, &splitter->faces, face);
}

static bool find_joints(Splitter *splitter) {
    for (uint32_t i = 0; voxel_bone_count(splitter->voxels) && i < splitter->count; i++) {
        uint32_t parent =
            splitter->bones[i] == OUTSIDE ? NONE : splitter->voxels->rig->pivots.at[splitter->bones[i]].parent;
        for (int side = 0; parent != NONE && side < 6; side++)
            if (splitter->bones[neighbor(splitter, i, side)] == parent && !add_joint_face(splitter, i, side))
                return false;
    }
    return true;
}

static bool is_buried(const Splitter *splitter, uint32_t index) {
    for (int face = 0; face < 6; face++)
        if (splitter->bones[neighbor(splitter, index, face)] == OUTSIDE) return false;
    return true;
}

static bool is_opaque(const Splitter *splitter, uint8_t slot) {
    return slot && layer_of(&splitter->voxels->palette[slot]) == GEOMETRY_OPAQUE;
}

// Gives the bone of the cell `from` a column of its neighbour's cells. Those that are buried at rest get the colour of
// the skin. Glass is left out, since two copies would tint twice.
static bool add_column(Splitter *splitter, uint32_t from, uint32_t to, int64_t skin, int height) {
    uint8_t other = splitter->bones[to], slot = splitter->slots[from + skin];
    int64_t step = (int64_t)to - from;
    for (int64_t at = to; height-- && splitter->bones[at] == other; at += step) {
        uint8_t own = splitter->slots[at];
        if (splitter->slots[at + skin]) slot = splitter->slots[at + skin];
        DomeCell cell = {(uint32_t)at, splitter->bones[from], is_buried(splitter, (uint32_t)at) ? slot : own};
        if (is_opaque(splitter, cell.slot) && (!own || is_opaque(splitter, own)) &&
            !array_push(splitter->cx, &splitter->domes, cell))
            return false;
    }
    return true;
}

// An arm may touch the body all along, and is joined to it only at the shoulder.
static bool add_domes(Splitter *splitter) {
    for (size_t i = 0; i < splitter->faces.count; i++) {
        JointFace face = splitter->faces.at[i];
        Joint joint = splitter->joints[splitter->bones[face.child_cell]];
        if (face.along > joint.nearest + 2 * (float)joint.radius) continue;
        float depth = (float)face.depth - 0.5f;
        int height = (int)(sqrtf(depth * (2 * (float)joint.radius - depth)) + 0.5f);
        if (!add_column(splitter, face.child_cell, face.parent_cell, face.skin, height) ||
            !add_column(splitter, face.parent_cell, face.child_cell, face.skin, height))
            return false;
    }
    return true;
}

// ---- The atlas ----

static void grow_part(VoxelPart *part, ivec3 cell) {
    part->cells = (CellBox){min_ints(part->cells.low, cell), max_ints(part->cells.high, cell)};
}

// A bone with no voxels of its own has no part, and so no dome.
static bool lay_out_parts(const Splitter *splitter, VoxelParts *parts, uint32_t part_of_bone[LX_MAX_BONES]) {
    memset(part_of_bone, 0xff, LX_MAX_BONES * sizeof *part_of_bone);
    for (uint32_t i = 0; i < splitter->count; i++) {
        if (!splitter->slots[i]) continue;
        uint32_t bone = splitter->bones[i];
        ivec3 cell = cell_at(splitter, i);
        if (part_of_bone[bone] == NONE) {
            part_of_bone[bone] = (uint32_t)parts->list.count;
            if (!array_push(splitter->cx, &parts->list, ((VoxelPart){{cell, cell}, .bone = bone}))) return false;
        }
        grow_part(&parts->list.at[part_of_bone[bone]], cell);
    }
    for (size_t i = 0; i < splitter->domes.count; i++) {
        DomeCell dome = splitter->domes.at[i];
        if (part_of_bone[dome.bone] != NONE)
            grow_part(&parts->list.at[part_of_bone[dome.bone]], cell_at(splitter, dome.cell));
    }
    int side = 4;
    for (size_t i = 0; i < parts->list.count; i++)
        while (any_negative(parts->list.at[i].cells.low + (side - 1) - parts->list.at[i].cells.high)) side *= 4;
    for (int i = 0; i < (int)parts->list.count; i++)
        parts->list.at[i].corner = ivec3(i % ATLAS_ROW, i / ATLAS_ROW % ATLAS_ROW, i / ATLAS_ROW / ATLAS_ROW) * side;
    return true;
}

static bool fill_atlas(const Splitter *splitter, VoxelParts *parts) {
    uint32_t part_of_bone[LX_MAX_BONES];
    if (!lay_out_parts(splitter, parts, part_of_bone)) return false;
    VoxelCursor cursor = {0};
    for (size_t i = 0; i < splitter->count + splitter->domes.count; i++) {
        DomeCell cell = i < splitter->count ? (DomeCell){(uint32_t)i, splitter->bones[i], splitter->slots[i]}
                                            : splitter->domes.at[i - splitter->count];
        if (!cell.slot || part_of_bone[cell.bone] == NONE) continue;
        const VoxelPart *part = &parts->list.at[part_of_bone[cell.bone]];
        ivec3 place = cell_at(splitter, cell.cell) - part->cells.low + part->corner;
        if (!voxels_set_next(splitter->cx, parts->atlas, &cursor, place, cell.slot)) return false;
    }
    return true;
}

// ---- Parts ----

static void parts_clear(void *object) {
    VoxelParts *parts = object;
    release(parts->atlas);
    array_free(&parts->list);
}

bool voxels_check_posable(Context *cx, const Voxels *voxels) {
    VoxelTree tree = voxels_tree(voxels);
    ivec3 size = highest_cell(tree) - lowest_cell(tree) + 1;
    return (!any_negative(MOST_POSED_SIDE - size) && (int64_t)size[0] * size[1] * size[2] <= MOST_POSED_CELLS) ||
           fail(cx, LX_ERROR_LIMIT, "a grid of %d x %d x %d cells is posed, and may have %d in all and %d on a side",
                size[0], size[1], size[2], MOST_POSED_CELLS, MOST_POSED_SIDE);
}

static VoxelParts *make_parts(Context *cx, const Voxels *voxels) {
    HELD VoxelParts *parts =
        voxels_check_posable(cx, voxels) ? ref_counted_create(cx, sizeof(VoxelParts), parts_clear) : NULL;
    if (!parts) return NULL;
    parts->atlas = voxels_create(cx, voxels->palette);
    SCOPED(splitter_free) Splitter splitter = {.cx = cx, .voxels = voxels};
    if (!parts->atlas || !read_cells(&splitter) || !find_joints(&splitter) || !add_domes(&splitter) ||
        !fill_atlas(&splitter, parts))
        return NULL;
    voxels_set_rig(parts->atlas, voxels->rig);
    parts->in_clips = voxel_parts_bounds_in_clips(parts);
    parts->cell_edits = voxels->cell_edits;
    parts->bone_edits = voxels->bone_edits;
    parts->palette_edits = voxels->palette_edits;
    return TAKE(parts);
}

const VoxelParts *voxels_current_parts(const Voxels *voxels) {
    const VoxelParts *parts = voxels->parts;
    return parts && parts->cell_edits == voxels->cell_edits && parts->bone_edits == voxels->bone_edits ? parts : NULL;
}

const VoxelParts *voxels_split(Context *cx, Voxels *voxels) {
    if (!voxels_current_parts(voxels)) {
        release(voxels->parts);
        return voxels->parts = make_parts(cx, voxels);
    }
    VoxelParts *parts = voxels->parts;
    for (int slot = 1; parts->palette_edits != voxels->palette_edits && slot < VOXEL_SLOTS; slot++) {
        const lx_voxel_material *settings = &voxels->palette[slot].settings;
        if (!same_bits(settings, &parts->atlas->palette[slot].settings, sizeof *settings) &&
            !voxels_set_material(cx, parts->atlas, (uint8_t)slot, settings))
            return NULL;
    }
    parts->palette_edits = voxels->palette_edits;
    return parts;
}

// Below the node that holds a part, only the low bits of a cell's coordinates count.
VoxelTree voxel_part_tree(const VoxelParts *parts, const VoxelPart *part) {
    VoxelTree tree =
        tree_within(voxels_tree(parts->atlas), part->corner, part->corner + part->cells.high - part->cells.low);
    for (int axis = 0; axis < 3; axis++) {
        tree.low[axis] = 0;
        tree.high[axis] = part->cells.high[axis] - part->cells.low[axis];
    }
    return tree;
}

Voxels *voxel_part_copy(Context *cx, const VoxelParts *parts, const VoxelPart *part) {
    HELD Voxels *copy = voxels_create(cx, parts->atlas->palette);
    if (!copy) return NULL;
    VoxelTree tree = voxel_part_tree(parts, part);
    VoxelCursor cursor = {0};
    FOR_CELLS(cell, part->cells) {
        uint8_t slot = (uint8_t)slot_at(tree, cell - part->cells.low);
        if (slot && !voxels_set_next(cx, copy, &cursor, cell, slot)) return NULL;
    }
    return TAKE(copy);
}
