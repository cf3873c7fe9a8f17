// Bakes the probe volume: places the probes, moves them out of walls, and gathers their light.
#include "bake/trace/blocks.h"
#include "bake/trace/probe_placement.h"
#include "shaders/bake/score_probe_positions.h"

#define FEWEST_PROBES 400
#define MOST_PROBES 32768
#define MOST_PARTS 16384
#define LEAST_SPACING 6.0f            // Texels.
#define MAX_INVERSE_DISTANCE 65504.0f // The largest half float.

bool place_probes(Context *cx, Bake *bake) {
    if (!bake->options.probes || !bake->options.samples) return true;
    ProbeVolume *volume = &bake->lighting->probes;
    uint32_t most = minu(maxu((uint32_t)(bake->report.page_texels / TEXELS_A_PROBE), FEWEST_PROBES), MOST_PROBES);
    float density = bake->report.texels_per_meter;
    if (!place_probe_grid(cx, &bake->desc, &bake->scene, most, density > 0 ? LEAST_SPACING / density : 0, volume))
        return false;
    bake->report.probes = volume->probe_count;
    bake->probe_sums = SPILL_NEW(cx, &bake->spill, ProbeSums, volume->probe_count);
    if (volume->probe_count) volume->lobes = NEW(cx, ProbeLobes, volume->probe_count);
    return bake->probe_sums && (volume->lobes || !volume->probe_count);
}

// A few probes would leave most of a GPU idle, so each is traced in parts. Their number goes by the whole volume, and
// so is the same in every shard.
static uint32_t parts_a_probe(const Bake *bake) {
    uint32_t parts = PATHS_A_TEXEL_PATH;
    while (parts > 1 && parts * bake->report.probes > MOST_PARTS) parts /= 2;
    return parts;
}

// The probes that are wanted.
typedef struct ProbeBatch {
    uint32_t count, parts;
    uint32_t *host_numbers;
    Float4 *host_places, *host_sums;
    Buffer numbers, places, sums;
    ProbeArgs args;
} ProbeBatch;

static void batch_free(ProbeBatch *batch) {
    mem_free(batch->host_numbers);
    mem_free(batch->host_places);
    mem_free(batch->host_sums);
    buffer_free(&batch->numbers);
    buffer_free(&batch->places);
    buffer_free(&batch->sums);
}

static bool move_out_of_walls(Context *cx, Bake *bake, ProbeBatch *batch) {
    uint32_t candidates = batch->count * PROBE_CANDIDATES;
    OWNED float *scores = NEW(cx, float, candidates);
    SCOPED(buffer_free) Buffer device_scores = {0};
    if (!scores || !buffer_create(cx, bake->device, candidates * sizeof *scores, &device_scores)) return false;
    batch->args.scores = device_scores.address;
    if (!schedule(cx, &bake->scheduler,
                  WORK(bake->device, score_probe_positions, &batch->args, candidates, SCORING_RAYS)) ||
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

static bool batch_open(Context *cx, const Bake *bake, ProbeBatch *batch) {
    const ProbeVolume *volume = &bake->lighting->probes;
    batch->parts = parts_a_probe(bake);
    batch->host_numbers = NEW(cx, uint32_t, volume->probe_count);
    batch->host_places = NEW(cx, Float4, volume->probe_count);
    batch->host_sums = NEW(cx, Float4, PROBE_SUMS * (size_t)volume->probe_count * batch->parts);
    if (!batch->host_numbers || !batch->host_places || !batch->host_sums) return false;
    for (uint32_t i = 0; i < volume->probe_count; i++) {
        if (bake->block_states[probe_block(bake, i)] != BLOCK_WANTED) continue;
        const Probe *probe = &volume->probes[i];
        batch->host_numbers[batch->count] = i;
        batch->host_places[batch->count++] = pack4(with_w(probe_position(probe), probe->spacing));
    }
    size_t count = batch->count;
    return buffer_upload(cx, bake->device, batch->host_numbers, count * sizeof(uint32_t), &batch->numbers) &&
           buffer_upload(cx, bake->device, batch->host_places, count * sizeof(Float4), &batch->places) &&
           buffer_create(cx, bake->device, PROBE_SUMS * count * batch->parts * sizeof(Float4), &batch->sums);
}

static void store_sums(Bake *bake, const ProbeBatch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        ProbeSums *probe = &bake->probe_sums[batch->host_numbers[i]];
        probe->place = batch->host_places[i];
        Float4 *sums = &batch->host_sums[i * batch->parts * PROBE_SUMS];
        for (size_t k = PROBE_SUMS; k < (size_t)batch->parts * PROBE_SUMS; k++)
            sums[k % PROBE_SUMS] = pack4(unpack4(sums[k % PROBE_SUMS]) + unpack4(sums[k]));
        for (size_t k = 0; k < PROBE_SUMS; k++)
            if (!isfinite(sums[k].x + sums[k].y + sums[k].z + sums[k].w)) sums[k] = (Float4){0};
        memcpy(probe->light, sums, sizeof probe->light);
        find_probe_lobes((const LobeSums *)&sums[SH_COEFFICIENTS], probe->lobes);
        bake->block_states[probe_block(bake, batch->host_numbers[i])] = BLOCK_TRACED;
    }
}

static uint32_t probe_samples(const Bake *bake) { return PATHS_A_TEXEL_PATH * bake->options.samples; }

bool trace_probes(Context *cx, Bake *bake) {
    if (!bake->report.probes) return true;
    SCOPED(batch_free) ProbeBatch batch = {0};
    if (!scheduler_announce(cx, &bake->scheduler, "probes", 0.88f) || !batch_open(cx, bake, &batch)) return false;
    spill_count(&bake->spill, bake->cache.light.size +
                                  2 * (uint64_t)batch.count *
                                      (PROBE_SUMS * sizeof(Float4) * batch.parts + PROBE_CANDIDATES * sizeof(float)));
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
                        .part_samples = probe_samples(bake) / batch.parts};
    uint32_t rays = gpu_scene_rays_per_path(&bake->scene, args->bounces);
    if (!move_out_of_walls(cx, bake, &batch) ||
        !schedule_samples(cx, &bake->scheduler, WORK(bake->device, bake_probes, args, batch.count * batch.parts, rays),
                          args->part_samples, &args->first_sample, &args->end_sample) ||
        !buffer_read(cx, &batch.sums, 0, batch.host_sums, batch.sums.size))
        return false;
    store_sums(bake, &batch);
    bake->report.paths += (uint64_t)batch.count * probe_samples(bake);
    return gpu_scene_count_rays(cx, &bake->scene, &bake->report.rays);
}

// Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps", 2001.
static vec3 irradiance_harmonic(const Bake *bake, uint32_t probe, int harmonic) {
    float cosine_lobe = harmonic == 0 ? 1 : harmonic < 4 ? 2.0f / 3 : 0.25f;
    return xyz(unpack4(bake->probe_sums[probe].light[harmonic])) *
           (4 * PI * cosine_lobe * bake->options.intensity / (float)probe_samples(bake));
}

// Irradiance / pi on a surface that faces it.
static vec3 lobe_light(const Bake *bake, uint32_t probe, uint32_t lobe) {
    return xyz(unpack4(bake->probe_sums[probe].lobes[lobe].light)) *
           (4 * bake->options.intensity / (float)probe_samples(bake));
}

static void store_halves(uint16_t halves[3], vec3 value) {
    for (int i = 0; i < 3; i++) halves[i] = (uint16_t)float_to_half(value[i]);
}

void store_probes(Bake *bake) {
    if (!bake->report.probes) return;
    ProbeVolume *volume = &bake->lighting->probes;
    float brightest = 0;
    for (uint32_t i = 0; i < volume->probe_count; i++)
        for (int k = 0; k < SH_COEFFICIENTS; k++)
            brightest = maxf(brightest, largest(abs3(irradiance_harmonic(bake, i, k))));
    float brightest_lobe = 0;
    for (uint32_t i = 0; i < volume->probe_count; i++)
        for (uint32_t k = 0; k < PROBE_LOBES; k++)
            brightest_lobe = maxf(brightest_lobe, largest(lobe_light(bake, i, k)));
    if (brightest_lobe == 0) mem_free(TAKE(volume->lobes));
    volume->scale = light_scale_for(maxf(brightest, brightest_lobe));

    const double *origin = bake->scene.origin;
    for (int axis = 0; axis < 3; axis++) volume->origin[axis] += (float)origin[axis];
    for (uint32_t i = 0; i < volume->probe_count; i++) {
        Float4 place = bake->probe_sums[i].place;
        volume->probes[i].position =
            (lx_vec3){(float)(place.x + origin[0]), (float)(place.y + origin[1]), (float)(place.z + origin[2])};
        for (int k = 0; k < SH_COEFFICIENTS; k++)
            store_halves(volume->probes[i].light[k], irradiance_harmonic(bake, i, k) / volume->scale);
        for (uint32_t k = 0; volume->lobes && k < PROBE_LOBES; k++) {
            vec4 mean = lobe_mean_direction(bake->probe_sums[i].lobes[k]);
            store_halves(volume->lobes[i].of[k].direction, xyz(mean));
            volume->lobes[i].of[k].inverse_distance = (uint16_t)float_to_half(minf(mean[3], MAX_INVERSE_DISTANCE));
            store_halves(volume->lobes[i].of[k].light, lobe_light(bake, i, k) / volume->scale);
        }
    }
}
