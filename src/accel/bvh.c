// Turns instances into leaves: a tree for each mesh, one for the world, and one for the dynamic ones.
#include "accel/bvh_nodes.h"
#include "accel/bvh_refit.h"
#include "accel/shared_blas.h"

#include "shaders/update/copy_blas.h"

// The traversal keeps a place on its stack for the end, one for the way out of an instance, and one for the dynamic
// TLAS.
enum { STACK_FOR_TREES = BVH_STACK_SIZE - 3, STACK_FOR_BLAS = STACK_FOR_TREES / 2 };
_Static_assert(STACK_FOR_BLAS + TLAS_STACK <= STACK_FOR_TREES, "any BLAS can go in the dynamic TLAS");

bool bvh_build_blas(Context *cx, Builder *builder, const AccelInstance *instance, BvhCells *cells, Blas *blas) {
    OWNED Leaves leaves = {0};
    bool is_deformed = instance->deformed.stamp != 0;
    BvhTree tree = {.stack_limit = STACK_FOR_BLAS, .whole_leaves = instance->in_haste || is_deformed};
    uint32_t place = (uint32_t)cells->count;
    if (!(is_deformed ? add_deformable_leaves : add_mesh_leaves)(cx, instance, &leaves) ||
        !bvh_add_cells(cx, cells, 1) || !bvh_add_tree(cx, builder, leaves.at, leaves.count, &tree, cells))
        return false;
    cells->at[place] = tree.root;
    *blas = (Blas){cells->first + place, tree.stack_needed, tree.bounds};
    return true;
}

static const Blas *find_blas(Context *cx, Builder *builder, const AccelInstance *instance, Bvh *bvh) {
    uint32_t number;
    if (!blas_number(cx, &bvh->index, instance, &number)) return NULL;
    bool ok =
        number < bvh->blases.count || (array_push(cx, &bvh->blases, (Blas){0}) &&
                                       bvh_build_blas(cx, builder, instance, &bvh->fresh, &bvh->blases.at[number]));
    return ok ? &bvh->blases.at[number] : NULL;
}

// Before there is any fresh cell: makes room for the tree that an instance brings, unless its mesh has one here.
static bool take_shared_blas(Context *cx, const AccelInstance *instance, Bvh *bvh) {
    uint32_t number;
    if (!shared_blas_of(instance) || instance->deformed.stamp) return true;
    if (!blas_number(cx, &bvh->index, instance, &number)) return false;
    if (number < bvh->blases.count) return true;
    Blas blas = instance->blas->tree;
    blas.root = bvh->fresh.first;
    BlasCopy copy = {instance->blas->on_device, bvh->copied_cells, blas.root};
    bvh->copied_cells += instance->blas->cell_count;
    bvh->fresh.first += instance->blas->cell_count;
    return bvh_add_cells(cx, &bvh->fresh, 0) && array_push(cx, &bvh->blases, blas) &&
           array_push(cx, &bvh->copies, copy);
}

// The leaf's bounds are empty if no ray can hit the instance.
static bool make_instance(Context *cx, Builder *builder, const AccelInstance *instance, uint32_t number, Bvh *bvh,
                          BvhLeaf *leaf) {
    Blas own;
    if (instance->deformed.stamp && !bvh_pose_instance(cx, builder, instance, number, bvh, &own)) return false;
    const Blas *blas = instance->deformed.stamp ? &own : find_blas(cx, builder, instance, bvh);
    if (!blas) return false;
    *leaf = (BvhLeaf){
        .cell.leaf = {.instance = number,
                      .elements = {blas->root << BVH_CELL_SHIFT},
                      .bits = leaf_bits(instance) | BVH_INSTANCE},
        .bounds = BOUNDS_EMPTY,
    };
    Affine local_from_world;
    if (bounds_empty(blas->bounds) || !affine_invert(&instance->world_from_local, &local_from_world)) return true;
    leaf->bounds = affine_bounds(&instance->world_from_local, blas->bounds);
    for (int i = 0; i < 12; i++) leaf->cell.leaf.rows[i / 4][i % 4] = (float)local_from_world.m[i / 4][i % 4];
    return true;
}

static bool add_instance(Context *cx, Builder *builder, const AccelInstance *instance, uint32_t number, Bvh *bvh,
                         Leaves *leaves) {
    BvhLeaf leaf;
    return make_instance(cx, builder, instance, number, bvh, &leaf) &&
           (!point_in_range(leaf.bounds.min) || !point_in_range(leaf.bounds.max) || array_push(cx, leaves, leaf));
}

bool bvh_build(Context *cx, Builder *builder, const AccelInstance *instances, uint32_t instance_count, Bvh *bvh) {
    OWNED bool *merged = choose_merged(cx, instances, instance_count);
    OWNED Leaves leaves = {0};
    if (!merged) return false;
    bvh->fresh.first = BVH_HEAD_CELLS;
    for (uint32_t i = 0; i < instance_count; i++) {
        const AccelInstance *instance = &instances[i];
        if (!can_be_hit(instance)) continue;
        if (!(merged[i] ? add_merged_leaves(cx, instance, i, &leaves)
                        : add_instance(cx, builder, instance, i, bvh, &leaves)))
            return false;
    }
    uint32_t stack_for_blas = 0;
    for (size_t i = 0; i < bvh->blases.count; i++)
        stack_for_blas = maxu(stack_for_blas, bvh->blases.at[i].stack_needed);
    BvhTree world = {.stack_limit = STACK_FOR_TREES - stack_for_blas, .leaf_cells = &bvh->built_leaves};
    if (!bvh_add_tree(cx, builder, leaves.at, leaves.count, &world, &bvh->fresh)) return false;
    bvh->head[BVH_ROOT] = bvh->head[BVH_BUILT_ROOT] = world.root;
    bvh->built_bounds = world.bounds;
    bvh->cell_count = bvh->fresh.first + (uint32_t)bvh->fresh.count;
    return true;
}

static BvhCell encode_dynamic_node(const Bvh *bvh, uint32_t number) {
    const TlasNode *node = &bvh->dynamic.nodes.at[number];
    return bvh_quick_node(node->boxes, node->count, node->height ? node->count : 0, bvh->dynamic_children.at[number]);
}

static bool list_edits(Context *cx, Bvh *bvh) {
    const DynamicTlas *tree = &bvh->dynamic;
    while (bvh->dynamic_children.count < tree->nodes.count)
        if (!array_push(cx, &bvh->dynamic_children, bvh->fresh.first + (uint32_t)bvh->fresh.count) ||
            !bvh_add_cells(cx, &bvh->fresh, TLAS_WIDTH))
            return false;
    if (!array_reserve(cx, &bvh->edits, TLAS_WIDTH * tree->edited_nodes.count)) return false;
    for (size_t i = 0; i < tree->edited_nodes.count; i++) {
        const TlasNode *node = &tree->nodes.at[tree->edited_nodes.at[i]];
        for (uint32_t slots = node->edited_slots & ((1u << node->count) - 1); slots; slots &= slots - 1) {
            uint32_t slot = (uint32_t)lowest_bit(slots), child = node->children[slot];
            bvh->edits.at[bvh->edits.count++] =
                (BvhEdit){bvh->dynamic_children.at[tree->edited_nodes.at[i]] + slot,
                          node->height ? encode_dynamic_node(bvh, child) : bvh->dynamic_leaves.at[child]};
        }
    }
    return true;
}

static void join_roots(Bvh *bvh) {
    Bounds boxes[] = {bvh->built_bounds, tlas_node_bounds(&bvh->dynamic.nodes.at[bvh->dynamic.root])};
    bvh->head[BVH_DYNAMIC_ROOT] = encode_dynamic_node(bvh, bvh->dynamic.root);
    bvh->head[BVH_ROOT] = bounds_empty(boxes[1])   ? bvh->head[BVH_BUILT_ROOT]
                          : bounds_empty(boxes[0]) ? bvh->head[BVH_DYNAMIC_ROOT]
                                                   : bvh_quick_node(boxes, 2, 2, BVH_BUILT_ROOT);
}

bool bvh_update(Context *cx, Builder *builder, const InstanceChanges *changes, Bvh *bvh) {
    bvh->fresh.first = bvh->cell_count;
    bvh->fresh.count = bvh->edits.count = bvh->copies.count = bvh->copied_cells = 0;
    for (uint32_t i = 0; i < changes->dynamic_count; i++)
        if (!take_shared_blas(cx, &changes->instances[changes->dynamic[i]], bvh)) return false;
    bvh_begin_posing(bvh, changes);
    if (!dynamic_tlas_begin(cx, &bvh->dynamic, changes) ||
        !array_reserve(cx, &bvh->dynamic_leaves, bvh->dynamic.leaves.capacity))
        return false;
    for (uint32_t i = 0; i < changes->dynamic_count; i++) {
        BvhLeaf made;
        if (!make_instance(cx, builder, &changes->instances[changes->dynamic[i]], changes->dynamic[i], bvh, &made))
            return false;
        uint32_t leaf = dynamic_tlas_set(&bvh->dynamic, changes->dynamic[i], made.bounds);
        if (leaf != NONE) bvh->dynamic_leaves.at[leaf] = made.cell;
    }
    dynamic_tlas_end(&bvh->dynamic);
    if (!list_edits(cx, bvh)) return false;
    join_roots(bvh);
    bvh->cell_count = bvh->fresh.first + (uint32_t)bvh->fresh.count;
    return bvh_plan_refits(cx, bvh);
}

void bvh_free(Bvh *bvh) {
    array_free(&bvh->fresh);
    array_free(&bvh->built_leaves);
    array_free(&bvh->blases);
    array_free(&bvh->edits);
    array_free(&bvh->copies);
    array_free(&bvh->dynamic_leaves);
    array_free(&bvh->dynamic_children);
    dynamic_tlas_free(&bvh->dynamic);
    bvh_free_deformed(bvh);
    blas_index_free(&bvh->index);
}
