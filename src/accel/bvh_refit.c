#include "accel/bvh_refit.h"

#include "accel/bvh_nodes.h"

#include "shaders/update/refit_bvh.h"

enum { CELL_WORDS = sizeof(BvhCell) / sizeof(uint32_t) };

typedef struct PosedCopy {
    uint32_t root;
    uint64_t stamp; // Of the pose that it is fitted to.
} PosedCopy;

typedef struct DeformedBlas {
    BvhCells cells;     // The root first, and links from there.
    Indices nodes;      // Which of them are nodes, the lowest first.
    Indices level_ends; // Where in that list each height ends.
    uint32_t schedule;  // The word of the structure from which it has that list.
    ARRAY(PosedCopy) copies;
    size_t copies_taken;
} DeformedBlas;

typedef struct Refit {
    uint32_t shape, root;
    const AccelInstance *instance;
} Refit;

// Triangles that touch at rest may part, and one with no area may gain some; so each is a leaf of its own.
static bool list_triangles(Context *cx, const AccelInstance *instance, Leaves *leaves) {
    for (uint32_t element = 0; element < instance->triangle_count; element++) {
        BvhLeaf leaf = {.cell.leaf = {.instance = UINT32_MAX, .elements = {element}, .bits = 0xff},
                        .bounds = BOUNDS_EMPTY};
        for (size_t i = 0; i < 3; i++)
            leaf.bounds =
                bounds_add(leaf.bounds, unpack3(instance->positions[instance->indices[3 * (size_t)element + i]]));
        if (!array_push(cx, leaves, leaf)) return false;
    }
    return true;
}

// A node is one higher than its highest child, and a leaf stays at 0.
static uint8_t measure_heights(const BvhCell *cells, uint32_t node, uint8_t *heights) {
    uint32_t highest = 0;
    for (uint32_t child = cells[node].node.link; !(child & BVH_LEAF); child += BVH_CHILD_STEP)
        highest = maxu(highest, measure_heights(cells, child >> BVH_CELL_SHIFT, heights));
    return heights[node] = (uint8_t)(highest + 1);
}

static bool order_nodes(Context *cx, DeformedBlas *shape) {
    OWNED uint8_t *heights = NEW(cx, uint8_t, shape->cells.count);
    if (!heights) return false;
    uint32_t top = measure_heights(shape->cells.at, 0, heights);
    for (uint32_t height = 1; height <= top; height++) {
        for (uint32_t cell = 0; cell < shape->cells.count; cell++)
            if (heights[cell] == height && !array_push(cx, &shape->nodes, cell)) return false;
        if (!array_push(cx, &shape->level_ends, (uint32_t)shape->nodes.count)) return false;
    }
    return true;
}

static bool build_shape(Context *cx, Builder *builder, const AccelInstance *instance, uint32_t stack_limit,
                        DeformedBlas *shape, BvhCells *fresh) {
    OWNED Leaves leaves = {0};
    BvhTree tree = {.stack_limit = stack_limit, .whole_leaves = true};
    if (!list_triangles(cx, instance, &leaves) || !bvh_add_cells(cx, &shape->cells, 1) ||
        !bvh_add_tree(cx, builder, leaves.at, leaves.count, &tree, &shape->cells))
        return false;
    shape->cells.at[0] = tree.root;

    size_t place = fresh->count;
    if (!order_nodes(cx, shape) || !bvh_add_cells(cx, fresh, (uint32_t)(shape->nodes.count / CELL_WORDS + 1)))
        return false;
    memcpy(&fresh->at[place], shape->nodes.at, shape->nodes.count * sizeof *shape->nodes.at);
    shape->schedule = (fresh->first + (uint32_t)place) * CELL_WORDS;
    return true;
}

static bool add_copy(Context *cx, DeformedBlas *shape, BvhCells *fresh) {
    size_t place = fresh->count;
    uint32_t root = fresh->first + (uint32_t)place;
    if (!bvh_add_cells(cx, fresh, (uint32_t)shape->cells.count)) return false;
    memcpy(&fresh->at[place], shape->cells.at, shape->cells.count * sizeof(BvhCell));
    for (size_t i = 0; i < shape->nodes.count; i++)
        fresh->at[place + shape->nodes.at[i]].node.link += root << BVH_CELL_SHIFT;
    return array_push(cx, &shape->copies, (PosedCopy){root, 0});
}

void bvh_begin_posing(Bvh *bvh) {
    for (size_t i = 0; i < bvh->deformed_shapes.count; i++) bvh->deformed_shapes.at[i].copies_taken = 0;
    bvh->refits.count = bvh->refit_jobs.count = bvh->refit_ends.count = 0;
}

bool bvh_pose_instance(Context *cx, Builder *builder, const AccelInstance *instance, uint32_t stack_limit, Bvh *bvh,
                       Blas *tree) {
    uint32_t number;
    if (!blas_number(cx, &bvh->deformed_index, instance, &number)) return false;
    if (number == bvh->deformed_shapes.count &&
        (!array_push(cx, &bvh->deformed_shapes, (DeformedBlas){0}) ||
         !build_shape(cx, builder, instance, stack_limit, &bvh->deformed_shapes.at[number], &bvh->fresh)))
        return false;
    DeformedBlas *shape = &bvh->deformed_shapes.at[number];
    if (shape->copies_taken == shape->copies.count && !add_copy(cx, shape, &bvh->fresh)) return false;
    PosedCopy *copy = &shape->copies.at[shape->copies_taken++];
    *tree = (Blas){.root = copy->root, .bounds = instance->deformed.bounds};
    if (copy->stamp == instance->deformed.stamp) return true;
    copy->stamp = instance->deformed.stamp;
    return array_push(cx, &bvh->refits, (Refit){number, copy->root, instance});
}

bool bvh_plan_refits(Context *cx, Bvh *bvh) {
    for (uint32_t level = 0, invocations = 0;; level++) {
        uint32_t level_start = invocations;
        for (size_t i = 0; i < bvh->refits.count; i++) {
            const Refit *refit = &bvh->refits.at[i];
            const DeformedBlas *shape = &bvh->deformed_shapes.at[refit->shape];
            if (level >= shape->level_ends.count) continue;
            uint32_t start = level ? shape->level_ends.at[level - 1] : 0;
            RefitJob job = {refit->instance->deformed.positions,
                            refit->instance->deformed.indices,
                            invocations,
                            refit->root,
                            shape->schedule + start,
                            0};
            if (!array_push(cx, &bvh->refit_jobs, job)) return false;
            invocations += shape->level_ends.at[level] - start;
        }
        if (invocations == level_start) return true;
        if (!array_push(cx, &bvh->refit_ends, invocations)) return false;
    }
}

void bvh_free_deformed(Bvh *bvh) {
    for (size_t i = 0; i < bvh->deformed_shapes.count; i++) {
        DeformedBlas *shape = &bvh->deformed_shapes.at[i];
        array_free(&shape->cells);
        array_free(&shape->nodes);
        array_free(&shape->level_ends);
        array_free(&shape->copies);
    }
    array_free(&bvh->deformed_shapes);
    array_free(&bvh->refits);
    array_free(&bvh->refit_jobs);
    array_free(&bvh->refit_ends);
    blas_index_free(&bvh->deformed_index);
}
