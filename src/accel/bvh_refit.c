#include "accel/bvh_refit.h"

#include "accel/bvh_nodes.h"
#include "accel/shared_blas.h"

#include "shaders/update/refit_bvh.h"

enum { CELL_WORDS = sizeof(BvhCell) / sizeof(uint32_t) };

typedef struct DeformedBlas {
    BvhCells cells;     // The root first, and links from there.
    Indices nodes;      // Which of them are nodes, the lowest first.
    Indices level_ends; // Where in that list each height ends.
    uint32_t schedule;  // The word of the structure from which it has that list.
} DeformedBlas;

typedef struct Refit {
    uint32_t blas, root;
    const AccelInstance *instance;
} Refit;

// A node is one higher than its highest child, and a leaf stays at 0.
static uint8_t measure_heights(const BvhCell *cells, uint32_t node, uint8_t *heights) {
    uint32_t highest = 0;
    for (uint32_t child = cells[node].node.link; !(child & BVH_LEAF); child += BVH_CHILD_STEP)
        highest = maxu(highest, measure_heights(cells, child >> BVH_CELL_SHIFT, heights));
    return heights[node] = (uint8_t)(highest + 1);
}

static bool order_nodes(Context *cx, DeformedBlas *blas) {
    OWNED uint8_t *heights = NEW(cx, uint8_t, blas->cells.count);
    if (!heights) return false;
    uint32_t top = measure_heights(blas->cells.at, 0, heights);
    for (uint32_t height = 1; height <= top; height++) {
        for (uint32_t cell = 0; cell < blas->cells.count; cell++)
            if (heights[cell] == height && !array_push(cx, &blas->nodes, cell)) return false;
        if (!array_push(cx, &blas->level_ends, (uint32_t)blas->nodes.count)) return false;
    }
    return true;
}

static bool copy_cells(Context *cx, const BvhCells *from, BvhCells *to) {
    to->at = COPY(cx, from->at, from->count);
    if (to->at) to->count = to->capacity = from->count;
    return to->at != NULL;
}

static bool build_blas(Context *cx, Builder *builder, const AccelInstance *instance, DeformedBlas *blas,
                       BvhCells *fresh) {
    const SharedBlas *shared = shared_blas_of(instance);
    if (!(shared ? copy_cells(cx, &shared->cells, &blas->cells)
                 : bvh_build_blas(cx, builder, instance, &blas->cells, &(Blas){0})))
        return false;

    size_t place = fresh->count;
    if (!order_nodes(cx, blas) || !bvh_add_cells(cx, fresh, (uint32_t)(blas->nodes.count / CELL_WORDS + 1)))
        return false;
    memcpy(&fresh->at[place], blas->nodes.at, blas->nodes.count * sizeof *blas->nodes.at);
    blas->schedule = (fresh->first + (uint32_t)place) * CELL_WORDS;
    return true;
}

static bool add_copy(Context *cx, const DeformedBlas *blas, BvhCells *fresh, Indices *roots) {
    size_t place = fresh->count;
    uint32_t root = fresh->first + (uint32_t)place;
    if (!bvh_add_cells(cx, fresh, (uint32_t)blas->cells.count)) return false;
    memcpy(&fresh->at[place], blas->cells.at, blas->cells.count * sizeof(BvhCell));
    for (size_t i = 0; i < blas->nodes.count; i++)
        fresh->at[place + blas->nodes.at[i]].node.link += root << BVH_CELL_SHIFT;
    return array_push(cx, roots, root);
}

void bvh_begin_posing(Bvh *bvh, const InstanceChanges *changes) {
    deformed_index_begin(&bvh->deformed_index, changes);
    bvh->refits.count = bvh->refit_jobs.count = bvh->refit_ends.count = 0;
}

bool bvh_pose_instance(Context *cx, Builder *builder, const AccelInstance *instance, uint32_t number, Bvh *bvh,
                       Blas *tree) {
    uint32_t copy;
    if (!deformed_index_take(cx, &bvh->deformed_index, instance, number, &copy)) return false;
    uint32_t mesh = bvh->deformed_index.copies.at[copy].mesh;
    if (mesh == bvh->deformed_blases.count &&
        (!array_push(cx, &bvh->deformed_blases, (DeformedBlas){0}) ||
         !build_blas(cx, builder, instance, &bvh->deformed_blases.at[mesh], &bvh->fresh)))
        return false;
    if (copy == bvh->deformed_roots.count &&
        !add_copy(cx, &bvh->deformed_blases.at[mesh], &bvh->fresh, &bvh->deformed_roots))
        return false;
    *tree = (Blas){.root = bvh->deformed_roots.at[copy], .bounds = instance->deformed.bounds};
    return !deformed_index_pose(&bvh->deformed_index, copy, instance) ||
           array_push(cx, &bvh->refits, (Refit){mesh, tree->root, instance});
}

bool bvh_plan_refits(Context *cx, Bvh *bvh) {
    for (uint32_t level = 0, invocations = 0;; level++) {
        uint32_t level_start = invocations;
        for (size_t i = 0; i < bvh->refits.count; i++) {
            const Refit *refit = &bvh->refits.at[i];
            const DeformedBlas *blas = &bvh->deformed_blases.at[refit->blas];
            if (level >= blas->level_ends.count) continue;
            uint32_t start = level ? blas->level_ends.at[level - 1] : 0;
            RefitJob job = {refit->instance->deformed.positions,
                            refit->instance->deformed.indices,
                            invocations,
                            refit->root,
                            blas->schedule + start,
                            0};
            if (!array_push(cx, &bvh->refit_jobs, job)) return false;
            invocations += blas->level_ends.at[level] - start;
        }
        if (invocations == level_start) return true;
        if (!array_push(cx, &bvh->refit_ends, invocations)) return false;
    }
}

void bvh_free_deformed(Bvh *bvh) {
    for (size_t i = 0; i < bvh->deformed_blases.count; i++) {
        DeformedBlas *blas = &bvh->deformed_blases.at[i];
        array_free(&blas->cells);
        array_free(&blas->nodes);
        array_free(&blas->level_ends);
    }
    array_free(&bvh->deformed_blases);
    array_free(&bvh->refits);
    array_free(&bvh->refit_jobs);
    array_free(&bvh->refit_ends);
    array_free(&bvh->deformed_roots);
    deformed_index_free(&bvh->deformed_index);
}
