// Traces the irradiance cache, and then a batch of tiles at a time, from their samples to each texel's mean light.
#include "bake/raster/texel_samples.h"
#include "bake/trace/adaptive.h"
#include "bake/trace/fill_cache.h"
#include "base/side_job.h"
#include "os/clock.h"
#include "shaders/bake/place_texel_samples.h"
#include "shaders/bake/validate_texels.h"

#define LEAST_OCCLUSION_SAMPLES 64
#define CAUSTIC_RAYS 32 // Its shadow rays, and what the search for beams costs.
#define MOST_VARIANCE 1e34f
#define TILES_A_RUN 4
#define ATLAS_STRIPES 16
#define QUICK_BATCH_SECONDS 0.5

// Whether the current swap may have texels in the tile, and whether a later one may. The first takes empty tiles too.
static bool is_in_swap(const Bake *bake, const Tile *tile, bool *later) {
    bool now = !tile->triangle_count && !bake->swaps.current;
    *later = false;
    if (bake->swaps.count == 1) return true;
    for (size_t i = tile->first_triangle; i < tile->first_triangle + tile->triangle_count; i++) {
        uint32_t swap = swap_of(bake, &bake->atlas.primitive_sides.at[bake->atlas.triangles[i].side]);
        now |= swap == bake->swaps.current;
        *later |= swap > bake->swaps.current;
    }
    return now;
}

// Tiles take their turns in runs from all over the atlas, so that the time of the first foretells that of the rest. A
// run's tiles share pages of memory.
static uint32_t turn_count(const Atlas *atlas) {
    uint32_t round = ATLAS_STRIPES * TILES_A_RUN;
    return ((uint32_t)atlas->tiles.count + round - 1) / round * round;
}

static uint32_t tile_in_turn(const Atlas *atlas, uint32_t turn) {
    uint32_t run = turn / TILES_A_RUN, stripe = reverse_bits(run) >> (32 - bits_for(ATLAS_STRIPES));
    return stripe * (turn_count(atlas) / ATLAS_STRIPES) + run / ATLAS_STRIPES * TILES_A_RUN + turn % TILES_A_RUN;
}

// Takes as many of the wanted tiles as fit, from `*turn` on.
static bool batch_fill(Context *cx, TileBatch *batch, uint32_t *turn) {
    const Bake *bake = batch->bake;
    batch->tiles.count = batch->texel_count = 0;
    for (; *turn < turn_count(&bake->atlas); ++*turn) {
        uint32_t block = tile_in_turn(&bake->atlas, *turn);
        if (block >= bake->atlas.tiles.count) continue;
        const Tile *tile = &bake->atlas.tiles.at[block];
        bool later;
        if (bake->block_states[block] != BLOCK_WANTED || !is_in_swap(bake, tile, &later)) continue;
        if (batch->texel_count + tile->touched_count > batch->capacity) break;
        if (!array_push(cx, &batch->tiles, (BatchedTile){block, batch->texel_count, tile->touched_count, !later}))
            return false;
        batch->texel_count += tile->touched_count;
    }
    return true;
}

static bool is_wanted_now(const Bake *bake, uint32_t texel) {
    return swap_of(bake, atlas_side_of(&bake->atlas, bake->atlas.owners[texel])) == bake->swaps.current &&
           (!bake->subset || bake->subset[texel]);
}

static void drop_unwanted_texels(TileBatch *batch) {
    const Bake *bake = batch->bake;
    if (bake->swaps.count == 1 && !bake->subset) return;
    batch->texel_count = 0;
    for (BatchedTile *tile = batch->tiles.at; tile < batch->tiles.at + batch->tiles.count; tile++) {
        const TexelSample *texels = &batch->host_texels[tile->first];
        tile->first = batch->texel_count;
        for (uint32_t i = 0; i < tile->count; i++)
            if (is_wanted_now(bake, texels[i].index)) batch->host_texels[batch->texel_count++] = texels[i];
        tile->count = batch->texel_count - tile->first;
    }
}

static uint32_t direct_samples(const Bake *bake) {
    if (!has_pass(bake, PASS_DIRECT)) return 0;
    if (!has(bake->scene.root.flags, SCENE_HAS_STOCHASTIC_LIGHTS))
        return maxu(base_samples(bake) / 8, HARD_LIGHT_SAMPLES);
    return base_samples(bake) ? maxu(base_samples(bake) / 2, HARD_LIGHT_SAMPLES) : 4 * HARD_LIGHT_SAMPLES;
}

// A shadowmask is not denoised.
uint32_t shadowmask_samples(const Bake *bake) {
    return has(bake->scene.root.flags, SCENE_HAS_STOCHASTIC_LIGHTS)
               ? maxu(base_samples(bake) / 2, 4 * HARD_LIGHT_SAMPLES)
               : maxu(base_samples(bake) / 8, HARD_LIGHT_SAMPLES);
}

static uint32_t occlusion_samples(const Bake *bake) { return maxu(base_samples(bake) / 2, LEAST_OCCLUSION_SAMPLES); }

static bool rasterize_job(Context *cx, void *user, size_t index) {
    const TileBatch *batch = user;
    const Tile *tile = &batch->bake->atlas.tiles.at[batch->tiles.at[index].block];
    TexelSample *texels = &batch->host_texels[batch->tiles.at[index].first];
    if (tile->touched_count && !rasterize_tile(cx, &batch->bake->atlas, tile, texels)) return false;
    uint32_t paths = base_samples(batch->bake);
    for (uint32_t i = 0; i < tile->touched_count; i++) texels[i].paths = paths;
    return true;
}

static Float4 mean_and_variance(Float4 sums, uint32_t samples) {
    vec4 mean = unpack4(sums) / (float)samples;
    // One sample says nothing of the noise, which may then be all there is.
    float variance = samples > 1 ? (mean[3] - dot(mean, mean)) / (float)(samples - 1) : mean[3];
    mean[3] = clampf(variance, 0, MOST_VARIANCE);
    // Lights near the largest float can overflow a sum, and a filter would spread what is not finite.
    return isfinite(mean[0] + mean[1] + mean[2]) ? pack4(mean) : (Float4){0};
}

// Each texel has taken `samples`, or else its own of `counts`.
static void store_means(const TileBatch *batch, BatchedTile tile, uint32_t layer, uint32_t pass, uint32_t samples,
                        const uint32_t *counts, Float4 *means) {
    for (uint32_t i = tile.first; means && i < tile.first + tile.count; i++)
        means[batch->host_texels[i].index] = mean_and_variance(
            batch->host_sums[sums_at(layer, batch->texel_count, i) + pass], counts ? counts[i] : samples);
}

static void store_ratios(const TileBatch *batch, BatchedTile tile, uint32_t layer, Float4 *shadowmask) {
    for (uint32_t i = tile.first; i < tile.first + tile.count; i++) {
        const Float4 *sums = &batch->host_sums[sums_at(layer, batch->texel_count, i)];
        shadowmask[batch->host_texels[i].index] = (Float4){shadowmask_ratio(sums[0]), shadowmask_ratio(sums[1]),
                                                           shadowmask_ratio(sums[2]), shadowmask_ratio(sums[3])};
    }
}

static bool store_job(Context *cx, void *user, size_t index) {
    (void)cx;
    const TileBatch *batch = user;
    Bake *bake = batch->bake;
    BatchedTile tile = batch->tiles.at[index];
    uint32_t first = tile.first, end = first + tile.count;
    for (uint32_t i = first; i < end; i++) bake->features[batch->host_texels[i].index] = batch->host_features[i];
    for (uint32_t pass = 0; pass < BAKE_PASSES; pass++) {
        uint32_t samples = is_of_lights(pass) ? direct_samples(bake) : base_samples(bake);
        const uint32_t *counts = is_of_lights(pass) ? batch->counts.direct : batch->counts.paths;
        for (uint32_t group = 0; group < bake->group_count; group++)
            store_means(batch, tile, group_layer(bake, group), pass, samples, counts, bake->groups[group].passes[pass]);
    }
    for (uint32_t i = 0; i < bake->shadowmask_count; i++)
        store_ratios(batch, tile, shadowmask_layer(bake, i), bake->shadowmasks[i]);
    store_means(batch, tile, occlusion_layer(bake), 0, occlusion_samples(bake), NULL, bake->occlusion);
    return true;
}

// Each group has beams of its own, so that a bright one does not take a dim one's shadow rays.
static bool add_caustics(Context *cx, const TileBatch *batch) {
    Bake *bake = batch->bake;
    for (uint32_t group = 0; group < bake->group_count; group++) {
        TexelArgs args = args_for(batch, batch->texel_count, group_layer(bake, group));
        args.caustics = bake->caustics[group].root.address;
        args.sample_bits = bits_for(base_samples(bake));
        if (args.caustics &&
            !schedule(cx, &bake->scheduler, WORK(bake->device, bake_caustics, &args, batch->texel_count, CAUSTIC_RAYS)))
            return false;
    }
    return true;
}

static bool trace_visibility(Context *cx, const TileBatch *batch) {
    Bake *bake = batch->bake;
    uint32_t count = batch->texel_count;
    for (uint32_t channel = 0; channel < bake->report.shadowmask_channels; channel++) {
        TexelArgs args = args_for(batch, count, shadowmask_layer(bake, channel / 4));
        args.shadowmask_channel = 1 + channel;
        if (!trace_samples(cx, bake, WORK(bake->device, bake_shadowmask, &args, count, 1), shadowmask_samples(bake)))
            return false;
    }
    if (!bake->occlusion) return true;
    TexelArgs args = args_for(batch, count, occlusion_layer(bake));
    return trace_samples(cx, bake, WORK(bake->device, bake_occlusion, &args, count, 1), occlusion_samples(bake));
}

static bool place_samples(Context *cx, const TileBatch *batch) {
    Device *device = batch->bake->device;
    Scheduler *scheduler = &batch->bake->scheduler;
    uint32_t count = batch->texel_count;
    TexelArgs args = args_for(batch, count, 0);
    return schedule(cx, scheduler, WORK(device, validate_texels, &args, count, VALIDATION_RAYS)) &&
           schedule(cx, scheduler, WORK(device, find_texel_neighbors, &args, count, 2 * AXIS_DIRECTIONS)) &&
           schedule(cx, scheduler, WORK(device, place_texel_samples, &args, count, PLACING_RAYS));
}

static bool inspect_black_texels(Context *cx, const TileBatch *batch) {
    TexelArgs args = args_for(batch, batch->texel_count, 0);
    args.purpose = FOR_BLACK_TEXEL;
    return schedule(cx, &batch->bake->scheduler,
                    WORK(batch->bake->device, validate_texels, &args, batch->texel_count, 2));
}

static bool trace_evenly(Context *cx, const TileBatch *batch) {
    Bake *bake = batch->bake;
    uint32_t count = batch->texel_count, paths = has_pass(bake, PASS_INDIRECT) ? base_samples(bake) : 0;
    TexelArgs args = args_for(batch, count, 0);
    bake->report.paths += (uint64_t)count * paths;
    return bake_direct(cx, bake, &args, count, direct_samples(bake)) && bake_indirect(cx, bake, &args, count, paths);
}

static bool run_kernels(Context *cx, TileBatch *batch) {
    return place_samples(cx, batch) && (adapts(batch->bake) ? trace_adaptively(cx, batch) : trace_evenly(cx, batch)) &&
           add_caustics(cx, batch) && trace_visibility(cx, batch) && inspect_black_texels(cx, batch);
}

static bool trace_batch(Context *cx, TileBatch *batch) {
    if (!batch->tiles.count) return true;
    if (!for_each_batched_tile(cx, batch, rasterize_job)) return false;
    drop_unwanted_texels(batch);
    size_t count = batch->texel_count;
    if (!send_texels(cx, batch, count) || !run_kernels(cx, batch) || !fetch_sums(cx, batch, count) ||
        !for_each_batched_tile(cx, batch, store_job))
        return false;
    for (size_t i = 0; i < batch->tiles.count; i++)
        if (batch->tiles.at[i].finishes) batch->bake->block_states[batch->tiles.at[i].block] = BLOCK_TRACED;
    return true;
}

static double texel_cost(const Bake *bake) { return PLACING_COST + usual_paths(bake); }

static double total_cost(const Bake *bake) {
    double cost = 1 + cache_cost(bake);
    for (size_t i = 0; i < bake->atlas.tiles.count; i++)
        if (bake->block_states[i] == BLOCK_WANTED) cost += bake->atlas.tiles.at[i].touched_count * texel_cost(bake);
    return cost;
}

static bool wants_cache(const Bake *bake) {
    return !bake->subset && has_pass(bake, PASS_INDIRECT) && bake->report.texels &&
           memchr(bake->block_states, BLOCK_WANTED, bake->block_count);
}

// A pass over the tiles of one swap, by one thread or two.
typedef struct Sweep {
    BatchLock lock;
    TileBatch batches[2];
    uint32_t turn;
    Progress progress;
} Sweep;

static void sweep_free(Sweep *sweep) {
    batch_free(&sweep->batches[0]);
    batch_free(&sweep->batches[1]);
}

// Up to `most` of them. A failure leaves the other thread no more.
static bool trace_batches(Context *cx, Sweep *sweep, TileBatch *batch, uint32_t most) {
    Bake *bake = batch->bake;
    bool traced = true;
    batch_lock(batch);
    for (; traced && most && sweep->turn < turn_count(&bake->atlas); most--) {
        traced = announce(cx, bake, sweep->progress) && batch_fill(cx, batch, &sweep->turn) && trace_batch(cx, batch) &&
                 checkpoint_save_if_due(cx, bake);
        sweep->progress.done += batch->texel_count * texel_cost(bake);
        spill_trim(&bake->spill);
    }
    if (!traced) sweep->turn = turn_count(&bake->atlas);
    batch_unlock(batch);
    return traced;
}

static bool trace_side_batches(Context *cx, void *user) {
    Sweep *sweep = user;
    return trace_batches(cx, sweep, &sweep->batches[1], UINT32_MAX);
}

static bool open_sweep_batch(Context *cx, Bake *bake, Sweep *sweep, uint32_t which) {
    TileBatch *batch = &sweep->batches[which];
    if (!batch->bake && !batch_open(cx, batch, bake)) return false;
    batch->lock = &sweep->lock;
    batch->on_side_thread = which > 0;
    spill_count(&bake->spill, (1 + which) * batch_bytes(batch) + bake->cache.light.size);
    return true;
}

// Progress is not reported during the second thread's batches. Where they are slow, the host's share is small anyway.
static bool wants_side_thread(Context *cx, const Bake *bake, const Sweep *sweep, double batch_seconds) {
    return device_info(bake->device)->kind == LX_DEVICE_GPU && !bake->scheduler.next_frame &&
           pool_threads(cx->pool) > 1 && batch_seconds < QUICK_BATCH_SECONDS &&
           sweep->turn < turn_count(&bake->atlas) &&
           bake->spill.held + 2 * batch_bytes(sweep->batches) + bake->cache.light.size <= bake->spill.budget;
}

static bool trace_current_swap(Context *cx, Bake *bake, Sweep *sweep) {
    double start = os_clock_seconds();
    sweep->turn = 0;
    if (!trace_batches(cx, sweep, sweep->batches, 1)) return false;
    SCOPED(side_job_wait) SideJob side = {0};
    if (wants_side_thread(cx, bake, sweep, os_clock_seconds() - start)) {
        if (!open_sweep_batch(cx, bake, sweep, 1)) return false;
        side_job_start(cx, &side, trace_side_batches, sweep);
    }
    return trace_batches(cx, sweep, sweep->batches, UINT32_MAX) && side_job_finish(cx, &side);
}

bool trace_texels(Context *cx, Bake *bake) {
    if (wants_cache(bake) && !irradiance_cache_create(cx, &bake->atlas, &bake->scene, bake->options.bounces,
                                                      light_group_count(bake), &bake->cache))
        return false;
    SCOPED(sweep_free) Sweep sweep = {.lock.progress = bake->scheduler.progress, .progress = {0, total_cost(bake)}};
    if (!open_sweep_batch(cx, bake, &sweep, 0) || !fill_cache(cx, sweep.batches, &sweep.progress)) return false;
    for (uint32_t swap = 0; swap < bake->swaps.count; swap++)
        if (!show_swap(cx, bake, swap) || !trace_current_swap(cx, bake, &sweep)) return false;
    return show_swap(cx, bake, 0);
}
