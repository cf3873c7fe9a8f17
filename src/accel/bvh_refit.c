#include "accel/bvh_refit.h"

#include "accel/bvh_nodes.h"
#include "accel/shared_blas.h"

#include "shaders/update/refit_bvh.h"

enum { CELL_WORDS = sizeof(BvhCell) / sizeof(uint32_t) };

typedef struct DeformedCopy {
    uint32_t root;
    uint64_t stamp; // Of the pose that it is fitted to.
} DeformedCopy;

typedef struct DeformedBlas {
    BvhCells cells;     // The root first, and links from there.
    Indices nodes;      // Which of them are nodes, the lowest first.
    Indices level_ends; // Where in that list each height ends.
    uint32_t schedule;  // The word of the structure from which it has that list.
    ARRAY(DeformedCopy) copies;
    size_t copies_taken;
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

static bool add_copy(Context *cx, DeformedBlas *blas, BvhCells *fresh) {
    size_t place = fresh->count;
    uint32_t root = fresh->first + (uint32_t)place;
    if (!bvh_add_cells(cx, fresh, (uint32_t)blas->cells.count)) return false;
    memcpy(&fresh->at[place], blas->cells.at, blas->cells.count * sizeof(BvhCell));
    for (size_t i = 0; i < blas->nodes.count; i++)
        fresh->at[place + blas->nodes.at[i]].node.link += root << BVH_CELL_SHIFT;
    return array_push(cx, &blas->copies, (DeformedCopy){root, 0});
}

void bvh_begin_posing(Bvh *bvh) {
    for (size_t i = 0; i < bvh->deformed_blases.count; i++) bvh->deformed_blases.at[i].copies_taken = 0;
    bvh->refits.count = bvh->refit_jobs.count = bvh->refit_ends.count = 0;
}

bool bvh_pose_instance(Context *cx, Builder *builder, const AccelInstance *instance, Bvh *bvh, Blas *tree) {
    uint32_t number;
    if (!blas_number(cx, &bvh->deformed_index, instance, &number)) return false;
    if (number == bvh->deformed_blases.count &&
        (!array_push(cx, &bvh->deformed_blases, (DeformedBlas){0}) ||
         !build_blas(cx, builder, instance, &bvh->deformed_blases.at[number], &bvh->fresh)))
        return false;
    DeformedBlas *blas = &bvh->deformed_blases.at[number];
    if (blas->copies_taken == blas->copies.count && !add_copy(cx, blas, &bvh->fresh)) return false;
    DeformedCopy *copy = &blas->copies.at[blas->copies_taken++];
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
        array_free(&blas->copies);
    }
    array_free(&bvh->deformed_blases);
    array_free(&bvh->refits);
    array_free(&bvh->refit_jobs);
    array_free(&bvh->refit_ends);
    blas_index_free(&bvh->deformed_index);
}
