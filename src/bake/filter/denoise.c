// Runs the kernels of shaders/bake/atrous.h over the passes.
//
// They run on the CPU whatever traced, since that can work on passes that have been spilled to disk, and the result
// must not depend on the memory budget.
#include "bake/stages.h"
#include "shaders/bake/atrous.h"

#define LEVELS 5     // Neighbours are 1, 2, 4, 8 and 16 texels away.
#define ITERATIONS 2 // At each level.
#define RATE 0.17f
#define TOLERANCE 3.5f
#define EDGE_CAUTION 0.45f

typedef struct Filter {
    Bake *bake;
    Device *cpu;
    Neighbors *neighbors, *wider_neighbors;
    Float4 *smoothed;
} Filter;

static void filter_free(Filter *filter) {
    device_destroy(filter->cpu);
    spill_release(&filter->bake->spill, filter->neighbors);
    spill_release(&filter->bake->spill, filter->wider_neighbors);
    spill_release(&filter->bake->spill, filter->smoothed);
}

static bool run_over_texels(Context *cx, const Filter *filter, KernelId kernel, DenoiseArgs *args) {
    Bake *bake = filter->bake;
    Work work = {filter->cpu, kernel, args, sizeof *args, 0, 0, 1};
    for (; work.first < bake->atlas.texel_count; work.first = work.end) {
        work.end = minu(work.first + window_texels(bake), bake->atlas.texel_count);
        if (!schedule(cx, &bake->scheduler, &work)) return false;
        spill_trim(&bake->spill);
    }
    return true;
}

static bool pass_is_noisy(const Bake *bake, uint32_t pass) {
    bool of_lights = pass == PASS_DIRECT || pass == PASS_DIRECT_DIRECTION;
    return !of_lights || has(bake->scene.root.flags, SCENE_HAS_STOCHASTIC_LIGHTS);
}

// The variance of samples overstates the error of their mean where they are well stratified, as those of direct light
// are.
static float tolerance_for(const Bake *bake, uint32_t pass) {
    bool direct = pass != PASS_INDIRECT && pass != PASS_OTHER_DIRECTION;
    return TOLERANCE * (direct ? clampf(3 / sqrtf((float)maxu(bake->options.samples, 1)), 0.3f, 1) : 1);
}

// `values` may point to null.
static bool filter_at_level(Context *cx, Filter *filter, DenoiseArgs args, Float4 **values, float tolerance) {
    args.tolerance = tolerance;
    args.edge_tolerance = EDGE_CAUTION * tolerance;
    for (size_t iteration = 0; *values && iteration < ITERATIONS; iteration++) {
        args.pass = *values;
        args.smoothed = filter->smoothed;
        if (!run_over_texels(cx, filter, KERNEL_atrous_variance, &args) ||
            !run_over_texels(cx, filter, KERNEL_atrous_filter, &args))
            return false;
        SWAP(*values, filter->smoothed);
    }
    return true;
}

// Each light group is filtered by its own noise, since any of them may be shown alone.
bool denoise_passes(Context *cx, Bake *bake) {
    SCOPED(filter_free) Filter filter = {.bake = bake, .cpu = device_create(cx, LX_DEVICE_CPU, false)};
    filter.smoothed = NEW_TEXELS(cx, bake, Float4);
    filter.neighbors = NEW_TEXELS(cx, bake, Neighbors);
    filter.wider_neighbors = NEW_TEXELS(cx, bake, Neighbors);
    if (!filter.cpu || !filter.neighbors || !filter.wider_neighbors || !filter.smoothed) return false;
    DenoiseArgs args = {.features = bake->features, .neighbors = filter.neighbors, .rate = RATE};
#define RUN(name) run_over_texels(cx, &filter, KERNEL_##name, &args)
    if (!RUN(atrous_connect)) return false;

    for (int level = 0; level < LEVELS; level++) {
        if (level > 0) {
            args.wider_neighbors = filter.wider_neighbors;
            if (!RUN(atrous_widen)) return false;
            SWAP(filter.neighbors, filter.wider_neighbors);
        }
        args.neighbors = filter.neighbors;
        args.energies = (Float4 *)filter.wider_neighbors; // Idle until the next level.
        FOR_EACH_GROUP(bake) {
            for (uint32_t pass = 0; pass < BAKE_PASSES; pass++)
                if (pass_is_noisy(bake, pass) &&
                    !filter_at_level(cx, &filter, args, &group->passes[pass], tolerance_for(bake, pass)))
                    return false;
        }
        if (!filter_at_level(cx, &filter, args, &bake->occlusion, tolerance_for(bake, PASS_EMISSION))) return false;
    }
    return true;
}
