// Runs the kernels of kernels/denoise.h over the layers.
//
// They run on the CPU whatever traced, in place: sending the layers to a GPU and back takes as long as the filter.
#include "kernels/denoise.h"
#include "bake/stages.h"

#define LEVELS 5 // Links are 1, 2, 4, 8 and 16 texels long.
#define PASSES 2 // At each level.
#define RATE 0.17f
#define TOLERANCE 3.5f
#define EDGE_CAUTION 0.45f

typedef struct Scratch {
    Device *cpu;
    Links *links, *longer_links;
    Float4 *smoothed;
} Scratch;

static void scratch_free(Scratch *scratch) {
    device_destroy(scratch->cpu);
    mem_free(scratch->links);
    mem_free(scratch->longer_links);
    mem_free(scratch->smoothed);
}

#define SWAP(a, b)                 \
    do {                           \
        __auto_type swapped = (a); \
        (a) = (b);                 \
        (b) = swapped;             \
    } while (0)

static bool is_noisy(const Bake *bake, uint32_t layer) {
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
    uint32_t cells = bake->atlas.cell_count;
    SCOPED(scratch_free)
    Scratch scratch = {.cpu = device_create(cx, LX_DEVICE_CPU, false),
                       .links = NEW(cx, Links, cells),
                       .longer_links = NEW(cx, Links, cells),
                       .smoothed = NEW(cx, Float4, cells)};
    if (!scratch.cpu || !scratch.links || !scratch.longer_links || !scratch.smoothed) return false;
    DenoiseArgs args = {.guides = bake->guides, .links = scratch.links, .rate = RATE};
#define RUN(name) schedule(cx, &bake->scheduler, WORK(scratch.cpu, name, &args, cells, 1))
    if (!RUN(join_links)) return false;

    for (int level = 0; level < LEVELS; level++) {
        if (level > 0) {
            args.longer_links = scratch.longer_links;
            if (!RUN(stretch_links)) return false;
            SWAP(scratch.links, scratch.longer_links);
        }
        args.links = scratch.links;
        args.energies = (Float4 *)scratch.longer_links; // Idle until the next level.
        for (uint32_t layer = 0; layer < LAYERS; layer++) {
            for (size_t pass = 0; is_noisy(bake, layer) && pass < PASSES; pass++) {
                args.layer = bake->layers[layer];
                args.smoothed = scratch.smoothed;
                args.tolerance = tolerance_for(bake, layer);
                args.edge_tolerance = EDGE_CAUTION * args.tolerance;
                if (!RUN(weigh_detail) || !RUN(smooth_detail)) return false;
                SWAP(bake->layers[layer], scratch.smoothed);
            }
        }
    }
    return true;
}
