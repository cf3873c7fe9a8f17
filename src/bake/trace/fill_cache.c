#include "bake/trace/fill_cache.h"

#include "shaders/bake/place_cache_samples.h"

// A cache entry's noise is shared by all the texels that see it, so the denoiser cannot remove it, and it must be low
// from the start. The earlier level counts for less. The count grows slowly.
static uint32_t cache_samples(const Bake *bake, uint32_t bounces) {
    uint32_t paths = usual_paths(bake), samples = minu(paths / 2, (uint32_t)(8 * sqrtf((float)paths)));
    return maxu(bounces + 1 == bake->options.bounces ? samples : samples / 2, 1);
}

// `light` has each entry's, followed by its groups'.
static bool trace_cache_batch(Context *cx, const TileBatch *batch, uint32_t first, uint32_t count, Float3 *light) {
    Bake *bake = batch->bake;
    const IrradianceCache *root = &bake->cache.root;
    TexelArgs args = args_for(batch, count, 0);
    args.purpose = FOR_CACHE;
    args.bounces = root->fewest_bounces + root->levels;
    args.seed = hash32(args.seed) + 1 + args.bounces;
    uint32_t samples = cache_samples(bake, args.bounces);
    if (!place_cache_entries(cx, &bake->atlas, &bake->cache, first, count, batch->host_texels) ||
        !send_texels(cx, batch, count) ||
        !schedule(cx, &bake->scheduler, WORK(bake->device, place_cache_samples, &args, count, OBSTRUCTION_RAYS)) ||
        !bake_indirect(cx, bake, &args, count, samples) || !fetch_sums(cx, batch, count))
        return false;

    size_t layers = 1 + root->groups;
    for (size_t i = 0; i < layers * count; i++) {
        const Float4 *sums = &batch->host_sums[sums_at((uint32_t)(i % layers), count, i / layers)];
        vec3 mean = xyz(unpack4(sums[PASS_EMISSION]) + unpack4(sums[PASS_INDIRECT])) / (float)samples;
        bool usable = !has(batch->host_features[i / layers].flags, TEXEL_IDLE) && isfinite(mean[0] + mean[1] + mean[2]);
        light[i] = pack3(usable ? mean : NOT_CACHED);
    }
    return true;
}

#define WHOLE_PATH_COST 2 // Of one that has no cache to end in.

static double cache_entry_cost(const Bake *bake, uint32_t bounces) {
    bool whole = bounces == bake->cache.root.fewest_bounces && bounces > 0;
    return PLACING_COST + (whole ? WHOLE_PATH_COST : 1) * cache_samples(bake, bounces);
}

double cache_cost(const Bake *bake) {
    const IrradianceCache *root = &bake->cache.root;
    double cost = 0;
    for (uint32_t bounces = root->fewest_bounces; bounces < bake->options.bounces; bounces++)
        cost += root->count * cache_entry_cost(bake, bounces);
    return cost;
}

typedef struct Level {
    const TileBatch *batch;
    Progress progress;
    double entry_cost;
    Float3 *light;
} Level;

static bool trace_entries(Context *cx, void *user, uint32_t first, uint32_t count) {
    Level *level = user;
    Bake *bake = level->batch->bake;
    for (uint32_t end = first + count; first < end; first += count) {
        count = minu(level->batch->capacity, end - first);
        if (!announce(cx, bake, level->progress) ||
            !trace_cache_batch(cx, level->batch, first, count, &level->light[(size_t)first * light_layers(bake)]))
            return false;
        level->progress.done += count * level->entry_cost;
    }
    return true;
}

// Each level's paths have one bounce more, and may end on the cache entries of the levels before.
bool fill_cache(Context *cx, const TileBatch *batch, Progress *progress) {
    Bake *bake = batch->bake;
    const IrradianceCache *root = &bake->cache.root;
    size_t size = light_layers(bake) * sizeof(Float3);
    for (uint32_t bounces; root->count && (bounces = root->fewest_bounces + root->levels) < bake->options.bounces;) {
        Level level = {batch, *progress, cache_entry_cost(bake, bounces),
                       spill_allocate(cx, &bake->spill, root->count, size)};
        SharedWork work = {root->count, level.light, size, size, trace_entries, &level};
        if (!level.light || !share_work(cx, &bake->checkpoint.shared, &bake->scheduler, &work) ||
            !irradiance_cache_set(cx, &bake->cache, 0, root->count, level.light) ||
            !irradiance_cache_end_level(cx, &bake->cache))
            return false;
        spill_release(&bake->spill, level.light);
        progress->total -= progress->done + root->count * level.entry_cost - level.progress.done; // Other shards' work.
        progress->done = level.progress.done;
    }
    return true;
}
