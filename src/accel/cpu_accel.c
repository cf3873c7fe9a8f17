// A ray walks three trees in turn: one of merged triangles, one of the other built instances, and the dynamic TLAS.
#include "accel/cpu_trees.h"
#include "accel/shared_blas.h"

static const WideBvh *find_blas(Context *cx, CpuAccel *tree, const AccelInstance *instance) {
    uint32_t number;
    if (!blas_number(cx, &tree->index, instance, &number)) return NULL;
    bool ok =
        number < tree->blases.count || (array_push(cx, &tree->blases, (WideBvh){0}) &&
                                        wide_bvh_build_blas(cx, tree->builder, instance, &tree->blases.at[number]));
    return ok ? &tree->blases.at[number] : NULL;
}

static bool add_copy(Context *cx, CpuAccel *tree, const AccelInstance *instance, uint32_t copy) {
    uint32_t mesh = tree->deformed_index.copies.at[copy].mesh;
    if (!array_push(cx, &tree->deformed, (WideBvh){0})) return false;
    WideBvh *added = &tree->deformed.at[copy];
    if (mesh < tree->first_copies.count)
        return wide_bvh_copy(cx, &tree->deformed.at[tree->first_copies.at[mesh]], added);
    const SharedBlas *shared = shared_blas_of(instance);
    return array_push(cx, &tree->first_copies, copy) &&
           (shared ? wide_bvh_copy(cx, &shared->wide, added) : wide_bvh_build_blas(cx, tree->builder, instance, added));
}

static const WideBvh *fit_to_pose(Context *cx, CpuAccel *tree, const AccelInstance *instance, uint32_t number) {
    uint32_t copy;
    if (!deformed_index_take(cx, &tree->deformed_index, instance, number, &copy) ||
        (copy == tree->deformed.count && !add_copy(cx, tree, instance, copy)))
        return NULL;
    if (deformed_index_pose(&tree->deformed_index, copy, instance)) wide_bvh_refit(&tree->deformed.at[copy], instance);
    return &tree->deformed.at[copy];
}

static const WideBvh *find_dynamic_blas(Context *cx, CpuAccel *tree, const AccelInstance *instance, uint32_t number) {
    if (instance->deformed.stamp) return fit_to_pose(cx, tree, instance, number);
    return shared_blas_of(instance) ? &instance->blas->wide : find_blas(cx, tree, instance);
}

// Fails for a null `blas`. `bounds` are empty if no ray can hit the instance.
static bool place_instance(const WideBvh *blas, const AccelInstance *instance, uint32_t number, PlacedBlas *placed,
                           Bounds *bounds) {
    if (!blas) return false;
    *placed = (PlacedBlas){.blas = blas->cells, .instance = number, .bits = leaf_bits(instance)};
    bool there = blas->cells && !bounds_empty(blas->bounds) &&
                 affine_invert(&instance->world_from_local, &placed->local_from_world);
    *bounds = there ? affine_bounds(&instance->world_from_local, blas->bounds) : BOUNDS_EMPTY;
    return true;
}

static bool add_instance(Context *cx, CpuAccel *tree, const AccelInstance *instance, uint32_t number, Leaves *leaves) {
    PlacedBlas placed;
    BvhLeaf leaf = {.cell.leaf.instance = (uint32_t)tree->placed.count};
    if (!place_instance(find_blas(cx, tree, instance), instance, number, &placed, &leaf.bounds)) return false;
    return !point_in_range(leaf.bounds.min) || !point_in_range(leaf.bounds.max) ||
           (array_push(cx, &tree->placed, placed) && array_push(cx, leaves, leaf));
}

static bool fill_tree(Context *cx, const AccelInstance *instances, uint32_t instance_count, CpuAccel *tree) {
    OWNED bool *merged = choose_merged(cx, instances, instance_count);
    OWNED Leaves pairs = {0};
    OWNED Leaves others = {0};
    if (!merged || !array_reserve(cx, &tree->masks, instance_count)) return false;
    tree->common_mask = 0xff;
    for (uint32_t i = 0; i < instance_count; i++) {
        const AccelInstance *instance = &instances[i];
        tree->masks.at[tree->masks.count++] = (uint8_t)instance->mask;
        if (!can_be_hit(instance)) continue;
        tree->common_mask &= (uint8_t)instance->mask;
        if (!(merged[i] ? add_merged_leaves(cx, instance, i, &pairs) : add_instance(cx, tree, instance, i, &others)))
            return false;
    }
    return wide_bvh_build(cx, tree->builder, &pairs, WIDE_OVER_PAIRS, &tree->merged) &&
           wide_bvh_build(cx, tree->builder, &others, WIDE_OVER_INSTANCES, &tree->instances);
}

CpuAccel *cpu_accel_build(Context *cx, Builder *builder, const AccelInstance *instances, uint32_t instance_count) {
    CpuAccel *tree = NEW(cx, CpuAccel, 1);
    if (!tree) return NULL;
    tree->builder = builder;
    if (fill_tree(cx, instances, instance_count, tree)) return tree;
    cpu_accel_free(tree);
    return NULL;
}

bool cpu_accel_update(Context *cx, CpuAccel *tree, const InstanceChanges *changes) {
    for (uint32_t i = 0; i < changes->masked_count; i++) {
        uint32_t number = changes->masked[i];
        tree->masks.at[number] = changes->masks[number];
        tree->common_mask &= changes->masks[number];
    }
    deformed_index_begin(&tree->deformed_index, changes);
    if (!dynamic_tlas_begin(cx, &tree->dynamic, changes) ||
        !array_reserve(cx, &tree->dynamic_placed, tree->dynamic.leaves.capacity))
        return false;
    for (uint32_t i = 0; i < changes->dynamic_count; i++) {
        uint32_t number = changes->dynamic[i];
        PlacedBlas placed;
        Bounds bounds;
        const AccelInstance *instance = &changes->instances[number];
        if (!place_instance(find_dynamic_blas(cx, tree, instance, number), instance, number, &placed, &bounds))
            return false;
        uint32_t leaf = dynamic_tlas_set(&tree->dynamic, number, bounds);
        if (leaf != NONE) tree->dynamic_placed.at[leaf] = placed;
    }
    dynamic_tlas_end(&tree->dynamic);
    return true;
}

void cpu_accel_free(CpuAccel *tree) {
    if (!tree) return;
    wide_bvh_free(&tree->merged);
    wide_bvh_free(&tree->instances);
    array_free(&tree->placed);
    array_free(&tree->masks);
    dynamic_tlas_free(&tree->dynamic);
    array_free(&tree->dynamic_placed);
    for (size_t i = 0; i < tree->blases.count; i++) wide_bvh_free(&tree->blases.at[i]);
    array_free(&tree->blases);
    blas_index_free(&tree->index);
    for (size_t i = 0; i < tree->deformed.count; i++) wide_bvh_free(&tree->deformed.at[i]);
    array_free(&tree->deformed);
    array_free(&tree->first_copies);
    deformed_index_free(&tree->deformed_index);
    mem_free(tree);
}

Hit trace_on_host(const void *accel, vec3 origin, vec3 direction, float near, float far, uint mask, uint flags) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi"))
        return cpu_traverse_avx2(accel, origin, direction, near, far, mask, flags);
#endif
    return cpu_traverse(accel, origin, direction, near, far, mask, flags);
}
