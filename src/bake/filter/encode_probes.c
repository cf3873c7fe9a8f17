// Turns the probes' sums into their records.
#include "bake/stages.h"
#include "base/pool.h"

#define MAX_INVERSE_DISTANCE 65504.0f // The largest half float.
#define PROBES_A_JOB 256

// Ramamoorthi and Hanrahan, "An Efficient Representation for Irradiance Environment Maps", 2001.
static vec3 irradiance_harmonic(const Bake *bake, const ProbeSums *sums, int harmonic) {
    float cosine_lobe = harmonic == 0 ? 1 : harmonic < 4 ? 2.0f / 3 : 0.25f;
    return xyz(unpack4(sums->light[harmonic])) *
           (4 * PI * cosine_lobe * bake->options.intensity / (float)probe_samples(bake));
}

// Irradiance / pi on a surface that faces it.
static vec3 lobe_light(const Bake *bake, const ProbeSums *sums, uint32_t lobe) {
    return xyz(unpack4(sums->lobes[lobe].light)) * (4 * bake->options.intensity / (float)probe_samples(bake));
}

static void store_halves(uint16_t halves[3], vec3 value) {
    for (int i = 0; i < 3; i++) halves[i] = (uint16_t)float_to_half(value[i]);
}

typedef struct Encoding {
    const Bake *bake;
    uint32_t layer;
    ProbeVolume *volume;
} Encoding;

static void store_probe(const Bake *bake, const ProbeSums *sums, uint32_t index, ProbeVolume *volume) {
    for (int k = 0; k < SH_COEFFICIENTS; k++)
        store_halves(volume->probes[index].light[k], irradiance_harmonic(bake, sums, k) / volume->scale);
    for (uint32_t k = 0; volume->lobes && k < PROBE_LOBES; k++) {
        lx_probe_lobe *lobe = &volume->lobes[index].of[k];
        vec4 mean = lobe_mean_direction(sums->lobes[k]);
        store_halves(lobe->direction, xyz(mean));
        lobe->inverse_distance = (uint16_t)float_to_half(minf(mean[3], MAX_INVERSE_DISTANCE));
        store_halves(lobe->light, lobe_light(bake, sums, k) / volume->scale);
    }
}

static bool store_run(Context *cx, void *user, size_t run) {
    (void)cx;
    const Encoding *job = user;
    uint32_t first = (uint32_t)run * PROBES_A_JOB, end = minu(first + PROBES_A_JOB, job->volume->probe_count);
    for (uint32_t i = first; i < end; i++)
        store_probe(job->bake, sums_of_probe(job->bake, i) + job->layer, i, job->volume);
    return true;
}

// `layer` is 0 for all light, and one more than its index for a light group. A black group gets no records.
static bool store_light(Context *cx, const Bake *bake, uint32_t layer, ProbeVolume *volume) {
    float brightest = 0, brightest_lobe = 0;
    for (uint32_t i = 0; i < volume->probe_count; i++) {
        const ProbeSums *sums = sums_of_probe(bake, i) + layer;
        for (int k = 0; k < SH_COEFFICIENTS; k++)
            brightest = maxf(brightest, largest(abs3(irradiance_harmonic(bake, sums, k))));
        for (uint32_t k = 0; k < PROBE_LOBES; k++)
            brightest_lobe = maxf(brightest_lobe, largest(lobe_light(bake, sums, k)));
    }
    if (layer && brightest == 0) return true;
    if (layer) volume->probes = COPY(cx, bake->lighting->probes.probes, volume->probe_count);
    if (brightest_lobe > 0) volume->lobes = NEW(cx, ProbeLobes, volume->probe_count);
    if (!volume->probes || (brightest_lobe > 0 && !volume->lobes)) return false;
    volume->scale = light_scale_for(maxf(brightest, brightest_lobe));
    return parallel_for(cx, (volume->probe_count + PROBES_A_JOB - 1) / PROBES_A_JOB, store_run,
                        &(Encoding){bake, layer, volume});
}

static bool store_shadowmasks(Context *cx, const Bake *bake, ProbeVolume *volume) {
    for (uint32_t k = 0; k < bake->shadowmask_count; k++) {
        uint8_t *bytes = volume->shadowmasks[k] = NEW(cx, uint8_t, 4 * (size_t)volume->probe_count);
        if (!bytes) return false;
        for (size_t i = 0; i < volume->probe_count; i++)
            store_shadowmask(bake, k, bake->probe_shadowmasks[i * bake->shadowmask_count + k], &bytes[4 * i]);
    }
    return true;
}

bool store_probes(Context *cx, Bake *bake) {
    if (!bake->report.probes) return true;
    ProbeVolume *volume = &bake->lighting->probes;
    const double *origin = bake->scene.origin;
    for (int axis = 0; axis < 3; axis++) volume->origin[axis] += (float)origin[axis];
    for (uint32_t i = 0; i < volume->probe_count; i++) {
        Float4 place = sums_of_probe(bake, i)->place;
        volume->probes[i].position =
            (lx_vec3){(float)(place.x + origin[0]), (float)(place.y + origin[1]), (float)(place.z + origin[2])};
    }
    if (!store_light(cx, bake, 0, volume) || !store_shadowmasks(cx, bake, volume) ||
        (light_group_count(bake) && !probes_add_groups(cx, bake->lighting)))
        return false;
    for (uint32_t i = 0; i < light_group_count(bake); i++)
        if (!store_light(cx, bake, 1 + i, &volume->groups[i])) return false;
    return true;
}
