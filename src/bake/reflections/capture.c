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
    Float3 *image;
    uint32_t first, count, tree_size;
    uint32_t samples; // Of a captured texel.
    atomic_bool is_lit;
} Batch;

static void batch_free(Batch *batch) {
    mem_free(batch->texels);
    mem_free(batch->trees);
    buffer_free(&batch->on_device);
}

static void copy_rows(const Batch *batch, uint32_t probe, uint32_t level, uint32_t first, uint32_t end) {
    ReflectionLevel square = reflection_level(batch->reflections, batch->first + probe, level);
    for (size_t y = first; y < end; y++) {
        const Float4 *from = &batch->texels[((size_t)probe * square.side + y) * square.side];
        Float3 *to = &batch->image[(square.y + y) * batch->reflections->width + square.x];
        for (size_t x = 0; x < square.side; x++) to[x] = pack3(unpack4(from[x]));
    }
}

// A band is the texels of one row of a probe's roots.
static bool average_band(Context *cx, void *user, size_t band) {
    (void)cx;
    Batch *batch = user;
    uint32_t size = batch->reflections->size, rows = size / RADIANCE_ROOTS_A_SIDE,
             first = band % RADIANCE_ROOTS_A_SIDE * rows;
    bool is_lit = false;
    for (Float4 *texel = &batch->texels[band * rows * size], *end = texel + (size_t)rows * size; texel < end; texel++) {
        *texel =
            isfinite(texel->x + texel->y + texel->z) ? pack4(unpack4(*texel) / (float)batch->samples) : (Float4){0};
        is_lit |= largest(unpack4(*texel)) > 0;
    }
    if (is_lit) batch->is_lit = true;
    copy_rows(batch, (uint32_t)band / RADIANCE_ROOTS_A_SIDE, 0, first, first + rows);
    return true;
}

static bool capture(Context *cx, Bake *bake, Batch *batch) {
    const Reflections *reflections = batch->reflections;
    uint32_t count = batch->count * reflections->size * reflections->size;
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
    batch->is_lit = false;
    return schedule_samples(cx, &bake->scheduler, WORK(bake->device, capture_reflections, &args, count, rays),
                            batch->samples, &args.first_sample, &args.end_sample) &&
           buffer_read(cx, &batch->on_device, 0, batch->texels, count * sizeof(Float4)) &&
           parallel_for(cx, (size_t)batch->count * RADIANCE_ROOTS_A_SIDE, average_band, batch);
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

static bool build_band(Context *cx, void *user, size_t band) {
    (void)cx;
    const Batch *batch = user;
    size_t probe = band / RADIANCE_ROOTS_A_SIDE;
    uint32_t size = batch->reflections->size, side = size / RADIANCE_ROOTS_A_SIDE, row = band % RADIANCE_ROOTS_A_SIDE;
    for (uint32_t column = 0; column < RADIANCE_ROOTS_A_SIDE; column++)
        build_node(&batch->texels[probe * size * size], size, (ReflectionLevel){column * side, row * side, side},
                   &batch->trees[probe * batch->tree_size], row * RADIANCE_ROOTS_A_SIDE + column);
    return true;
}

static bool prefilter(Context *cx, Bake *bake, Batch *batch) {
    SCOPED(buffer_free) Buffer trees = {0};
    if (!parallel_for(cx, (size_t)batch->count * RADIANCE_ROOTS_A_SIDE, build_band, batch) ||
        !buffer_borrow(cx, bake->device, batch->trees, sizeof(RadianceNode) * batch->count * batch->tree_size, &trees))
        return false;
    for (uint32_t level = 1; level < LX_REFLECTION_LEVELS; level++) {
        uint32_t side = reflection_level(batch->reflections, 0, level).side, count = batch->count * side * side;
        PrefilterArgs args = {trees.address, batch->on_device.address, batch->tree_size, side,
                              (float)level / (LX_REFLECTION_LEVELS - 1)};
        if (!schedule(cx, &bake->scheduler, WORK(bake->device, prefilter_reflections, &args, count, PREFILTER_RAYS)) ||
            !buffer_read(cx, &batch->on_device, 0, batch->texels, count * sizeof(Float4)))
            return false;
        for (uint32_t probe = 0; probe < batch->count; probe++) copy_rows(batch, probe, level, 0, side);
    }
    return true;
}

bool capture_radiance(Context *cx, Bake *bake, const Reflections *reflections, Float3 *image) {
    uint32_t texels = reflections->size * reflections->size;
    uint32_t most = minu(maxu(TEXELS_A_BATCH / texels, 1), reflections->probe_count);
    SCOPED(batch_free)
    Batch batch = {.reflections = reflections,
                   .image = image,
                   .tree_size = (4 * texels - RADIANCE_ROOTS) / 3,
                   .samples = minu(1 + (base_samples(bake) - 1) / PATHS_A_CAPTURED_SAMPLE, MOST_SAMPLES)};
    batch.texels = NEW(cx, Float4, (size_t)most * texels);
    batch.trees = NEW(cx, RadianceNode, (size_t)most * batch.tree_size);
    if (!batch.texels || !batch.trees ||
        !buffer_create(cx, bake->device, sizeof(Float4) * most * texels, &batch.on_device))
        return false;
    for (; batch.first < reflections->probe_count; batch.first += batch.count) {
        batch.count = minu(most, reflections->probe_count - batch.first);
        if (!capture(cx, bake, &batch) || (batch.is_lit && !prefilter(cx, bake, &batch))) return false;
    }
    return true;
}
