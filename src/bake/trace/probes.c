// Bakes the probe volume: places the probes, moves them out of walls, and gathers their light.
#include "bake/trace/blocks.h"
#include "bake/trace/probe_placement.h"
#include "base/pool.h"
#include "shaders/bake/join_probe_parts.h"
#include "shaders/bake/score_probe_positions.h"

#define FEWEST_PROBES 400
#define MOST_PROBES 32768
#define MOST_PARTS 131072
#define LEAST_PARTS_AT_ONCE 16384
#define LEAST_SPACING 6.0f // Texels.

static uint32_t most_probes(const Bake *bake) {
    if (!bake->options.probes || !bake->options.samples) return 0;
    return minu(maxu((uint32_t)(bake->report.page_texels / TEXELS_A_PROBE), FEWEST_PROBES), MOST_PROBES);
}

static bool place_probes(Context *cx, void *user) {
    const Bake *bake = user;
    float density = bake->report.texels_per_meter;
    return place_probe_grid(cx, &bake->desc, &bake->scene, most_probes(bake), density > 0 ? LEAST_SPACING / density : 0,
                            &bake->lighting->probes);
}

uint32_t start_placing_probes(Context *cx, Bake *bake) {
    bake->probes_are_placed = !most_probes(bake);
    if (most_probes(bake)) side_job_start(cx, &bake->probe_placing, place_probes, bake);
    if (bake->swaps.count > 1) side_job_wait(&bake->probe_placing); // Swapping levels of detail changes the scene.
    return most_probes(bake);
}

bool finish_placing_probes(Context *cx, Bake *bake) {
    if (bake->probes_are_placed) return true;
    if (!side_job_finish(cx, &bake->probe_placing)) return false;
    const ProbeVolume *volume = &bake->lighting->probes;
    bake->report.probes = volume->probe_count;
    bake->block_count = probe_block(bake, volume->probe_count + PROBES_A_BLOCK - 1);
    bake->probe_sums =
        SPILL_NEW(cx, &bake->spill, ProbeSums, (1 + (size_t)light_group_count(bake)) * volume->probe_count);
    bake->probe_shadowmasks = SPILL_NEW(cx, &bake->spill, Float4, (size_t)bake->shadowmask_count * volume->probe_count);
    return bake->probes_are_placed = bake->probe_sums && bake->probe_shadowmasks;
}

// A few probes would leave most of a GPU idle, so each is traced in parts. Their number goes by the whole volume, and
// so is the same in every shard.
static uint32_t parts_a_probe(const Bake *bake) {
    uint32_t parts = PATHS_A_TEXEL_PATH;
    while (parts > 1 && parts * bake->report.probes > MOST_PARTS) parts /= 2;
    return parts;
}

// The probes that are wanted, of a run of blocks.
typedef struct ProbeBatch {
    uint32_t count, parts, layers; // The sums have a layer for all light, and then one for each light group.
    uint32_t *host_numbers;
    Float4 *host_places, *host_sums;
    Buffer numbers, places, sums, joined_sums;
    ProbeArgs args;
} ProbeBatch;

static void batch_free(ProbeBatch *batch) {
    mem_free(batch->host_numbers);
    mem_free(batch->host_places);
    mem_free(batch->host_sums);
    buffer_free(&batch->numbers);
    buffer_free(&batch->places);
    buffer_free(&batch->sums);
    buffer_free(&batch->joined_sums);
}

static bool score_candidates(Context *cx, Bake *bake, ProbeBatch *batch, uint32_t candidates) {
    batch->args.candidates = candidates;
    return schedule(cx, &bake->scheduler,
                    WORK(bake->device, score_probe_positions, &batch->args, batch->count * candidates, SCORING_RAYS));
}

static bool move_out_of_walls(Context *cx, Bake *bake, ProbeBatch *batch) {
    uint32_t candidates = batch->count * PROBE_CANDIDATES;
    OWNED float *scores = NEW(cx, float, candidates);
    SCOPED(buffer_free) Buffer device_scores = {0};
    if (!scores || !buffer_create(cx, bake->device, candidates * sizeof *scores, &device_scores)) return false;
    batch->args.scores = device_scores.address;
    if (!score_candidates(cx, bake, batch, 1) || !score_candidates(cx, bake, batch, PROBE_CANDIDATES) ||
        !buffer_read(cx, &device_scores, 0, scores, device_scores.size))
        return false;

    for (uint32_t i = 0; i < batch->count; i++) {
        const float *own = &scores[(size_t)i * PROBE_CANDIDATES];
        uint32_t best = 0;
        for (uint32_t k = 1; k < PROBE_CANDIDATES; k++)
            if (own[k] > own[best]) best = k;
        vec4 place = unpack4(batch->host_places[i]);
        batch->host_places[i] = pack4(with_w(candidate_place(place, best), place[3]));
    }
    return buffer_write(cx, &batch->places, 0, batch->host_places, batch->places.size);
}

static bool batch_open(Context *cx, const Bake *bake, uint32_t first, uint32_t end, ProbeBatch *batch) {
    batch->parts = parts_a_probe(bake);
    batch->layers = 1 + light_group_count(bake);
    batch->host_numbers = NEW(cx, uint32_t, end - first);
    batch->host_places = NEW(cx, Float4, end - first);
    if (!batch->host_numbers || !batch->host_places) return false;
    for (uint32_t i = first; i < end; i++) {
        if (bake->block_states[probe_block(bake, i)] != BLOCK_WANTED) continue;
        const Probe *probe = &bake->lighting->probes.probes[i];
        batch->host_numbers[batch->count] = i;
        batch->host_places[batch->count++] = pack4(with_w(probe_position(probe), probe->spacing));
    }
    size_t count = batch->count, sums = PROBE_SUMS * count * batch->layers;
    batch->host_sums = NEW(cx, Float4, sums);
    return batch->host_sums &&
           buffer_upload(cx, bake->device, batch->host_numbers, count * sizeof(uint32_t), &batch->numbers) &&
           buffer_upload(cx, bake->device, batch->host_places, count * sizeof(Float4), &batch->places) &&
           buffer_create(cx, bake->device, batch->parts * sums * sizeof(Float4), &batch->sums) &&
           buffer_create(cx, bake->device, sums * sizeof(Float4), &batch->joined_sums);
}

static bool fetch_sums(Context *cx, Bake *bake, const ProbeBatch *batch) {
    JoinProbeArgs args = {batch->sums.address, batch->joined_sums.address, batch->parts, PROBE_SUMS};
    uint32_t count = PROBE_SUMS * batch->count * batch->layers;
    return schedule(cx, &bake->scheduler, WORK(bake->device, join_probe_parts, &args, count, 1)) &&
           buffer_read(cx, &batch->joined_sums, 0, batch->host_sums, batch->joined_sums.size);
}

static void store_layer(Float4 *sums, ProbeSums *probe) {
    for (size_t k = 0; k < PROBE_SUMS; k++)
        if (!isfinite(sums[k].x + sums[k].y + sums[k].z + sums[k].w)) sums[k] = (Float4){0};
    memcpy(probe->light, sums, sizeof probe->light);
    find_probe_lobes((const LobeSums *)&sums[SH_COEFFICIENTS], probe->lobes);
}

typedef struct TracedProbes {
    const Bake *bake;
    const ProbeBatch *batch;
} TracedProbes;

static bool store_probe_sums(Context *cx, void *user, size_t index) {
    (void)cx;
    const ProbeBatch *batch = ((const TracedProbes *)user)->batch;
    ProbeSums *probe = sums_of_probe(((const TracedProbes *)user)->bake, batch->host_numbers[index]);
    probe->place = batch->host_places[index];
    for (size_t layer = 0; layer < batch->layers; layer++)
        store_layer(&batch->host_sums[(layer * batch->count + index) * PROBE_SUMS], &probe[layer]);
    return true;
}

static bool store_sums(Context *cx, Bake *bake, const ProbeBatch *batch) {
    if (!parallel_for(cx, batch->count, store_probe_sums, &(TracedProbes){bake, batch})) return false;
    for (size_t i = 0; i < batch->count; i++)
        bake->block_states[probe_block(bake, batch->host_numbers[i])] = BLOCK_TRACED;
    return true;
}

// It comes before the light, and leaves the sums clear for that.
static bool trace_shadowmasks(Context *cx, Bake *bake, ProbeBatch *batch) {
    ProbeArgs *args = &batch->args;
    for (uint32_t channel = 0; channel < bake->report.shadowmask_channels; channel++) {
        args->shadowmask_channel = 1 + channel;
        if (!schedule_samples(cx, &bake->scheduler, WORK(bake->device, bake_probe_shadowmask, args, batch->count, 1),
                              shadowmask_samples(bake), &args->first_sample, &args->end_sample) ||
            !buffer_read(cx, &batch->sums, 0, batch->host_sums, batch->count * sizeof(Float4)) ||
            !buffer_clear(cx, &batch->sums))
            return false;
        for (uint32_t i = 0; i < batch->count; i++) {
            Float4 *mask =
                &bake->probe_shadowmasks[(size_t)batch->host_numbers[i] * bake->shadowmask_count + channel / 4];
            vec4 channels = unpack4(*mask);
            channels[channel % 4] = shadowmask_ratio(batch->host_sums[i]);
            *mask = pack4(channels);
        }
    }
    return true;
}

// Of a batch, on the host and the device.
static uint64_t probe_bytes(const Bake *bake) {
    uint64_t sums = (uint64_t)PROBE_SUMS * (parts_a_probe(bake) + 2) * (1 + light_group_count(bake));
    return sums * sizeof(Float4) + 2 * sizeof(float) * PROBE_CANDIDATES;
}

static bool trace_batch(Context *cx, Bake *bake, uint32_t first, uint32_t end) {
    SCOPED(batch_free) ProbeBatch batch = {0};
    if (!batch_open(cx, bake, first, end, &batch)) return false;
    spill_count(&bake->spill, bake->cache.light.size + batch.count * probe_bytes(bake));
    ProbeArgs *args = &batch.args;
    *args = (ProbeArgs){.scene = bake->scene.address,
                        .numbers = batch.numbers.address,
                        .places = batch.places.address,
                        .sums = batch.sums.address,
                        .cache = bake->cache.on_device.address,
                        .guide = bake->guide.root.address,
                        .seed = bake->options.seed,
                        .bounces = bake->options.bounces,
                        .parts = batch.parts,
                        .part_samples = probe_samples(bake) / batch.parts,
                        .groups = light_group_count(bake),
                        .layer_size = batch.count * batch.parts};
    uint32_t rays = gpu_scene_rays_per_path(&bake->scene, args->bounces);
    if (!move_out_of_walls(cx, bake, &batch) || !trace_shadowmasks(cx, bake, &batch) ||
        !schedule_samples(cx, &bake->scheduler, WORK(bake->device, bake_probes, args, batch.count * batch.parts, rays),
                          args->part_samples, &args->first_sample, &args->end_sample) ||
        !fetch_sums(cx, bake, &batch) || !store_sums(cx, bake, &batch))
        return false;
    bake->report.paths += (uint64_t)batch.count * probe_samples(bake);
    return gpu_scene_count_rays(cx, &bake->scene, &bake->report.rays);
}

bool trace_probes(Context *cx, Bake *bake) {
    if (!finish_placing_probes(cx, bake)) return false;
    uint32_t count = bake->report.probes;
    uint64_t block_bytes = PROBES_A_BLOCK * probe_bytes(bake);
    uint32_t filling =
        maxu(device_info(bake->device)->width, LEAST_PARTS_AT_ONCE) / (parts_a_probe(bake) * PROBES_A_BLOCK);
    uint32_t at_once = PROBES_A_BLOCK * maxu((uint32_t)smaller_size(bake->spill.reserve / block_bytes, filling), 1);
    for (uint32_t first = 0; first < count; first += at_once)
        if (!scheduler_announce(cx, &bake->scheduler, "probes", 0.88f) ||
            !trace_batch(cx, bake, first, minu(first + at_once, count)))
            return false;
    return true;
}
