#include "bake/trace/batch.h"

#define TILES_A_THREAD 2
#define MOST_IN_BATCH (1u << 20)
// A stepped bake's transfers share the bus with a game's frames, so its batches follow its ray budget.
#define LEAST_IN_STEPPED_BATCH (1u << 15)
#define BUDGET_RAYS_A_TEXEL 32

static size_t sums_a_texel(const Bake *bake) {
    return BAKE_PASSES * (size_t)(occlusion_layer(bake) + !!bake->occlusion);
}

static size_t part_sums_size(const Bake *bake) { return sizeof(Float4) * BAKE_PASSES * light_layers(bake); }

// Host and device.
static size_t bytes_a_texel(const Bake *bake) {
    return 2 * (sizeof(TexelSample) + sizeof(DenoiserFeatures) + sums_a_texel(bake) * sizeof(Float4)) +
           4 * sizeof(SampleDisk) +
           (adapts(bake) ? 2 * (sizeof(uint32_t) + sizeof(TexelPart)) + part_sums_size(bake) : 0);
}

void batch_free(TileBatch *batch) {
    buffer_free(&batch->texels);
    buffer_free(&batch->features);
    buffer_free(&batch->disks);
    buffer_free(&batch->sums);
    buffer_free(&batch->parts);
    buffer_free(&batch->part_sums);
    mem_free(batch->host_texels);
    mem_free(batch->host_features);
    mem_free(batch->host_sums);
    mem_free(batch->host_parts);
    mem_free(batch->counts.direct);
    mem_free(batch->counts.paths);
    array_free(&batch->tiles);
}

static bool make_room_for_parts(Context *cx, TileBatch *batch) {
    const Bake *bake = batch->bake;
    size_t parts = batch->part_capacity = maxu(batch->capacity, MOST_PARTS_A_TEXEL);
    batch->counts = (SampleCounts){NEW(cx, uint32_t, batch->capacity), NEW(cx, uint32_t, batch->capacity)};
    batch->host_parts = NEW(cx, TexelPart, parts);
    return batch->counts.direct && batch->counts.paths && batch->host_parts &&
           buffer_create(cx, bake->device, parts * sizeof(TexelPart), &batch->parts) &&
           buffer_create(cx, bake->device, parts * part_sums_size(bake), &batch->part_sums);
}

bool batch_open(Context *cx, TileBatch *batch, Bake *bake) {
    Device *device = bake->device;
    // Each thread should have tiles of its own to rasterize and store.
    uint32_t wanted = maxu(2 * device_info(device)->width,
                           pool_threads(cx->pool) * TILES_A_THREAD * ATLAS_TILE_SIZE * ATLAS_TILE_SIZE);
    uint64_t capacity = minu(wanted, MOST_IN_BATCH), stepped = bake->scheduler.ray_budget / BUDGET_RAYS_A_TEXEL;
    if (bake->scheduler.next_frame && capacity > stepped)
        capacity = maxu((uint32_t)stepped, minu(wanted, LEAST_IN_STEPPED_BATCH));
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
           buffer_create(cx, device, sums_a_texel(bake) * capacity * sizeof(Float4), &batch->sums) &&
           (!adapts(bake) || make_room_for_parts(cx, batch));
}

uint64_t batch_bytes(const TileBatch *batch) { return batch->capacity * (uint64_t)bytes_a_texel(batch->bake); }

void batch_lock(const TileBatch *batch) {
    os_mutex_lock(&batch->lock->mutex);
    if (batch->on_side_thread) batch->bake->scheduler.progress = NULL;
}

void batch_unlock(const TileBatch *batch) {
    batch->bake->scheduler.progress = batch->lock->progress;
    os_mutex_unlock(&batch->lock->mutex);
}

bool for_each_batched_tile(Context *cx, TileBatch *batch, Job job) {
    batch_unlock(batch);
    bool done = parallel_for(cx, batch->tiles.count, job, batch);
    batch_lock(batch);
    return done;
}

bool send_texels(Context *cx, const TileBatch *batch, size_t count) {
    return buffer_write(cx, &batch->texels, 0, batch->host_texels, count * sizeof(TexelSample)) &&
           buffer_clear(cx, &batch->sums);
}

bool fetch_features(Context *cx, const TileBatch *batch, size_t count) {
    return buffer_read(cx, &batch->features, 0, batch->host_features, count * sizeof(DenoiserFeatures));
}

bool fetch_sums(Context *cx, const TileBatch *batch, size_t count) {
    return fetch_features(cx, batch, count) &&
           buffer_read(cx, &batch->sums, 0, batch->host_sums, sums_a_texel(batch->bake) * count * sizeof(Float4)) &&
           gpu_scene_count_rays(cx, &batch->bake->scene, &batch->bake->report.rays);
}

TexelArgs args_for(const TileBatch *batch, uint32_t count, uint32_t layer) {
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

bool trace_samples(Context *cx, Bake *bake, const Work *work, uint32_t samples) {
    TexelArgs *args = work->args;
    args->sample_bits = bits_for(samples);
    return !samples || schedule_samples(cx, &bake->scheduler, work, samples, &args->first_sample, &args->end_sample);
}

bool bake_direct(Context *cx, Bake *bake, TexelArgs *args, uint32_t count, uint32_t samples) {
    uint32_t rays = gpu_scene_rays_per_vertex(&bake->scene, LIGHT_SAMPLES_PRIMARY);
    return trace_samples(cx, bake, WORK(bake->device, bake_direct, args, count, rays), samples);
}

bool bake_indirect(Context *cx, Bake *bake, TexelArgs *args, uint32_t count, uint32_t samples) {
    uint32_t rays = gpu_scene_rays_per_path(&bake->scene, bake->options.bounces);
    return trace_samples(cx, bake, WORK(bake->device, bake_indirect, args, count, rays), samples);
}
