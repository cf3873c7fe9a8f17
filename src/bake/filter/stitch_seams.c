// Finds the seams between charts and between objects, and makes the two sides of each read alike.
#include "bake/filter/seam_system.h"
#include "bake/raster/chart_edges.h"
#include "base/pool.h"

#define SIDES_AT_ONCE 256
#define POINTS_A_RUN (1u << 16) // Each run is solved by itself, which bounds the memory.
#define BYTES_A_RUN (20u << 20)
#define MOST_RUNS 16

// Points on the edges of charts. Its runs are built at once and solved in turn, so their number changes no result.
typedef struct Batch {
    Bake *bake;
    ARRAY(EdgePoint) points;
    size_t most_points;
    Seam *seams; // One for each point.
    SeamSystem runs[MOST_RUNS];
} Batch;

static void forget_seams(Batch *batch) {
    mem_free(TAKE(batch->seams));
    for (int i = 0; i < MOST_RUNS; i++) seam_system_free(&batch->runs[i]);
    batch->points.count = 0;
}

static void batch_free(Batch *batch) {
    forget_seams(batch);
    array_free(&batch->points);
}

static bool find_batch_seams(Context *cx, Batch *batch) {
    Bake *bake = batch->bake;
    uint32_t count = (uint32_t)batch->points.count;
    SCOPED(buffer_free) Buffer edges = {0};
    SCOPED(buffer_free) Buffer found = {0};
    batch->seams = NEW(cx, Seam, count);
    if (!batch->seams || !buffer_borrow(cx, bake->device, batch->points.at, count * sizeof(EdgePoint), &edges) ||
        !buffer_create(cx, bake->device, count * sizeof(Seam), &found))
        return false;
    FindSeamsArgs args = {bake->scene.address, edges.address, found.address};
    return schedule(cx, &bake->scheduler, WORK(bake->device, find_seams, &args, count, SEAM_RAYS)) &&
           buffer_read(cx, &found, 0, batch->seams, found.size);
}

static bool build_run(Context *cx, void *user, size_t index) {
    Batch *batch = user;
    size_t first = index * POINTS_A_RUN, count = smaller_size(batch->points.count - first, POINTS_A_RUN);
    return seam_system_build(cx, batch->bake, &batch->seams[first], (uint32_t)count, &batch->runs[index]);
}

static bool stitch_batch(Context *cx, Batch *batch) {
    size_t run_count = (batch->points.count + POINTS_A_RUN - 1) / POINTS_A_RUN;
    if (!run_count) return true;
    if (!find_batch_seams(cx, batch) || !parallel_for(cx, run_count, build_run, batch)) return false;
    uint64_t bytes = 2 * batch->points.count * (sizeof(EdgePoint) + sizeof(Seam));
    for (size_t i = 0; i < run_count; i++) {
        bytes += batch->runs[i].peak_bytes;
        if (!seam_system_solve(cx, batch->bake, &batch->runs[i])) return false;
    }
    spill_count(&batch->bake->spill, bytes);
    forget_seams(batch);
    return true;
}

typedef struct Edges {
    const Bake *bake;
    const PrimitiveSide *primitive_sides;
    Indices of_side[SIDES_AT_ONCE];
} Edges;

static void edges_free(Edges *edges) {
    for (int i = 0; i < SIDES_AT_ONCE; i++) array_free(&edges->of_side[i]);
}

static bool list_edges(Context *cx, void *user, size_t index) {
    Edges *edges = user;
    edges->of_side[index].count = 0;
    const PrimitiveSide *side = &edges->primitive_sides[index];
    return swap_of(edges->bake, side) != edges->bake->swaps.current ||
           list_chart_edges(cx, side, &edges->of_side[index]);
}

static bool stitch_current_swap(Context *cx, Bake *bake) {
    const Atlas *atlas = &bake->atlas;
    size_t runs = smaller_size(bake->spill.reserve / BYTES_A_RUN, minu(pool_threads(cx->pool), MOST_RUNS));
    SCOPED(batch_free) Batch batch = {.bake = bake, .most_points = (bake->spill.spilled ? 1 : runs) * POINTS_A_RUN};
    SCOPED(edges_free) Edges edges = {.bake = bake};
    for (size_t i = 0; i < atlas->primitive_sides.count; i++) {
        if (i % SIDES_AT_ONCE == 0) {
            edges.primitive_sides = &atlas->primitive_sides.at[i];
            if (!parallel_for(cx, smaller_size(atlas->primitive_sides.count - i, SIDES_AT_ONCE), list_edges, &edges))
                return false;
        }
        EdgeWalk walk = {.side = &atlas->primitive_sides.at[i], .edges = &edges.of_side[i % SIDES_AT_ONCE]};
        for (EdgePoint point; next_edge_point(&walk, &point);)
            if (!array_push(cx, &batch.points, point) ||
                (batch.points.count == batch.most_points && !stitch_batch(cx, &batch)))
                return false;
    }
    return stitch_batch(cx, &batch);
}

bool stitch_seams(Context *cx, Bake *bake) {
    for (uint32_t swap = 0; swap < bake->swaps.count; swap++)
        if (!show_swap(cx, bake, swap) || !stitch_current_swap(cx, bake)) return false;
    return show_swap(cx, bake, 0);
}
