#include "accel/wide_bvh.h"

#include "accel/blas_index.h"
#include "accel/hierarchy.h"

enum { CELL_UNITS = sizeof(WideCell) / WIDE_UNIT, MOST_CELLS = UINT32_MAX / CELL_UNITS };
_Static_assert((int)WIDE_PAIRS <= (int)MOST_LEAVES_IN_GROUP, "a group fits");

static bool make_room(Context *cx, size_t cell_count, WideBvh *tree) {
    if (cell_count > MOST_CELLS) return fail(cx, LX_ERROR_LIMIT, "the scene has too many triangles");
    char *block = tree->block = mem_alloc_raw(cx, cell_count * sizeof(WideCell) + _Alignof(WideCell), 1);
    if (block) tree->cells = (WideCell *)(block + -(uintptr_t)block % _Alignof(WideCell));
    return block != NULL;
}

// A slab test multiplies a plane and the ray's origin apart, and so rounds by their size and not by their difference.
static void set_box(WideNode *node, uint32_t slot, Bounds box) {
    vec3 margin = bounds_empty(box) ? vec3(0, 0, 0) : max3(abs3(box.min), abs3(box.max)) * 0x1p-22f;
    for (int axis = 0; axis < 3; axis++) {
        node->planes[axis][0][slot] = box.min[axis] - margin[axis];
        node->planes[axis][1][slot] = box.max[axis] + margin[axis];
    }
}

static void set_corner(WideGroup *group, uint32_t slot, uint32_t corner, vec3 point) {
    for (int axis = 0; axis < 3; axis++) group->rows[axis][corner * WIDE_PAIRS + slot] = point[axis];
}

static uint32_t write_group(const BuildNode *built, const BvhLeaf *leaves, WideBvh *tree) {
    WideGroup *group = &tree->cells[tree->cell_count].group;
    memset(group, 0xff, sizeof *group); // NaN, and NONE.
    for (uint32_t slot = 0; slot < built->leaf_count; slot++) {
        const BvhCell *pair = &leaves[built->leaves[slot]].cell;
        for (uint32_t corner = 0; corner < 4; corner++) set_corner(group, slot, corner, bvh_corner(pair, (int)corner));
        group->elements[slot] = pair->leaf.elements[0];
        group->elements[WIDE_PAIRS + slot] = pair->leaf.elements[1];
        group->instances[slot] = pair->leaf.instance;
        group->bits[slot] = pair->leaf.bits;
    }
    return tree->cell_count++ * CELL_UNITS | WIDE_LEAF;
}

static uint32_t write_node(const struct BuildChild *children, uint32_t count, const BvhLeaf *leaves, WideKind kind,
                           WideBvh *tree) {
    uint32_t number = tree->cell_count++;
    WideNode *node = &tree->cells[number].node;
    for (uint32_t slot = 0; slot < WIDE; slot++) {
        set_box(node, slot, slot < count ? children[slot].box : BOUNDS_EMPTY);
        const BuildNode *child = slot < count ? children[slot].node : NULL;
        node->children[slot] =
            !child                        ? 0
            : child->child_count          ? write_node(child->children, child->child_count, leaves, kind, tree)
            : kind == WIDE_OVER_INSTANCES ? leaves[child->leaves[0]].cell.leaf.instance << 1 | WIDE_LEAF
                                          : write_group(child, leaves, tree);
    }
    return number * CELL_UNITS;
}

static size_t count_cells(const BuildNode *built, WideKind kind) {
    size_t count = built->child_count || kind != WIDE_OVER_INSTANCES;
    for (uint32_t i = 0; i < built->child_count; i++) count += count_cells(built->children[i].node, kind);
    return count;
}

bool wide_bvh_build(Context *cx, Builder *builder, const Leaves *leaves, WideKind kind, WideBvh *tree) {
    if (!leaves->count) return true;
    SCOPED(hierarchy_free) Hierarchy built = {0};
    HierarchyRules rules = {WIDE, WIDE_DEEPEST, kind == WIDE_OVER_INSTANCES ? 1 : WIDE_PAIRS, kind != WIDE_OVER_PAIRS};
    if (!hierarchy_build(cx, builder, leaves->at, leaves->count, rules, &built) ||
        !make_room(cx, count_cells(built.root, kind) + !built.root->child_count, tree))
        return false;
    tree->bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < leaves->count; i++) tree->bounds = bounds_join(tree->bounds, leaf_box(&leaves->at[i]));
    if (built.root->child_count)
        write_node(built.root->children, built.root->child_count, leaves->at, kind, tree);
    else
        write_node(&(struct BuildChild){tree->bounds, built.root}, 1, leaves->at, kind, tree);
    return true;
}

bool wide_bvh_build_blas(Context *cx, Builder *builder, const AccelInstance *instance, WideBvh *tree) {
    OWNED Leaves leaves = {0};
    if (instance->deformed.stamp)
        return add_deformable_leaves(cx, instance, &leaves) &&
               wide_bvh_build(cx, builder, &leaves, WIDE_TO_REFIT, tree);
    return add_mesh_leaves(cx, instance, &leaves) &&
           wide_bvh_build(cx, builder, &leaves, instance->in_haste ? WIDE_OVER_WHOLE_PAIRS : WIDE_OVER_PAIRS, tree);
}

bool wide_bvh_copy(Context *cx, const WideBvh *source, WideBvh *tree) {
    if (!source->cells) return true;
    if (!make_room(cx, source->cell_count, tree)) return false;
    memcpy(tree->cells, source->cells, source->cell_count * sizeof(WideCell));
    tree->cell_count = source->cell_count;
    tree->bounds = source->bounds;
    return true;
}

static Bounds refit_group(WideGroup *group, const AccelInstance *instance) {
    Bounds whole = BOUNDS_EMPTY;
    for (uint32_t slot = 0; slot < WIDE_PAIRS && group->elements[slot] != UINT32_MAX; slot++) {
        const uint32_t *indices = &instance->indices[3 * (size_t)group->elements[slot]];
        vec3 corners[3];
        for (int i = 0; i < 3; i++) corners[i] = unpack3(instance->deformed.positions[indices[i]]);
        bool present = triangle_can_be_hit(corners);
        for (uint32_t i = 0; i < 4; i++)
            set_corner(group, slot, i, present ? corners[i < 3 ? i : 1] : corners[0] * NAN);
        for (int i = 0; present && i < 3; i++) whole = bounds_add(whole, corners[i]);
    }
    return bounds_empty(whole) ? whole : bounds_with_margin(whole, whole);
}

static Bounds refit(WideBvh *tree, uint32_t reference, const AccelInstance *instance) {
    WideCell *cell = wide_cell(tree->cells, reference);
    if (reference & WIDE_LEAF) return refit_group(&cell->group, instance);
    Bounds whole = BOUNDS_EMPTY;
    for (uint32_t slot = 0; slot < WIDE && cell->node.children[slot]; slot++) {
        Bounds box = refit(tree, cell->node.children[slot], instance);
        set_box(&cell->node, slot, box);
        whole = bounds_join(whole, box);
    }
    return whole;
}

void wide_bvh_refit(WideBvh *tree, const AccelInstance *instance) {
    if (tree->cells) tree->bounds = refit(tree, 0, instance);
}

void wide_bvh_free(WideBvh *tree) { mem_free(tree->block); }
