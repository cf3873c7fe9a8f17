// Captures each reflection probe's sharpest level, and prefilters the others from it.
#include "bake/reflections/steps.h"
#include "base/pool.h"
#include "shaders/bake/capture_reflections.h"
#include "shaders/bake/prefilter_reflections.h"

#define TEXELS_A_BATCH (1u << 18)
#define PATHS_A_CAPTURED_SAMPLE 16 // Of a lightmap's texel. The baked light that a sample reads has no noise.
#define MOST_SAMPLES 32
#define PREFILTER_RAYS 16 // A texel costs about as much as these.

// Some of the probes.
typedef struct Batch {
    Float4 *texels; // One level of each.
    RadianceNode *trees;
    Buffer on_device;
    const Reflections *reflections;
    uint32_t first, count, tree_size;
} Batch;

static void batch_free(Batch *batch) {
    mem_free(batch->texels);
    mem_free(batch->trees);
    buffer_free(&batch->on_device);
}

static bool capture(Context *cx, Bake *bake, Batch *batch) {
    const Reflections *reflections = batch->reflections;
    uint32_t count = batch->count * reflections->size * reflections->size;
    uint32_t samples = minu(1 + (base_samples(bake) - 1) / PATHS_A_CAPTURED_SAMPLE, MOST_SAMPLES);
    Float4 host_places[LX_MAX_REFLECTION_PROBES];
    for (uint32_t i = 0; i < batch->count; i++)
        host_places[i] = pack4(scene_point(bake, reflections->probes[batch->first + i].position));
    SCOPED(buffer_free) Buffer places = {0};
    if (!buffer_upload(cx, bake->device, host_places, batch->count * sizeof(Float4), &places) ||
        !buffer_clear(cx, &batch->on_device))
        return false;
    CaptureArgs args = {.scene = bake->scene.address,
                        .places = places.address,
                        .sums = batch->on_device.address,
                        .size = reflections->size,
                        .seed = bake->options.seed};
    uint32_t rays = gpu_scene_rays_per_path(&bake->scene, MIRROR_BOUNCES);
    if (!schedule_samples(cx, &bake->scheduler, WORK(bake->device, capture_reflections, &args, count, rays), samples,
                          &args.first_sample, &args.end_sample) ||
        !buffer_read(cx, &batch->on_device, 0, batch->texels, count * sizeof(Float4)))
        return false;
    for (Float4 *texel = batch->texels; texel < batch->texels + count; texel++)
        *texel = isfinite(texel->x + texel->y + texel->z) ? pack4(unpack4(*texel) / (float)samples) : (Float4){0};
    return true;
}

// Returns the sum of its texels' directions, weighted by their light. Where there is none, their solid angle decides.
static vec3 build_node(const Float4 *texels, uint32_t size, ReflectionLevel square, RadianceNode *tree, uint32_t at) {
    vec4 sum = {0};
    vec3 centroid = {0};
    if (square.side == 1) {
        uint32_t texel = square.y * size + square.x;
        sum = with_w(unpack4(texels[texel]), 1) * texel_solid_angle(texel, size);
        centroid = normalize(octahedron_point(texel, size, vec2(0, 0))) * (luminance(sum) + 1e-12f * sum[3]);
    }
    for (uint32_t i = 0, half = square.side / 2; half && i < 4; i++) {
        uint32_t child = RADIANCE_ROOTS + 4 * at + i;
        ReflectionLevel quarter = {square.x + i % 2 * half, square.y + i / 2 * half, half};
        centroid += build_node(texels, size, quarter, tree, child);
        sum += with_w(unpack3(tree[child].flux), tree[child].solid_angle);
    }
    vec3 direction = normalize(centroid / largest(abs3(centroid)));
    tree[at] = (RadianceNode){pack3(sum), sum[3], pack3(direction), square.side == 1 ? 0 : sqrtf(sum[3])};
    return centroid;
}

static bool build_tree(Context *cx, void *user, size_t probe) {
    (void)cx;
    const Batch *batch = user;
    uint32_t size = batch->reflections->size, side = size / RADIANCE_ROOTS_A_SIDE;
    for (uint32_t root = 0; root < RADIANCE_ROOTS; root++) {
        ReflectionLevel square = {root % RADIANCE_ROOTS_A_SIDE * side, root / RADIANCE_ROOTS_A_SIDE * side, side};
        build_node(&batch->texels[probe * size * size], size, square, &batch->trees[probe * batch->tree_size], root);
    }
    return true;
}

static void copy_level(const Batch *batch, uint32_t level, Float3 *image) {
    const Float4 *texel = batch->texels;
    for (uint32_t i = 0; i < batch->count; i++) {
        ReflectionLevel square = reflection_level(batch->reflections, batch->first + i, level);
        for (size_t y = square.y; y < square.y + square.side; y++)
            for (size_t x = square.x; x < square.x + square.side; x++)
                image[y * batch->reflections->width + x] = pack3(unpack4(*texel++));
    }
}

static bool prefilter(Context *cx, Bake *bake, Batch *batch, Float3 *image) {
    SCOPED(buffer_free) Buffer trees = {0};
    if (!parallel_for(cx, batch->count, build_tree, batch) ||
        !buffer_borrow(cx, bake->device, batch->trees, sizeof(RadianceNode) * batch->count * batch->tree_size, &trees))
        return false;
    for (uint32_t level = 1; level < LX_REFLECTION_LEVELS; level++) {
        uint32_t side = reflection_level(batch->reflections, 0, level).side, count = batch->count * side * side;
        PrefilterArgs args = {trees.address, batch->on_device.address, batch->tree_size, side,
                              (float)level / (LX_REFLECTION_LEVELS - 1)};
        if (!schedule(cx, &bake->scheduler, WORK(bake->device, prefilter_reflections, &args, count, PREFILTER_RAYS)) ||
            !buffer_read(cx, &batch->on_device, 0, batch->texels, count * sizeof(Float4)))
            return false;
        copy_level(batch, level, image);
    }
    return true;
}

static bool is_black(const Batch *batch) {
    for (size_t i = 0; i < (size_t)batch->count * batch->reflections->size * batch->reflections->size; i++)
        if (largest(unpack4(batch->texels[i])) > 0) return false;
    return true;
}

bool capture_radiance(Context *cx, Bake *bake, const Reflections *reflections, Float3 *image) {
    uint32_t texels = reflections->size * reflections->size;
    uint32_t most = minu(maxu(TEXELS_A_BATCH / texels, 1), reflections->probe_count);
    SCOPED(batch_free) Batch batch = {.reflections = reflections, .tree_size = (4 * texels - RADIANCE_ROOTS) / 3};
    batch.texels = NEW(cx, Float4, (size_t)most * texels);
    batch.trees = NEW(cx, RadianceNode, (size_t)most * batch.tree_size);
    if (!batch.texels || !batch.trees ||
        !buffer_create(cx, bake->device, sizeof(Float4) * most * texels, &batch.on_device))
        return false;
    for (; batch.first < reflections->probe_count; batch.first += batch.count) {
        batch.count = minu(most, reflections->probe_count - batch.first);
        if (!capture(cx, bake, &batch)) return false;
        if (is_black(&batch)) continue;
        copy_level(&batch, 0, image);
        if (!prefilter(cx, bake, &batch, image)) return false;
    }
    return true;
}
