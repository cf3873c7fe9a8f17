// Runs the kernels of kernels/denoise.h over the layers.
//
// They run on the CPU whatever traced, since that can work on layers that have been spilled to disk, and the result
// must not depend on the memory budget.
#include "kernels/denoise.h"
#include "bake/stages.h"

#define LEVELS 5 // Links are 1, 2, 4, 8 and 16 texels long.
#define PASSES 2 // At each level.
#define RATE 0.17f
#define TOLERANCE 3.5f
#define EDGE_CAUTION 0.45f

typedef struct Filter {
    Bake *bake;
    Device *cpu;
    Links *links, *longer_links;
    Float4 *smoothed;
} Filter;

static void filter_free(Filter *filter) {
    device_destroy(filter->cpu);
    scratch_give_back(&filter->bake->scratch, filter->links);
    scratch_give_back(&filter->bake->scratch, filter->longer_links);
    scratch_give_back(&filter->bake->scratch, filter->smoothed);
}

static bool run_over_cells(Context *cx, const Filter *filter, KernelId kernel, DenoiseArgs *args) {
    Bake *bake = filter->bake;
    Work work = {filter->cpu, kernel, args, sizeof *args, 0, 0, 1};
    for (; work.first < bake->atlas.cell_count; work.first = work.end) {
        work.end = minu(work.first + window_cells(bake), bake->atlas.cell_count);
        if (!schedule(cx, &bake->scheduler, &work)) return false;
        scratch_trim(&bake->scratch);
    }
    return true;
}

#define SWAP(a, b)                 \
    do {                           \
        __auto_type swapped = (a); \
        (a) = (b);                 \
        (b) = swapped;             \
    } while (0)

bool layer_is_noisy(const Bake *bake, uint32_t layer) {
    bool of_lamps = layer == LAYER_LAMPS || layer == LAYER_LAMPS_TOWARD;
    return bake->layers[layer] && (!of_lamps || has(bake->scene.root.flags, SCENE_HAS_NOISY_LAMPS));
}

// The variance of samples overstates the error of their mean where they are well stratified, as those of direct light
// are.
static float tolerance_for(const Bake *bake, uint32_t layer) {
    bool direct = layer != LAYER_BOUNCED && layer != LAYER_OTHER_TOWARD;
    return TOLERANCE * (direct ? clampf(3 / sqrtf((float)maxu(bake->options.samples, 1)), 0.3f, 1) : 1);
}

bool denoise_layers(Context *cx, Bake *bake) {
    SCOPED(filter_free) Filter filter = {.bake = bake, .cpu = device_create(cx, LX_DEVICE_CPU, false)};
    filter.smoothed = NEW_CELLS(cx, bake, Float4);
    filter.links = NEW_CELLS(cx, bake, Links);
    filter.longer_links = NEW_CELLS(cx, bake, Links);
    if (!filter.cpu || !filter.links || !filter.longer_links || !filter.smoothed) return false;
    DenoiseArgs args = {.guides = bake->guides, .links = filter.links, .rate = RATE};
#define RUN(name) run_over_cells(cx, &filter, KERNEL_##name, &args)
    if (!RUN(join_links)) return false;

    for (int level = 0; level < LEVELS; level++) {
        if (level > 0) {
            args.longer_links = filter.longer_links;
            if (!RUN(stretch_links)) return false;
            SWAP(filter.links, filter.longer_links);
        }
        args.links = filter.links;
        args.energies = (Float4 *)filter.longer_links; // Idle until the next level.
        for (uint32_t layer = 0; layer < LAYERS; layer++) {
            for (size_t pass = 0; layer_is_noisy(bake, layer) && pass < PASSES; pass++) {
                args.layer = bake->layers[layer];
                args.smoothed = filter.smoothed;
                args.tolerance = tolerance_for(bake, layer);
                args.edge_tolerance = EDGE_CAUTION * args.tolerance;
                if (!RUN(weigh_detail) || !RUN(smooth_detail)) return false;
                SWAP(bake->layers[layer], filter.smoothed);
            }
        }
    }
    return true;
}
