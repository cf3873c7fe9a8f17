// What the stages of a bake share. They run in the order in which they are declared here.
#pragma once

#include "bake/farm/checkpoint.h"
#include "bake/incremental/rebake.h"
#include "bake/raster/atlas.h"
#include "bake/raster/lod_swaps.h"
#include "bake/scheduler.h"
#include "bake/trace/irradiance_cache.h"
#include "bake/trace/path_guide.h"
#include "bake/trace/probe_lobes.h"
#include "bake/unwrap/layout.h"
#include "base/side_job.h"
#include "base/spill.h"
#include "gpu_scene/caustics.h"
#include "shaders/bake/texel.h"

// With these, probes take about a sixteenth of a bake's paths.
#define TEXELS_A_PROBE 128
#define PATHS_A_TEXEL_PATH 8

typedef struct ProbeSums {
    Float4 place; // Position and spacing.
    Float4 light[SH_COEFFICIENTS];
    LobeSums lobes[PROBE_LOBES];
} ProbeSums;

// The light of one light group, or of a whole bake that has none.
typedef struct GroupTexels {
    bool has_baked_lights, has_emission; // Its sources: besides these, it may have mixed lights.
    Float4 *passes[BAKE_PASSES];         // Means. Null for a pass that could only be black, or is not wanted.
    Float4 *light;                       // The passes' sum, which takes their place.
    Float4 *direction;                   // The mean of the directions that it comes from. Or null.
} GroupTexels;

struct Bake {
    lx_bake_options options;
    lx_bake_report report;
    Device *device;
    Scheduler scheduler;
    SpillMemory spill;
    Checkpoint checkpoint;

    SceneDesc desc; // What does not move. The layout gives its meshes their lightmaps.
    Rebake rebake;
    BakedLighting *lighting;
    GpuScene scene;
    LodSwaps swaps;
    Atlas atlas;
    BakeResult result; // Empty until the end.

    HostPathGuide guide;
    HostCaustics caustics[MAX_LIGHT_GROUPS]; // One for each of `groups`.
    HostIrradianceCache cache;
    const bool *subset; // Or null. For measuring error: only these texels get light, and no path ends in the cache.

    SideJob probe_placing; // Until it has been finished, there are blocks for as many probes as there may be.
    bool probes_are_placed;
    uint32_t block_count;
    uint8_t *block_states;     // Each a BlockState.
    ProbeSums *probe_sums;     // For each probe, those of all its light, and then those of each light group.
    Float4 *probe_shadowmasks; // `shadowmask_count` for each probe.

    // These are from `spill`, and have an entry for each of the atlas's texels.
    DenoiserFeatures *features;
    GroupTexels groups[MAX_LIGHT_GROUPS];
    Float4 *shadowmasks[MAX_SHADOWMASKS];   // A channel that no light has is zero.
    Float4 *occlusion;                      // As a pass. Or null.
    uint32_t group_count, shadowmask_count; // The first is at least 1.
    uint32_t kept_channels; // A bit for each channel of the shadowmasks whose lights a partial rebake keeps.
};
#define NEW_TEXELS(cx, bake, type) SPILL_NEW(cx, &(bake)->spill, type, (bake)->atlas.texel_count)

#define FOR_EACH_GROUP(bake) \
    for (__auto_type group = &(bake)->groups[0]; group < (bake)->groups + (bake)->group_count; group++)

static inline bool adapts(const Bake *bake) { return bake->options.samples == LX_AUTO_SAMPLES; }
// allocation.c: the options' samples or, where texels choose their own, what stands for them everywhere else.
uint32_t base_samples(const Bake *bake);

// How many light groups are kept apart. With none, `group_count` is 1.
static inline uint32_t light_group_count(const Bake *bake) { return (uint32_t)bake->desc.groups.count; }

// bake.c. `bake` starts as all zeros, and is to be freed even after a failure. It takes over `desc`.
bool bake_open(Context *cx, Bake *bake, Device *device, SceneDesc *desc, const lx_bake_options *options);
bool bake_run(Context *cx, Bake *bake); // All three phases.
void bake_take_result(Bake *bake, BakeResult *result, lx_bake_report *report);
void bake_free_tracing_aids(Bake *bake); // `guide`, `caustics` and `cache`.
void bake_free_all_but_result(Bake *bake);
void bake_free(Bake *bake);

// tile_loop.c
typedef void (*TileJob)(void *user, const Tile *tile);
bool for_each_tile(Context *cx, Bake *bake, TileJob job, void *user); // On all threads.
uint32_t window_texels(const Bake *bake); // How many a pass may go over before it calls spill_trim().

bool fingerprint_bake(Context *cx, const Bake *bake, uint64_t *fingerprint); // fingerprint.c

// memory_use.c. Both come once the pages are laid out.
bool estimate_memory(Context *cx, const Bake *bake, uint64_t *bytes);
void tell_of_texel_limit(Context *cx, const Bake *bake, bool size_is_chosen);

// Lay out.

// visibility.c
typedef struct VisibleSides {
    // For each primitive of each mesh, the sides of its triangles that need texels. Null unless it is a doubleSided
    // receiver with REBAKE_UNWRAP.
    ARRAY(const uint8_t *) of_primitive;
    ARRAY(uint8_t *) blocks; // Into which those point.
} VisibleSides;
bool find_visible_sides(Context *cx, const Bake *bake, VisibleSides *visible);
void visible_sides_free(VisibleSides *visible);
// Leaves a mesh `doubted` only if light plainly reaches a side for which its lightmap has no place.
bool find_newly_lit(Context *cx, const Bake *bake, bool *doubted);

// choose_actions.c: gives each of `rebake`'s items its action, and later each traced lightmap its cache key.
bool choose_actions(Context *cx, Bake *bake);
bool is_receiver(const MeshInstance *instance);
bool takes_own_uvs(const Bake *bake, const RebakeItem *item);
bool record_cache_keys(Context *cx, Bake *bake);
bool hash_surroundings(Context *cx, Bake *bake); // surroundings.c, for choose_actions().

bool plan_light_groups(Context *cx, Bake *bake); // light_groups.c: lists them in `desc`, and sets `group_count`.
bool assign_shadowmask_channels(Context *cx, Bake *bake); // shadowmask_channels.c: also sets `shadowmask_count`.

// allocate_pages.c: makes `lighting` and its layout, from the rectangles that are kept and those of `packed`.
bool place_on_pages(Context *cx, Bake *bake, const Layout *packed);

// keep_texels.c, for place_on_pages(): copies what a rectangle of an earlier lightmap reads to one of `rebake.held`.
bool keep_texels(Context *cx, Bake *bake, const RebakeItem *item, uint32_t primitive, const AtlasRect *rect,
                 uint32_t page);

// receivers.c: makes `lighting`, with pages that have sizes but no texels, and each receiver's lightmap.
bool lay_out_receivers(Context *cx, Bake *bake);
float primitive_density(const MeshInstance *instance, const Primitive *primitive); // A factor; 0 for no lightmap.

// bake.c: all the above, and then `scene`, `atlas` and the blocks.
bool bake_lay_out(Context *cx, Bake *bake);

// probes.c. The first is for create_blocks(), and returns the most probes that there may be. They are placed while the
// texels are traced, and the second comes before anything needs them.
uint32_t start_placing_probes(Context *cx, Bake *bake);
bool finish_placing_probes(Context *cx, Bake *bake);

// Trace. Each takes the blocks that are wanted.

uint32_t shadowmask_samples(const Bake *bake); // texels.c
bool run_prepasses(Context *cx, Bake *bake);   // prepasses.c: fills `guide` and `caustics`.
bool trace_texels(Context *cx, Bake *bake);    // texels.c: fills `cache`, `features` and `passes`.
bool trace_probes(Context *cx, Bake *bake);    // probes.c: fills `probe_sums`.

// Filter.

// layers.c. A layer is one of the arrays that the filters treat alike, once the passes have been summed.
typedef enum LayerKind { LAYER_LIGHT, LAYER_DIRECTION, LAYER_SHADOWMASK, LAYER_OCCLUSION } LayerKind;
typedef struct Layer {
    Float4 **values; // Where the bake has it.
    LayerKind kind;
    uint32_t index; // Of its group, or among the shadowmasks.
} Layer;
typedef struct Layers {
    Layer at[2 * MAX_LIGHT_GROUPS + MAX_SHADOWMASKS + 1];
    uint32_t count;
} Layers;
Layers list_layers(Bake *bake);
// What a texel of a page keeps from an earlier bake. `within` counts from the page's first.
vec4 held_value(const Bake *bake, const Layer *layer, uint32_t page, uint32_t within);
bool texel_is_black(const Bake *bake, uint32_t texel); // No light reaches it, baked or mixed.

bool store_probes(Context *cx, Bake *bake);            // encode_probes.c
bool denoise_passes(Context *cx, Bake *bake);          // denoise.c
bool sum_passes(Context *cx, Bake *bake);              // sum_passes.c: turns `passes` into `light` and `direction`.
bool fill_invalid_texels(Context *cx, Bake *bake);     // invalid_texels.c
bool darken_at_uncut_walls(Context *cx, Bake *bake);   // uncut_walls.c
bool dilate(Context *cx, Bake *bake);                  // dilate.c
bool stitch_seams(Context *cx, Bake *bake);            // stitch_seams.c
bool warn_of_black_receivers(Context *cx, Bake *bake); // black_warnings.c
bool fill_pages(Context *cx, Bake *bake);              // encode_pages.c
float light_scale_for(float brightest);                // Light is divided by this, to fit half floats.

bool bake_reflections(Context *cx, Bake *bake); // reflections.c, once the pages and the probes are finished.

// The share of light that is not in shadow, from the two sums of shaders/bake/shadowmask.h.
static inline float shadowmask_ratio(Float4 sums) {
    return sums.y > 0 && isfinite(sums.y) ? saturate(sums.x / sums.y) : 0;
}

// A channel that no light has reads as unshadowed.
static inline void store_shadowmask(const Bake *bake, uint32_t index, Float4 mask, uint8_t bytes[4]) {
    for (uint32_t i = 0; i < 4; i++)
        bytes[i] =
            4 * index + i < bake->report.shadowmask_channels ? (uint8_t)lrintf(255 * saturate(unpack4(mask)[i])) : 255;
}

static inline uint32_t probe_samples(const Bake *bake) { return PATHS_A_TEXEL_PATH * base_samples(bake); }

static inline ProbeSums *sums_of_probe(const Bake *bake, uint32_t probe) {
    return &bake->probe_sums[(size_t)probe * (1 + light_group_count(bake))];
}

static inline uint32_t swap_of(const Bake *bake, const PrimitiveSide *side) {
    return bake->swaps.of_mesh[side->placed - bake->desc.meshes.at];
}

static inline bool show_swap(Context *cx, Bake *bake, uint32_t swap) {
    return lod_swaps_show(cx, &bake->swaps, swap, &bake->desc, &bake->scene);
}

static inline SceneOptions scene_options_of(const Bake *bake) {
    return (SceneOptions){
        .for_bake = true, .ray_max = bake->options.ray_max, .softness_degrees = bake->options.shadow_softness_degrees};
}
