// Editing a voxel tree. An edit first reserves all that it could need, so it cannot fail half way.
#include "asset/voxels.h"

#define MOST_BRICKS (1u << 26)
#define MOST_NODES (1u << 28)

static void voxels_free(void *object) {
    Voxels *voxels = object;
    for (int slot = 0; slot < VOXEL_SLOTS; slot++) release(voxels->palette[slot].material);
    release(voxels->rig);
    release(voxels->bones);
    release(voxels->parts);
    array_free(&voxels->nodes);
    array_free(&voxels->bricks);
    array_free(&voxels->dirty_nodes.rows);
    array_free(&voxels->dirty_bricks.rows);
}

void voxels_clear(Voxels *voxels) {
    voxels->nodes.at[0] = (VoxelNode){.link = VOXEL_UNIFORM};
    voxels->nodes.count = 1;
    voxels->bricks.count = 0;
    voxels->free_run = voxels->free_brick = NONE;
    voxels->dirty_nodes.all = voxels->dirty_bricks.all = true;
    voxels->cell_edits++;
    for (int axis = 0; axis < 3; axis++) voxels->low[axis] = voxels->high[axis] = 0;
}

Voxels *voxels_create(Context *cx, const PaletteEntry palette[VOXEL_SLOTS]) {
    HELD Voxels *voxels = ref_counted_create(cx, sizeof(Voxels), voxels_free);
    const lx_voxel_material plain = LX_DESC(lx_voxel_material);
    HELD Material *grey = voxels && !palette ? material_from_voxel(cx, &plain) : NULL;
    if (!voxels || (!palette && !grey) || !array_reserve(cx, &voxels->nodes, 1)) return NULL;
    for (int slot = 0; slot < VOXEL_SLOTS; slot++) {
        voxels->palette[slot] = palette ? palette[slot] : (PaletteEntry){plain, grey};
        retain(voxels->palette[slot].material);
    }
    voxels_clear(voxels);
    return TAKE(voxels);
}

Voxels *voxels_copy_but_bricks(Context *cx, const Voxels *voxels) {
    HELD Voxels *copy = voxels_create(cx, voxels->palette);
    if (!copy || !array_reserve(cx, &copy->nodes, voxels->nodes.count) ||
        !array_reserve(cx, &copy->bricks, voxels->bricks.count))
        return NULL;
    copy->bricks.count = voxels->bricks.count;
    copy->nodes.count = voxels->nodes.count;
    memcpy(copy->nodes.at, voxels->nodes.at, voxels->nodes.count * sizeof(VoxelNode));
    memcpy(copy->low, voxels->low, sizeof copy->low);
    memcpy(copy->high, voxels->high, sizeof copy->high);
    copy->free_run = voxels->free_run;
    copy->free_brick = voxels->free_brick;
    return TAKE(copy);
}

static Voxels *copy_cells(Context *cx, const Voxels *voxels) {
    Voxels *copy = voxels_copy_but_bricks(cx, voxels);
    if (copy && copy->bricks.count) memcpy(copy->bricks.at, voxels->bricks.at, voxels->bricks.count * sizeof(Brick));
    return copy;
}

Voxels *voxels_copy(Context *cx, const Voxels *voxels) {
    HELD Voxels *copy = copy_cells(cx, voxels);
    if (!copy) return NULL;
    copy->rig = retain(voxels->rig);
    copy->bones = voxels->bones ? copy_cells(cx, voxels->bones) : NULL;
    return copy->bones || !voxels->bones ? TAKE(copy) : NULL;
}

// ---- Nodes ----

static void mark_dirty(DirtyRows *dirty, uint32_t row) {
    Indices *rows = &dirty->rows;
    if (dirty->all || (rows->count && rows->at[rows->count - 1] == row)) return;
    dirty->all = rows->count == rows->capacity;
    if (!dirty->all) rows->at[rows->count++] = row;
}

static void write_node(Voxels *voxels, uint32_t at, VoxelNode node) {
    if (!memcmp(&voxels->nodes.at[at], &node, sizeof node)) return;
    voxels->nodes.at[at] = node;
    mark_dirty(&voxels->dirty_nodes, at);
}

// A bit for each layer.
static uint32_t layers_of_slot(const Voxels *voxels, uint8_t slot) {
    return slot ? 1u << layer_of(&voxels->palette[slot]) : 0;
}

static uint32_t layers_of_node(const VoxelNode *node) {
    return (node_has_layer(node, GEOMETRY_OPAQUE) ? 1u : 0u) | (node_has_layer(node, GEOMETRY_NON_OPAQUE) ? 2u : 0u);
}

static void mark_child(VoxelNode *node, uint32_t child, uint32_t layers) {
    for (uint32_t layer = 0; layer < 2; layer++) {
        uint32_t *word = &node->masks[mask_word(child, layer)];
        *word = (*word & ~(1u << child % 32)) | (layers >> layer & 1) << child % 32;
    }
}

static VoxelNode uniform_node(const Voxels *voxels, uint32_t parent, uint8_t slot) {
    uint32_t layers = layers_of_slot(voxels, slot), solid = layers & 1 ? ~0u : 0, clear = layers & 2 ? ~0u : 0;
    return (VoxelNode){{solid, clear, solid, clear}, VOXEL_UNIFORM | slot, parent};
}

// Gives a uniform node children, and returns the link to them.
static uint32_t split(Voxels *voxels, uint32_t at, int shift) {
    VoxelNode node = voxels->nodes.at[at];
    if (!shift) {
        uint32_t brick = voxels->free_brick == NONE ? (uint32_t)voxels->bricks.count++ : voxels->free_brick;
        if (brick == voxels->free_brick) memcpy(&voxels->free_brick, &voxels->bricks.at[brick], sizeof brick);
        memset(&voxels->bricks.at[brick], (uint8_t)node.link, sizeof(Brick));
        return brick;
    }
    uint32_t run = voxels->free_run;
    if (run == NONE) {
        run = (uint32_t)voxels->nodes.count;
        voxels->nodes.count += 64;
    } else {
        voxels->free_run = voxels->nodes.at[run].masks[0];
        for (uint32_t child = 0; child < 64; child++) mark_dirty(&voxels->dirty_nodes, run + child);
    }
    node.parent = at;
    for (uint32_t child = 0; child < 64; child++) voxels->nodes.at[run + child] = node;
    return run;
}

// NOLINTBEGIN(misc-no-recursion): the tree is eight levels deep
static void free_children(Voxels *voxels, uint32_t link, int shift) {
    if (link >= VOXEL_UNIFORM) return;
    if (!shift) {
        memcpy(&voxels->bricks.at[link], &voxels->free_brick, sizeof link);
        voxels->free_brick = link;
        return;
    }
    for (uint32_t child = 0; child < 64; child++) free_children(voxels, voxels->nodes.at[link + child].link, shift - 2);
    voxels->nodes.at[link].masks[0] = voxels->free_run;
    voxels->free_run = link;
}

static bool children_are_all(const Voxels *voxels, uint32_t link, int shift, uint8_t slot) {
    for (uint32_t child = 0; child < 64; child++)
        if (shift ? voxels->nodes.at[link + child].link != (VOXEL_UNIFORM | slot)
                  : voxels->bricks.at[link].slots[child] != slot)
            return false;
    return true;
}

// Writes a node whose children have been given some of `slot`, and collapses it if they are now all that.
static void store_or_collapse(Voxels *voxels, uint32_t at, VoxelNode node, int shift, uint8_t slot) {
    VoxelNode uniform = uniform_node(voxels, node.parent, slot);
    if (!memcmp(node.masks, uniform.masks, sizeof node.masks) && children_are_all(voxels, node.link, shift, slot)) {
        free_children(voxels, node.link, shift);
        node = uniform;
    }
    write_node(voxels, at, node);
}

// `box` is within the node, and in its own coordinates.
static void fill_node(Voxels *voxels, uint32_t at, int shift, CellBox box, uint8_t slot) {
    VoxelNode node = voxels->nodes.at[at];
    if (node.link == (VOXEL_UNIFORM | slot)) return;
    if (!any_negative(box.high - box.low - ((4 << shift) - 1))) {
        free_children(voxels, node.link, shift);
        write_node(voxels, at, uniform_node(voxels, node.parent, slot));
        return;
    }
    if (node.link >= VOXEL_UNIFORM) node.link = split(voxels, at, shift);
    ivec3 first = box.low >> shift, last = box.high >> shift, within = ivec3(1, 1, 1) * ((1 << shift) - 1);
    for (int z = first[2]; z <= last[2]; z++) {
        for (int y = first[1]; y <= last[1]; y++) {
            for (int x = first[0]; x <= last[0]; x++) {
                ivec3 corner = ivec3(x, y, z) * (1 << shift);
                uint32_t child = child_holding(corner, shift);
                CellBox instance = {max_ints(box.low - corner, (ivec3){0}), min_ints(box.high - corner, within)};
                if (shift)
                    fill_node(voxels, node.link + child, shift - 2, instance, slot);
                else
                    voxels->bricks.at[node.link].slots[child] = slot;
                mark_child(&node, child,
                           shift ? layers_of_node(&voxels->nodes.at[node.link + child]) : layers_of_slot(voxels, slot));
            }
        }
    }
    if (!shift) mark_dirty(&voxels->dirty_bricks, node.link);
    store_or_collapse(voxels, at, node, shift, slot);
}

// After a slot has moved from one layer to the other.
static void mark_anew(Voxels *voxels, VoxelNode *node, int shift) {
    if (node->link >= VOXEL_UNIFORM) *node = uniform_node(voxels, node->parent, (uint8_t)node->link);
    for (uint32_t child = 0; node->link < VOXEL_UNIFORM && child < 64; child++) {
        if (shift) mark_anew(voxels, &voxels->nodes.at[node->link + child], shift - 2);
        mark_child(node, child,
                   shift ? layers_of_node(&voxels->nodes.at[node->link + child])
                         : layers_of_slot(voxels, voxels->bricks.at[node->link].slots[child]));
    }
}

static ivec3 wrapped(ivec3 cell) { return ((cell + 0x8000) & 0xffff) - 0x8000; }

static bool visit_node(const Voxels *voxels, uint32_t link, int shift, ivec3 low, const CellBox *box,
                       bool (*visit)(void *, const VoxelBlock *), void *user) {
    bool uniform = link >= VOXEL_UNIFORM;
    if (link == VOXEL_UNIFORM) return true;
    if (shift < VOXEL_ROOT_SHIFT && !cell_boxes_meet(*box, (CellBox){low, low + (4 << shift) - 1})) return true;
    if (uniform || !shift) {
        VoxelBlock block = {shift == VOXEL_ROOT_SHIFT ? low + LX_MIN_CELL : low, 4 << shift,
                            uniform ? NULL : &voxels->bricks.at[link], (uint8_t)link};
        return visit(user, &block);
    }
    for (uint32_t child = 0; child < 64; child++)
        if (!visit_node(voxels, voxels->nodes.at[link + child].link, shift - 2,
                        wrapped(low + (child_offset(child) << shift)), box, visit, user))
            return false;
    return true;
}
// NOLINTEND(misc-no-recursion)

// ---- Edits ----

// A list of rows stops growing where sending them all would be as quick.
static bool reserve_dirty_rows(Context *cx, DirtyRows *dirty, uint64_t more, size_t rows) {
    uint64_t wanted = dirty->rows.count + more, most = rows / 2 + 1024;
    return dirty->all || wanted <= dirty->rows.capacity ||
           array_reserve(cx, &dirty->rows, wanted < most ? wanted : most);
}

static bool reserve(Context *cx, Voxels *voxels, uint64_t runs, uint64_t bricks, uint64_t touches) {
    uint64_t nodes = voxels->nodes.count + 64 * runs;
    if (nodes > MOST_NODES || voxels->bricks.count + bricks > MOST_BRICKS)
        return fail(cx, LX_ERROR_LIMIT, "the edit could take a grid of voxels past %u bricks, or %u nodes", MOST_BRICKS,
                    MOST_NODES);
    return array_reserve(cx, &voxels->nodes, nodes) &&
           array_reserve(cx, &voxels->bricks, voxels->bricks.count + bricks) &&
           reserve_dirty_rows(cx, &voxels->dirty_nodes, touches, voxels->nodes.count) &&
           reserve_dirty_rows(cx, &voxels->dirty_bricks, bricks, voxels->bricks.count);
}

// How many nodes of that shift the box's surface cuts through.
static uint64_t nodes_cut(CellBox box, int shift) {
    if (shift == VOXEL_ROOT_SHIFT) return 1;
    uint64_t met = 1, covered = 1;
    for (int axis = 0, bits = shift + 2; axis < 3; axis++) {
        int low = box.low[axis], end = box.high[axis] + 1;
        met *= (uint64_t)(((end - 1) >> bits) - (low >> bits) + 1);
        covered *= (uint64_t)maxi((end >> bits) - ((low + (1 << bits) - 1) >> bits), 0);
    }
    return met - covered;
}

static void grow_bounds(Voxels *voxels, CellBox box) {
    bool empty = voxels_are_empty(voxels);
    for (int axis = 0; axis < 3; axis++) {
        voxels->low[axis] = empty ? box.low[axis] : mini(voxels->low[axis], box.low[axis]);
        voxels->high[axis] = empty ? box.high[axis] : maxi(voxels->high[axis], box.high[axis]);
    }
}

static void mark_cells_dirty(Voxels *voxels, CellBox box) {
    CellBox before = voxels->has_dirty_cells ? voxels->dirty_cells : box;
    voxels->dirty_cells = (CellBox){min_ints(before.low, box.low), max_ints(before.high, box.high)};
    voxels->has_dirty_cells = true;
    voxels->cell_edits++;
}

bool voxels_fill(Context *cx, Voxels *voxels, CellBox box, uint8_t slot) {
    VoxelTree tree = voxels_tree(voxels);
    if (!slot) box = (CellBox){max_ints(box.low, lowest_cell(tree)), min_ints(box.high, highest_cell(tree))};
    if (any_negative(box.high - box.low)) return true;
    if (!slot && !any_negative((lowest_cell(tree) - box.low) | (box.high - highest_cell(tree)))) {
        voxels_clear(voxels);
        return true;
    }
    uint64_t runs = 0;
    for (int shift = 2; shift <= VOXEL_ROOT_SHIFT; shift += 2) runs += nodes_cut(box, shift);
    if (!reserve(cx, voxels, runs, nodes_cut(box, 0), 128 * runs)) return false;
    if (slot) grow_bounds(voxels, box);
    mark_cells_dirty(voxels, box);

    // In the root, negative coordinates come after positive ones, so each octant is filled by itself.
    for (int octant = 0; octant < 8; octant++) {
        ivec3 corner = ivec3(octant & 1, octant >> 1 & 1, octant >> 2) * LX_MIN_CELL;
        CellBox instance = {max_ints(box.low, corner), min_ints(box.high, corner + LX_MAX_CELL)};
        if (!any_negative(instance.high - instance.low))
            fill_node(voxels, 0, VOXEL_ROOT_SHIFT, (CellBox){instance.low & 0xffff, instance.high & 0xffff}, slot);
    }
    return true;
}

// Most edits leave their brick's half with cells of the slot's layer and without, so nothing can fold or change above.
// For any other it does nothing, and returns false.
static bool set_in_mixed_brick(Voxels *voxels, uint32_t at, uint32_t child, uint8_t slot) {
    VoxelNode *node = &voxels->nodes.at[at];
    uint8_t *cell = &voxels->bricks.at[node->link].slots[child];
    uint32_t bit = 1u << child % 32, layers = layers_of_slot(voxels, slot);
    uint32_t changed = layers | layers_of_slot(voxels, *cell);
    for (uint32_t layer = 0; layer < 2; layer++) {
        uint32_t rest = node->masks[mask_word(child, layer)] & ~bit;
        if (changed >> layer & 1 && (!rest || rest == ~bit)) return false;
    }
    *cell = slot;
    mark_child(node, child, layers);
    mark_dirty(&voxels->dirty_nodes, at);
    mark_dirty(&voxels->dirty_bricks, node->link);
    return true;
}

// As a fill of one cell, but it descends and climbs only as far as it must.
bool voxels_set_next(Context *cx, Voxels *voxels, VoxelCursor *cursor, ivec3 cell, uint8_t slot) {
    ivec3 crossed = (cell ^ cursor->cell) & 0xffff;
    int shift =
        cursor->is_valid ? highest_bit(to_uint(crossed[0] | crossed[1] | crossed[2] | 1)) & ~1 : VOXEL_ROOT_SHIFT;
    uint32_t *path = cursor->nodes, at = path[shift / 2];
    for (; shift && voxels->nodes.at[at].link < VOXEL_UNIFORM; shift -= 2)
        path[shift / 2 - 1] = at = voxels->nodes.at[at].link + child_holding(cell, shift);
    if (!reserve(cx, voxels, (uint64_t)shift / 2, 1, 32 * (uint64_t)shift + VOXEL_LEVELS)) return false;
    if (slot) grow_bounds(voxels, (CellBox){cell, cell});
    mark_cells_dirty(voxels, (CellBox){cell, cell});
    cursor->cell = cell;
    cursor->is_valid =
        voxels->nodes.at[at].link < VOXEL_UNIFORM && set_in_mixed_brick(voxels, at, child_holding(cell, 0), slot);
    if (cursor->is_valid) return true;

    uint32_t layers = layers_of_node(&voxels->nodes.at[at]);
    ivec3 within = cell & ((4 << shift) - 1);
    fill_node(voxels, at, shift, (CellBox){within, within}, slot);

    for (shift += 2; shift <= VOXEL_ROOT_SHIFT; shift += 2) {
        const VoxelNode *child = &voxels->nodes.at[at];
        if (layers_of_node(child) == layers && child->link < VOXEL_UNIFORM) break;
        at = path[shift / 2];
        VoxelNode node = voxels->nodes.at[at];
        layers = layers_of_node(&node);
        mark_child(&node, child_holding(cell, shift), layers_of_node(child));
        store_or_collapse(voxels, at, node, shift, slot);
    }
    return true;
}

bool voxels_set_material(Context *cx, Voxels *voxels, uint8_t slot, const lx_voxel_material *settings) {
    PaletteEntry *entry = &voxels->palette[slot], replacement = {*settings, material_from_voxel(cx, settings)};
    if (!replacement.material) return false;
    bool changes_layer = layer_of(entry) != layer_of(&replacement);
    release(entry->material);
    *entry = replacement;
    voxels->palette_edits++;
    voxels->dirty_nodes.all |= changes_layer;
    if (changes_layer) mark_anew(voxels, voxels->nodes.at, VOXEL_ROOT_SHIFT);
    return true;
}

// ---- Reading ----

VoxelTree voxels_tree(const Voxels *voxels) {
    VoxelTree tree = {voxels->nodes.at, (uint *)voxels->bricks.at, .top_shift = VOXEL_ROOT_SHIFT};
    memcpy(tree.low, voxels->low, sizeof tree.low);
    memcpy(tree.high, voxels->high, sizeof tree.high);
    for (; tree.top_shift && tree.nodes[tree.top].link < VOXEL_UNIFORM; tree.top_shift -= 2) {
        uint32_t child = child_holding(lowest_cell(tree), tree.top_shift);
        if (child != child_holding(highest_cell(tree), tree.top_shift)) break;
        tree.top = tree.nodes[tree.top].link + child;
    }
    return tree;
}

bool voxels_visit(const Voxels *voxels, bool (*visit)(void *user, const VoxelBlock *block), void *user) {
    CellBox all = {ivec3(LX_MIN_CELL, LX_MIN_CELL, LX_MIN_CELL), ivec3(LX_MAX_CELL, LX_MAX_CELL, LX_MAX_CELL)};
    return voxels_visit_within(voxels, all, visit, user);
}

bool voxels_visit_within(const Voxels *voxels, CellBox box, bool (*visit)(void *user, const VoxelBlock *block),
                         void *user) {
    return visit_node(voxels, voxels->nodes.at[0].link, VOXEL_ROOT_SHIFT, (ivec3){0}, &box, visit, user);
}

static bool count_block(void *user, const VoxelBlock *block) {
    uint64_t *counts = user, side = (uint64_t)block->side;
    if (!block->brick) counts[block->slot] += side * side * side;
    for (int i = 0; block->brick && i < 64; i++) counts[block->brick->slots[i]] += block->brick->slots[i] != 0;
    return true;
}

void voxels_count(const Voxels *voxels, uint64_t counts[VOXEL_SLOTS]) { voxels_visit(voxels, count_block, counts); }
