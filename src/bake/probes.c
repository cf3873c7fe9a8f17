// Bakes the probe field: places the probes, moves them out of walls, and gathers their light.
#include "bake/probe_grid.h"
#include "bake/stages.h"
#include "kernels/judge_probe_places.h"

// With these, probes take about a sixteenth of a bake's paths.
#define TEXELS_A_PROBE 128
#define PATHS_A_TEXEL_PATH 8
#define FEWEST_PROBES 400
#define MOST_PROBES 32768
#define LEAST_SPACING 6.0f // Texels.

typedef struct Batch {
    uint32_t count;
    Float4 *host_places, *host_sums;
    Buffer places, sums;
    ProbeArgs args;
} Batch;

static void batch_free(Batch *batch) {
    mem_free(batch->host_places);
    mem_free(batch->host_sums);
    buffer_free(&batch->places);
    buffer_free(&batch->sums);
}

static bool move_out_of_walls(Context *cx, Bake *bake, Batch *batch) {
    uint32_t candidates = batch->count * PROBE_CANDIDATES;
    OWNED float *merits = NEW(cx, float, candidates);
    SCOPED(buffer_free) Buffer judged = {0};
    if (!merits || !buffer_create(cx, bake->device, candidates * sizeof *merits, &judged)) return false;
    batch->args.merits = judged.address;
    if (!schedule(cx, &bake->scheduler,
                  WORK(bake->device, judge_probe_places, &batch->args, candidates, JUDGING_RAYS)) ||
        !buffer_read(cx, &judged, 0, merits, judged.size))
        return false;

    for (uint32_t i = 0; i < batch->count; i++) {
        const float *own = &merits[(size_t)i * PROBE_CANDIDATES];
        uint32_t best = 0;
        for (uint32_t k = 1; k < PROBE_CANDIDATES; k++)
            if (own[k] > own[best]) best = k;
        vec4 place = unpack4(batch->host_places[i]);
        batch->host_places[i] = pack4(with_w(candidate_place(place, best), place[3]));
    }
    return buffer_write(cx, &batch->places, 0, batch->host_places, batch->places.size);
}

// Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps", 2001.
static float cosine_lobe(int harmonic) { return harmonic == 0 ? 1 : harmonic < 4 ? 2.0f / 3 : 0.25f; }

static void store_probes(const Bake *bake, const Batch *batch, uint32_t samples, ProbeField *field) {
    float share = 4 * PI * bake->options.intensity / (float)samples, brightest = 0;
    for (size_t i = 0; i < (size_t)batch->count * HARMONICS; i++) {
        vec3 light = xyz(unpack4(batch->host_sums[i])) * (share * cosine_lobe((int)(i % HARMONICS)));
        if (!isfinite(dot(light, splat3(1)))) light = splat3(0);
        batch->host_sums[i] = pack4(light);
        brightest = maxf(brightest, largest(abs3(light)));
    }
    field->scale = light_scale_for(brightest);
    for (int axis = 0; axis < 3; axis++) field->origin[axis] += (float)bake->scene.origin[axis];
    for (size_t i = 0; i < batch->count; i++) {
        Probe *probe = &field->probes[i];
        for (int axis = 0; axis < 3; axis++)
            probe->position[axis] = (float)(unpack4(batch->host_places[i])[axis] + bake->scene.origin[axis]);
        for (size_t k = 0; k < HARMONICS; k++)
            for (int channel = 0; channel < 3; channel++)
                probe->light[k][channel] =
                    (uint16_t)float_to_half(unpack4(batch->host_sums[i * HARMONICS + k])[channel] / field->scale);
    }
}

static bool trace_probes(Context *cx, Bake *bake, ProbeField *field) {
    size_t count = field->probe_count;
    SCOPED(batch_free)
    Batch batch = {.count = field->probe_count,
                   .host_places = NEW(cx, Float4, count),
                   .host_sums = NEW(cx, Float4, HARMONICS * count)};
    if (!batch.host_places || !batch.host_sums) return false;
    for (size_t i = 0; i < count; i++) {
        const Probe *probe = &field->probes[i];
        batch.host_places[i] = (Float4){probe->position[0], probe->position[1], probe->position[2], probe->spacing};
    }
    if (!buffer_upload(cx, bake->device, batch.host_places, count * sizeof(Float4), &batch.places) ||
        !buffer_create(cx, bake->device, HARMONICS * count * sizeof(Float4), &batch.sums))
        return false;

    ProbeArgs *args = &batch.args;
    *args = (ProbeArgs){.scene = bake->scene.address,
                        .places = batch.places.address,
                        .sums = batch.sums.address,
                        .seed = bake->options.seed,
                        .bounces = bake->options.bounces};
    uint32_t samples = PATHS_A_TEXEL_PATH * bake->options.samples;
    uint32_t rays = (args->bounces + 1) * device_scene_rays_a_vertex(&bake->scene, LAMPS_IN_BOUNCE);
    if (!move_out_of_walls(cx, bake, &batch) ||
        !schedule_samples(cx, &bake->scheduler, WORK(bake->device, gather_probes, args, batch.count, rays), samples,
                          &args->first_sample, &args->end_sample) ||
        !buffer_read(cx, &batch.sums, 0, batch.host_sums, batch.sums.size))
        return false;
    store_probes(bake, &batch, samples, field);
    bake->report.probes = batch.count;
    bake->report.paths += count * samples;
    return device_scene_count_rays(cx, &bake->scene, &bake->report.rays);
}

bool bake_probes(Context *cx, Bake *bake) {
    if (!bake->options.probes || !bake->options.samples) return true;
    ProbeField *field = &bake->lighting->probes;
    uint32_t most = minu(maxu((uint32_t)(bake->report.texels / TEXELS_A_PROBE), FEWEST_PROBES), MOST_PROBES);
    float density = bake->report.texels_per_meter;
    return scheduler_announce(cx, &bake->scheduler, "probes", 0.88f) &&
           place_probe_grid(cx, &bake->set, &bake->scene, most, density > 0 ? LEAST_SPACING / density : 0, field) &&
           (!field->probe_count || trace_probes(cx, bake, field));
}
