// Runs the kernels of shaders/bake/atrous.h over the passes: on the bake's GPU if the memory budget has room for that,
// and otherwise on the CPU, which can work on passes that have been spilled to disk. Both give the same bits.
#include "bake/stages.h"
#include "shaders/bake/atrous.h"

#define LEVELS 5     // Neighbours are 1, 2, 4, 8 and 16 texels away.
#define ITERATIONS 2 // At each level.
#define RATE 0.17f
#define TOLERANCE 3.5f
#define EDGE_CAUTION 0.45f

_Static_assert(ITERATIONS % 2 == 0, "a pass ends in the array in which it began");

typedef struct NoisyPass {
    Float4 *values;
    float tolerance;
} NoisyPass;

typedef struct NoisyPasses {
    NoisyPass at[MAX_LIGHT_GROUPS * BAKE_PASSES + 1];
    uint32_t count;
} NoisyPasses;

// Its addresses are the device's.
typedef struct Filter {
    Bake *bake;
    Device *device;
    DenoiserFeatures *features;
    Neighbors *neighbors, *wider_neighbors;
    Float4 *smoothed;
} Filter;

static bool pass_is_noisy(const Bake *bake, uint32_t pass) {
    bool of_lights = pass == PASS_DIRECT || pass == PASS_DIRECT_DIRECTION;
    return !of_lights || has(bake->scene.root.flags, SCENE_HAS_STOCHASTIC_LIGHTS);
}

// The variance of samples overstates the error of their mean where they are well stratified, as those of direct light
// are.
static float tolerance_for(const Bake *bake, uint32_t pass) {
    bool direct = pass != PASS_INDIRECT && pass != PASS_OTHER_DIRECTION;
    return TOLERANCE * (direct ? clampf(3 / sqrtf((float)maxu(base_samples(bake), 1)), 0.3f, 1) : 1);
}

// Each light group is filtered by its own noise, since any of them may be shown alone.
static NoisyPasses list_noisy_passes(const Bake *bake) {
    NoisyPasses passes = {0};
    FOR_EACH_GROUP(bake) {
        for (uint32_t pass = 0; pass < BAKE_PASSES; pass++)
            if (group->passes[pass] && pass_is_noisy(bake, pass))
                passes.at[passes.count++] = (NoisyPass){group->passes[pass], tolerance_for(bake, pass)};
    }
    if (bake->occlusion) passes.at[passes.count++] = (NoisyPass){bake->occlusion, tolerance_for(bake, PASS_EMISSION)};
    return passes;
}

static bool run_over_texels(Context *cx, const Filter *filter, KernelId kernel, DenoiseArgs *args) {
    Bake *bake = filter->bake;
    Work work = {filter->device, kernel, args, sizeof *args, 0, 0, 1};
    for (; work.first < bake->atlas.texel_count; work.first = work.end) {
        work.end = minu(work.first + window_texels(bake), bake->atlas.texel_count);
        if (!schedule(cx, &bake->scheduler, &work)) return false;
        spill_trim(&bake->spill);
    }
    return true;
}

static bool filter_at_level(Context *cx, const Filter *filter, DenoiseArgs args, NoisyPass pass) {
    args.pass = pass.values;
    args.smoothed = filter->smoothed;
    args.energies = (Float4 *)args.wider_neighbors; // Idle until the next level.
    args.tolerance = pass.tolerance;
    args.edge_tolerance = EDGE_CAUTION * pass.tolerance;
    for (size_t iteration = 0; iteration < ITERATIONS; iteration++) {
        if (!run_over_texels(cx, filter, KERNEL_atrous_variance, &args) ||
            !run_over_texels(cx, filter, KERNEL_atrous_filter, &args))
            return false;
        SWAP(args.pass, args.smoothed);
    }
    return true;
}

static bool filter_passes(Context *cx, const Filter *filter, const NoisyPass *passes, uint32_t count) {
    DenoiseArgs args = {filter->features, filter->neighbors, filter->wider_neighbors, .rate = RATE};
    for (int level = 0; level < LEVELS; level++) {
        if (!run_over_texels(cx, filter, level ? KERNEL_atrous_widen : KERNEL_atrous_connect, &args)) return false;
        if (level) SWAP(args.neighbors, args.wider_neighbors);
        for (uint32_t i = 0; i < count; i++)
            if (!filter_at_level(cx, filter, args, passes[i])) return false;
    }
    return true;
}

static bool denoise_on_cpu(Context *cx, Bake *bake, const NoisyPasses *passes) {
    Filter filter = {.bake = bake, .device = device_create(cx, LX_DEVICE_CPU, false), .features = bake->features};
    filter.smoothed = NEW_TEXELS(cx, bake, Float4);
    filter.neighbors = NEW_TEXELS(cx, bake, Neighbors);
    filter.wider_neighbors = NEW_TEXELS(cx, bake, Neighbors);
    bool done = filter.device && filter.smoothed && filter.neighbors && filter.wider_neighbors &&
                filter_passes(cx, &filter, passes->at, passes->count);
    device_destroy(filter.device);
    spill_release(&bake->spill, filter.smoothed);
    spill_release(&bake->spill, filter.neighbors);
    spill_release(&bake->spill, filter.wider_neighbors);
    return done;
}

// One buffer holds the pass at hand, and then the filter's arrays.
static size_t gpu_bytes(const Bake *bake) {
    return bake->atlas.texel_count * (2 * sizeof(Float4) + 2 * sizeof(Neighbors) + sizeof(DenoiserFeatures));
}

static bool denoise_on_gpu(Context *cx, Bake *bake, const NoisyPasses *passes, const Buffer *buffer) {
    size_t count = bake->atlas.texel_count, features_size = count * sizeof(DenoiserFeatures);
    Float4 *values = buffer->address;
    Neighbors *neighbors = (Neighbors *)(values + 2 * count);
    Filter filter = {bake,      bake->device,      (DenoiserFeatures *)(neighbors + 2 * count),
                     neighbors, neighbors + count, values + count};
    spill_count(&bake->spill, buffer->size);
    if (!buffer_write(cx, buffer, buffer->size - features_size, bake->features, features_size)) return false;
    for (const NoisyPass *pass = passes->at; pass < passes->at + passes->count; pass++)
        if (!buffer_write(cx, buffer, 0, pass->values, count * sizeof *values) ||
            !filter_passes(cx, &filter, &(NoisyPass){values, pass->tolerance}, 1) ||
            !buffer_read(cx, buffer, 0, pass->values, count * sizeof *values))
            return false;
    return true;
}

// A GPU that also draws frames moves the passes there and back in steps, which with a small ray budget are too many.
static bool may_use_gpu(const Bake *bake) {
    const DeviceInfo *info = device_info(bake->device);
    uint32_t texels = bake->atlas.texel_count;
    return info->kind == LX_DEVICE_GPU && texels >= info->width &&
           (!bake->scheduler.shares_gpu || bake->scheduler.ray_budget >= 2 * (uint64_t)texels) &&
           !bake->spill.spilled && bake->spill.held + gpu_bytes(bake) <= bake->spill.budget;
}

bool denoise_passes(Context *cx, Bake *bake) {
    NoisyPasses passes = list_noisy_passes(bake);
    if (!passes.count) return true;
    SCOPED(buffer_free) Buffer buffer = {0};
    Context attempt = context_fork(cx); // The GPU may be full.
    return may_use_gpu(bake) && buffer_create(&attempt, bake->device, gpu_bytes(bake), &buffer)
               ? denoise_on_gpu(cx, bake, &passes, &buffer)
               : denoise_on_cpu(cx, bake, &passes);
}
