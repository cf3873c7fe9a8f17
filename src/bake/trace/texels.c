// Traces the irradiance cache, and then a batch of tiles at a time, from their samples to each texel's mean light.
#include "bake/raster/texel_samples.h"
#include "bake/trace/blocks.h"
#include "base/pool.h"
#include "shaders/bake/place_cache_samples.h"
#include "shaders/bake/validate_texels.h"

#define HARD_LIGHT_SAMPLES 16 // Enough to smooth a sharp shadow's edge.
#define LEAST_OCCLUSION_SAMPLES 64
#define CAUSTIC_RAYS 32 // Its shadow rays, and what the search for beams costs.
#define MOST_VARIANCE 1e34f
#define TILES_A_THREAD 2
#define TILES_A_RUN 4
#define ATLAS_STRIPES 16
#define MOST_IN_BATCH (1u << 20)
#define MOST_IN_STEPPED_BATCH (1u << 15) // Its transfers share the bus with a game's frames.

// The sums of a batch lie in layers, each with BAKE_PASSES for a texel: all light, each light group, each shadowmask,
// and then ambient occlusion.
static uint32_t group_layer(const Bake *bake, uint32_t group) { return light_group_count(bake) ? 1 + group : 0; }
static uint32_t shadowmask_layer(const Bake *bake, uint32_t index) { return 1 + light_group_count(bake) + index; }
static uint32_t occlusion_layer(const Bake *bake) { return shadowmask_layer(bake, bake->shadowmask_count); }
static size_t sums_a_texel(const Bake *bake) {
    return BAKE_PASSES * (size_t)(occlusion_layer(bake) + !!bake->occlusion);
}

// Host and device.
static size_t bytes_a_texel(const Bake *bake) {
    return 2 * (sizeof(TexelSample) + sizeof(DenoiserFeatures) + sums_a_texel(bake) * sizeof(Float4)) +
           4 * sizeof(SampleDisk);
}

typedef struct BatchedTile {
    uint32_t block;
    uint32_t first, count; // Of the batch's texels.
    bool finishes;         // No later swap has texels in it.
} BatchedTile;

typedef struct TileBatch {
    Bake *bake;
    uint32_t capacity; // In texels.
    Buffer texels, features, disks, sums;
    TexelSample *host_texels;
    DenoiserFeatures *host_features;
    Float4 *host_sums;

    ARRAY(BatchedTile) tiles;
    uint32_t texel_count;
} TileBatch;

// Where a texel's sums start, in a batch of `count`.
static size_t sums_at(uint32_t layer, size_t count, size_t texel) { return BAKE_PASSES * (layer * count + texel); }

static void batch_free(TileBatch *batch) {
    buffer_free(&batch->texels);
    buffer_free(&batch->features);
    buffer_free(&batch->disks);
    buffer_free(&batch->sums);
    mem_free(batch->host_texels);
    mem_free(batch->host_features);
    mem_free(batch->host_sums);
    array_free(&batch->tiles);
}

static bool batch_open(Context *cx, TileBatch *batch, Bake *bake) {
    Device *device = bake->device;
    // Each thread should have tiles of its own to rasterize and store.
    uint32_t wanted = maxu(2 * device_info(device)->width,
                           pool_threads(cx->pool) * TILES_A_THREAD * ATLAS_TILE_SIZE * ATLAS_TILE_SIZE);
    uint64_t capacity = minu(wanted, bake->scheduler.next_frame ? MOST_IN_STEPPED_BATCH : MOST_IN_BATCH);
    uint64_t room = bake->spill.reserve - smaller_size(bake->cache.light.size, bake->spill.reserve);
    if (capacity * bytes_a_texel(bake) > room)
        capacity = maxu((uint32_t)(room / bytes_a_texel(bake)), ATLAS_TILE_SIZE * ATLAS_TILE_SIZE);
    if (capacity > bake->report.texels) capacity = bake->report.texels;
    spill_count(&bake->spill, capacity * bytes_a_texel(bake) + bake->cache.light.size);
    *batch = (TileBatch){.bake = bake,
                         .capacity = (uint32_t)capacity,
                         .host_texels = NEW(cx, TexelSample, capacity),
                         .host_features = NEW(cx, DenoiserFeatures, capacity),
                         .host_sums = NEW(cx, Float4, sums_a_texel(bake) * capacity)};
    return batch->host_texels && batch->host_features && batch->host_sums &&
           buffer_create(cx, device, capacity * sizeof(TexelSample), &batch->texels) &&
           buffer_create(cx, device, capacity * sizeof(DenoiserFeatures), &batch->features) &&
           buffer_create(cx, device, 4 * capacity * sizeof(SampleDisk), &batch->disks) &&
           buffer_create(cx, device, sums_a_texel(bake) * capacity * sizeof(Float4), &batch->sums);
}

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

static void drop_other_swaps(TileBatch *batch) {
    const Bake *bake = batch->bake;
    if (bake->swaps.count == 1) return;
    batch->texel_count = 0;
    for (BatchedTile *tile = batch->tiles.at; tile < batch->tiles.at + batch->tiles.count; tile++) {
        const TexelSample *texels = &batch->host_texels[tile->first];
        tile->first = batch->texel_count;
        for (uint32_t i = 0; i < tile->count; i++)
            if (swap_of(bake, atlas_side_of(&bake->atlas, bake->atlas.owners[texels[i].index])) == bake->swaps.current)
                batch->host_texels[batch->texel_count++] = texels[i];
        tile->count = batch->texel_count - tile->first;
    }
}

static uint32_t direct_samples(const Bake *bake) {
    if (!has_pass(bake, PASS_DIRECT)) return 0;
    if (!has(bake->scene.root.flags, SCENE_HAS_STOCHASTIC_LIGHTS))
        return maxu(bake->options.samples / 8, HARD_LIGHT_SAMPLES);
    return bake->options.samples ? maxu(bake->options.samples / 2, HARD_LIGHT_SAMPLES) : 4 * HARD_LIGHT_SAMPLES;
}

// A shadowmask is not denoised.
uint32_t shadowmask_samples(const Bake *bake) {
    return has(bake->scene.root.flags, SCENE_HAS_STOCHASTIC_LIGHTS)
               ? maxu(bake->options.samples / 2, 4 * HARD_LIGHT_SAMPLES)
               : maxu(bake->options.samples / 8, HARD_LIGHT_SAMPLES);
}

static uint32_t occlusion_samples(const Bake *bake) { return maxu(bake->options.samples / 2, LEAST_OCCLUSION_SAMPLES); }

static bool rasterize_job(Context *cx, void *user, size_t index) {
    const TileBatch *batch = user;
    const Tile *tile = &batch->bake->atlas.tiles.at[batch->tiles.at[index].block];
    TexelSample *texels = &batch->host_texels[batch->tiles.at[index].first];
    if (tile->touched_count && !rasterize_tile(cx, &batch->bake->atlas, tile, texels)) return false;
    for (uint32_t i = 0; batch->bake->subset && i < tile->touched_count; i++)
        if (!batch->bake->subset[texels[i].index]) texels[i].flags |= TEXEL_IDLE;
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

static void store_means(const TileBatch *batch, BatchedTile tile, uint32_t layer, uint32_t pass, uint32_t samples,
                        Float4 *means) {
    for (uint32_t i = tile.first; means && i < tile.first + tile.count; i++)
        means[batch->host_texels[i].index] =
            mean_and_variance(batch->host_sums[sums_at(layer, batch->texel_count, i) + pass], samples);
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
    if (tile.finishes) bake->block_states[tile.block] = BLOCK_TRACED;
    for (uint32_t i = first; i < end; i++) bake->features[batch->host_texels[i].index] = batch->host_features[i];
    for (uint32_t pass = 0; pass < BAKE_PASSES; pass++) {
        bool of_lights = pass == PASS_DIRECT || pass == PASS_DIRECT_DIRECTION;
        uint32_t samples = of_lights ? direct_samples(bake) : bake->options.samples;
        for (uint32_t group = 0; group < bake->group_count; group++)
            store_means(batch, tile, group_layer(bake, group), pass, samples, bake->groups[group].passes[pass]);
    }
    for (uint32_t i = 0; i < bake->shadowmask_count; i++)
        store_ratios(batch, tile, shadowmask_layer(bake, i), bake->shadowmasks[i]);
    store_means(batch, tile, occlusion_layer(bake), 0, occlusion_samples(bake), bake->occlusion);
    return true;
}

static bool trace_samples(Context *cx, Bake *bake, const Work *work, uint32_t samples) {
    TexelArgs *args = work->args;
    args->sample_bits = bits_for(samples);
    return !samples || schedule_samples(cx, &bake->scheduler, work, samples, &args->first_sample, &args->end_sample);
}

static TexelArgs args_for(const TileBatch *batch, uint32_t count, uint32_t layer) {
    const Bake *bake = batch->bake;
    return (TexelArgs){.scene = bake->scene.address,
                       .texels = batch->texels.address,
                       .features = batch->features.address,
                       .disks = batch->disks.address,
                       .sums = (Float4 *)batch->sums.address + sums_at(layer, count, 0),
                       .cache = bake->cache.on_device.address,
                       .guide = bake->guide.root.address,
                       .seed = bake->options.seed,
                       .bounces = bake->options.bounces,
                       .groups = light_group_count(bake),
                       .layer_size = BAKE_PASSES * count,
                       .occlusion_distance = bake->options.occlusion_distance};
}

static bool bake_indirect(Context *cx, Bake *bake, TexelArgs *args, uint32_t count, uint32_t samples) {
    uint32_t rays = gpu_scene_rays_per_path(&bake->scene, bake->options.bounces);
    return trace_samples(cx, bake, WORK(bake->device, bake_indirect, args, count, rays), samples);
}

static bool send_texels(Context *cx, const TileBatch *batch, size_t count) {
    return buffer_write(cx, &batch->texels, 0, batch->host_texels, count * sizeof(TexelSample)) &&
           buffer_clear(cx, &batch->sums);
}

static bool fetch_sums(Context *cx, const TileBatch *batch, size_t count) {
    return buffer_read(cx, &batch->features, 0, batch->host_features, count * sizeof(DenoiserFeatures)) &&
           buffer_read(cx, &batch->sums, 0, batch->host_sums, sums_a_texel(batch->bake) * count * sizeof(Float4)) &&
           gpu_scene_count_rays(cx, &batch->bake->scene, &batch->bake->report.rays);
}

// A cache entry's noise is shared by all the texels that see it, so the denoiser cannot remove it, and it must be low
// from the start. The earlier level counts for less. Every shard traces the whole cache, so the count grows slowly.
static uint32_t cache_samples(const lx_bake_options *options, uint32_t bounces) {
    uint32_t samples = minu(options->samples / 2, (uint32_t)(8 * sqrtf((float)options->samples)));
    return maxu(bounces + 1 == options->bounces ? samples : samples / 2, 1);
}

static bool trace_cache_batch(Context *cx, const TileBatch *batch, uint32_t first, uint32_t count) {
    Bake *bake = batch->bake;
    const IrradianceCache *root = &bake->cache.root;
    TexelArgs args = args_for(batch, count, 0);
    args.fills_cache = true;
    args.bounces = root->fewest_bounces + root->levels;
    args.seed = hash32(args.seed) + 1 + args.bounces;
    uint32_t samples = cache_samples(&bake->options, args.bounces);
    if (!place_cache_entries(cx, &bake->atlas, &bake->cache, first, count, batch->host_texels) ||
        !send_texels(cx, batch, count) ||
        !schedule(cx, &bake->scheduler, WORK(bake->device, place_cache_samples, &args, count, OBSTRUCTION_RAYS)) ||
        !bake_indirect(cx, bake, &args, count, samples) || !fetch_sums(cx, batch, count))
        return false;

    size_t layers = 1 + root->groups;
    OWNED Float3 *light = NEW(cx, Float3, layers * count);
    if (!light) return false;
    for (size_t i = 0; i < layers * count; i++) {
        const Float4 *sums = &batch->host_sums[sums_at((uint32_t)(i % layers), count, i / layers)];
        vec3 mean = xyz(unpack4(sums[PASS_EMISSION]) + unpack4(sums[PASS_INDIRECT])) / (float)samples;
        bool usable = !has(batch->host_features[i / layers].flags, TEXEL_IDLE) && isfinite(mean[0] + mean[1] + mean[2]);
        light[i] = pack3(usable ? mean : NOT_CACHED);
    }
    return irradiance_cache_set(cx, &bake->cache, first, count, light);
}

// What is to be traced, in units of a texel's path.
typedef struct Progress {
    double done, total;
} Progress;

#define PLACING_COST 8    // Of a texel or a cache entry.
#define WHOLE_PATH_COST 2 // Of one that has no cache to end in.

static double cache_entry_cost(const Bake *bake, uint32_t bounces) {
    bool whole = bounces == bake->cache.root.fewest_bounces && bounces > 0;
    return PLACING_COST + (whole ? WHOLE_PATH_COST : 1) * cache_samples(&bake->options, bounces);
}

static double texel_cost(const Bake *bake) { return PLACING_COST + bake->options.samples; }

static bool announce(Context *cx, Bake *bake, Progress progress) {
    return scheduler_announce(cx, &bake->scheduler, "trace",
                              lerp(0.03f, 0.88f, (float)(progress.done / progress.total)));
}

// Each level's paths have one bounce more, and may end on the cache entries of the levels before.
static bool trace_cache(Context *cx, const TileBatch *batch, Progress *progress) {
    Bake *bake = batch->bake;
    const IrradianceCache *root = &bake->cache.root;
    for (uint32_t bounces; root->count && (bounces = root->fewest_bounces + root->levels) < bake->options.bounces;) {
        for (uint32_t first = 0; first < root->count; first += batch->capacity) {
            uint32_t count = minu(batch->capacity, root->count - first);
            if (!announce(cx, bake, *progress) || !trace_cache_batch(cx, batch, first, count)) return false;
            progress->done += count * cache_entry_cost(bake, bounces);
        }
        if (!irradiance_cache_end_level(cx, &bake->cache)) return false;
    }
    return true;
}

// Each group has beams of its own, so that a bright one does not take a dim one's shadow rays.
static bool add_caustics(Context *cx, const TileBatch *batch) {
    Bake *bake = batch->bake;
    for (uint32_t group = 0; group < bake->group_count; group++) {
        TexelArgs args = args_for(batch, batch->texel_count, group_layer(bake, group));
        args.caustics = bake->caustics[group].root.address;
        args.sample_bits = bits_for(args.end_sample = bake->options.samples);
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

static bool run_kernels(Context *cx, const TileBatch *batch) {
    Bake *bake = batch->bake;
    Device *device = bake->device;
    Scheduler *scheduler = &bake->scheduler;
    TexelArgs args = args_for(batch, batch->texel_count, 0);
    uint32_t count = batch->texel_count, direct_rays = gpu_scene_rays_per_vertex(&bake->scene, LIGHT_SAMPLES_PRIMARY);
    return schedule(cx, scheduler, WORK(device, validate_texels, &args, count, VALIDATION_RAYS)) &&
           schedule(cx, scheduler, WORK(device, find_texel_neighbors, &args, count, 2 * AXIS_DIRECTIONS)) &&
           schedule(cx, scheduler, WORK(device, place_texel_samples, &args, 4 * count, 2)) &&
           trace_samples(cx, bake, WORK(device, bake_direct, &args, count, direct_rays), direct_samples(bake)) &&
           bake_indirect(cx, bake, &args, count, has_pass(bake, PASS_INDIRECT) ? bake->options.samples : 0) &&
           add_caustics(cx, batch) && trace_visibility(cx, batch);
}

static bool trace_batch(Context *cx, TileBatch *batch) {
    Bake *bake = batch->bake;
    if (!batch->tiles.count) return true;
    if (!parallel_for(cx, batch->tiles.count, rasterize_job, batch)) return false;
    drop_other_swaps(batch);
    size_t count = batch->texel_count;
    if (has_pass(bake, PASS_INDIRECT)) bake->report.paths += count * bake->options.samples;
    return send_texels(cx, batch, count) && run_kernels(cx, batch) && fetch_sums(cx, batch, count) &&
           parallel_for(cx, batch->tiles.count, store_job, batch);
}

static double total_cost(const Bake *bake) {
    const IrradianceCache *root = &bake->cache.root;
    double cost = 1;
    for (uint32_t bounces = root->fewest_bounces; bounces < bake->options.bounces; bounces++)
        cost += root->count * cache_entry_cost(bake, bounces);
    for (size_t i = 0; i < bake->atlas.tiles.count; i++)
        if (bake->block_states[i] == BLOCK_WANTED) cost += bake->atlas.tiles.at[i].touched_count * texel_cost(bake);
    return cost;
}

static bool wants_cache(const Bake *bake) {
    return !bake->subset && has_pass(bake, PASS_INDIRECT) && bake->report.texels &&
           memchr(bake->block_states, BLOCK_WANTED, bake->block_count);
}

bool trace_texels(Context *cx, Bake *bake) {
    SCOPED(batch_free) TileBatch batch = {0};
    if (wants_cache(bake) && !irradiance_cache_create(cx, &bake->atlas, &bake->scene, bake->options.bounces,
                                                      light_group_count(bake), &bake->cache))
        return false;
    Progress progress = {0, total_cost(bake)};
    if (!batch_open(cx, &batch, bake) || !trace_cache(cx, &batch, &progress)) return false;
    for (uint32_t swap = 0; swap < bake->swaps.count; swap++) {
        if (!show_swap(cx, bake, swap)) return false;
        for (uint32_t turn = 0; turn < turn_count(&bake->atlas);
             progress.done += batch.texel_count * texel_cost(bake)) {
            if (!announce(cx, bake, progress) || !batch_fill(cx, &batch, &turn) || !trace_batch(cx, &batch) ||
                !checkpoint_save_if_due(cx, bake))
                return false;
            spill_trim(&bake->spill);
        }
    }
    return show_swap(cx, bake, 0);
}
