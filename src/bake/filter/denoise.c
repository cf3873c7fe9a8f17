// Runs the kernels of shaders/bake/atrous.h over the layers.
//
// They run on the CPU whatever traced, since that can work on layers that have been spilled to disk, and the result
// must not depend on the memory budget.
#include "bake/stages.h"
#include "shaders/bake/atrous.h"

#define LEVELS 5 // Links are 1, 2, 4, 8 and 16 texels long.
#define PASSES 2 // At each level.
#define RATE 0.17f
#define TOLERANCE 3.5f
#define EDGE_CAUTION 0.45f

typedef struct Filter {
    Bake *bake;
    Device *cpu;
    Neighbors *links, *wider_neighbors;
    Float4 *smoothed;
} Filter;

static void filter_free(Filter *filter) {
    device_destroy(filter->cpu);
    spill_release(&filter->bake->scratch, filter->links);
    spill_release(&filter->bake->scratch, filter->wider_neighbors);
    spill_release(&filter->bake->scratch, filter->smoothed);
}

static bool run_over_cells(Context *cx, const Filter *filter, KernelId kernel, DenoiseArgs *args) {
    Bake *bake = filter->bake;
    Work work = {filter->cpu, kernel, args, sizeof *args, 0, 0, 1};
    for (; work.first < bake->atlas.cell_count; work.first = work.end) {
        work.end = minu(work.first + window_cells(bake), bake->atlas.cell_count);
        if (!schedule(cx, &bake->scheduler, &work)) return false;
        spill_trim(&bake->scratch);
    }
    return true;
}

#define SWAP(a, b)                 \
    do {                           \
        __auto_type swapped = (a); \
        (a) = (b);                 \
        (b) = swapped;             \
    } while (0)

bool pass_is_noisy(const Bake *bake, uint32_t layer) {
    bool of_lamps = layer == PASS_DIRECT || layer == PASS_DIRECT_DIRECTION;
    return bake->layers[layer] && (!of_lamps || has(bake->scene.root.flags, SCENE_HAS_STOCHASTIC_LIGHTS));
}

// The variance of samples overstates the error of their mean where they are well stratified, as those of direct light
// are.
static float tolerance_for(const Bake *bake, uint32_t layer) {
    bool direct = layer != PASS_INDIRECT && layer != PASS_OTHER_DIRECTION;
    return TOLERANCE * (direct ? clampf(3 / sqrtf((float)maxu(bake->options.samples, 1)), 0.3f, 1) : 1);
}

bool denoise_passes(Context *cx, Bake *bake) {
    SCOPED(filter_free) Filter filter = {.bake = bake, .cpu = device_create(cx, LX_DEVICE_CPU, false)};
    filter.smoothed = NEW_CELLS(cx, bake, Float4);
    filter.links = NEW_CELLS(cx, bake, Neighbors);
    filter.wider_neighbors = NEW_CELLS(cx, bake, Neighbors);
    if (!filter.cpu || !filter.links || !filter.wider_neighbors || !filter.smoothed) return false;
    DenoiseArgs args = {.features = bake->features, .links = filter.links, .rate = RATE};
#define RUN(name) run_over_cells(cx, &filter, KERNEL_##name, &args)
    if (!RUN(atrous_connect)) return false;

    for (int level = 0; level < LEVELS; level++) {
        if (level > 0) {
            args.wider_neighbors = filter.wider_neighbors;
            if (!RUN(atrous_widen)) return false;
            SWAP(filter.links, filter.wider_neighbors);
        }
        args.links = filter.links;
        args.energies = (Float4 *)filter.wider_neighbors; // Idle until the next level.
        for (uint32_t layer = 0; layer < BAKE_PASSES; layer++) {
            for (size_t pass = 0; pass_is_noisy(bake, layer) && pass < PASSES; pass++) {
                args.layer = bake->layers[layer];
                args.smoothed = filter.smoothed;
                args.tolerance = tolerance_for(bake, layer);
                args.edge_tolerance = EDGE_CAUTION * args.tolerance;
                if (!RUN(atrous_variance) || !RUN(atrous_filter)) return false;
                SWAP(bake->layers[layer], filter.smoothed);
            }
        }
    }
    return true;
}
