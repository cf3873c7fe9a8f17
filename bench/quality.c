// The error of bakes with different settings, and what their texels and irradiance cache cost.
//
//     bench_quality SCENE.glb cpu|gpu TEXELS_A_METRE BOUNCES|all SETTING...
//
// A density of 0 is automatic. Settings take effect in order: `samples=N` and `noise=PERCENT` each make a bake, and
// `denoise=off|builtin` holds for those after it.
#include "converged.h"

#include "bake/trace/allocation.h"
#include "shaders/bake/atrous.h"

static const char *value_of(const char *setting, const char *key) {
    return strncmp(setting, key, strlen(key)) ? NULL : setting + strlen(key);
}

extern float (*allocation_dump)[12];
static void dump(Bench *bench, const Truth *truth, const char *path) {
    FILE *file = fopen(path, "wb");
    vec3 *readings = read_passes(bench);
    for (size_t i = 0; i < bench->subset.count; i++) {
        float scale = brightness(truth, i) + truth->floor;
        float row[2] = {dot(readings[i] - truth->halves[0][i], readings[i] - truth->halves[1][i]) / square(scale),
                        brightness(truth, i) / truth->floor};
        fwrite(row, sizeof row, 1, file);
        fwrite(allocation_dump[bench->subset.at[i]], sizeof *allocation_dump, 1, file);
    }
    fclose(file);
    mem_free(readings);
}

// Tolerances for bounced light at six levels, a factor for emission and one for direct light, the edge's, and the rate.
static double filter_error(Bench *bench, const Truth *truth, const Buffer *raw, const Buffer *work, const float *p) {
    Bake *bake = &bench->bake;
    Context *cx = &bench->app->cx;
    size_t n = bake->atlas.texel_count;
    for (uint32_t pass = 0; pass <= PASS_INDIRECT; pass++) {
        if (!bake->groups[0].passes[pass] || (!pass && !has(bake->scene.root.flags, SCENE_HAS_STOCHASTIC_LIGHTS)))
            continue;
        Float4 *w = work->address, *source = (Float4 *)raw->address + pass * n;
        DenoiseArgs a = {(DenoiserFeatures *)((Float4 *)raw->address + 3 * n),
                         (Neighbors *)(w + 2 * n),
                         (Neighbors *)(w + 3 * n),
                         source,
                         w + n,
                         .rate = p[9]};
        for (int level = 0; level < 6; level++) {
            check(bench, device_run(cx, bake->device, level ? KERNEL_atrous_widen : KERNEL_atrous_connect, &a, sizeof a,
                                    (uint32_t)n));
            if (level) SWAP(a.neighbors, a.wider_neighbors);
            a.energies = (Float4 *)a.wider_neighbors;
            a.tolerance = p[level] * (pass == PASS_EMISSION ? p[6] : pass == PASS_DIRECT ? p[7] : 1);
            a.edge_tolerance = p[8] * a.tolerance;
            for (int i = 0; i < 2; i++) {
                check(bench, RUN_KERNEL(cx, bake->device, atrous_variance, &a, (uint32_t)n) &&
                                 RUN_KERNEL(cx, bake->device, atrous_filter, &a, (uint32_t)n));
                if (a.pass == source) a.pass = w;
                SWAP(a.pass, a.smoothed);
            }
        }
        check(bench, buffer_read(cx, work, 0, bake->groups[0].passes[pass], n * sizeof(Float4)));
    }
    return 100 * error_of(bench, truth, read_passes(bench)).capped;
}

static void tune_filter(Bench *bench, const Truth *truth) {
    Bake *bake = &bench->bake;
    Context *cx = &bench->app->cx;
    size_t n = bake->atlas.texel_count;
    retrace(bench);
    SCOPED(buffer_free) Buffer raw = {0};
    SCOPED(buffer_free) Buffer work = {0};
    check(bench, buffer_create(cx, bake->device, n * (48 + sizeof(DenoiserFeatures)), &raw) &&
                     buffer_create(cx, bake->device, n * 64, &work) &&
                     buffer_write(cx, &raw, n * 48, bake->features, n * sizeof(DenoiserFeatures)));
    for (uint32_t pass = 0; pass <= PASS_INDIRECT; pass++)
        if (bake->groups[0].passes[pass])
            check(bench, buffer_write(cx, &raw, pass * n * 16, bake->groups[0].passes[pass], n * 16));
    float p[10] = {3.5f, 3.5f, 3.5f, 3.5f, 3.5f, 0.5f, 0.3f, 0.3f, 0.45f, 0.17f};
    double best = filter_error(bench, truth, &raw, &work, p);
    printf("filter %.3f\n", best);
    static const int order[] = {6, 8, 2, 3, 1, 0, 4, 5, 7, 9};
    for (int round = 0; round < 1; round++) {
        for (int k = 0; k < 10; k++) {
            int i = order[k];
            float was = p[i], chosen = was, step = i == 9 ? 1.2f : round ? 1.6f : 2.2f;
            for (int way = 0; way < 2 && chosen == was; way++) {
                p[i] = way ? was / step : was * step;
                double error = filter_error(bench, truth, &raw, &work, p);
                if (error < 0.998 * best) best = error, chosen = p[i];
            }
            p[i] = chosen;
            printf(" p%d=%.2f:%.3f", i, chosen, best);
        }
        printf(" shift %+.2f\n", 100 * error_of(bench, truth, read_passes(bench)).shift);
    }
}

static void apply(Bench *bench, const Truth *truth, const char *setting) {
    lx_bake_options *options = &bench->bake.options;
    const char *samples = value_of(setting, "samples="), *noise = value_of(setting, "noise="),
               *denoise = value_of(setting, "denoise=");
    if (setting[0] == 't') {
        tuning[strtoul(setting + 1, NULL, 10)] = strtof(strchr(setting, '=') + 1, NULL);
        printf("%s ", setting);
        return;
    }
    if (value_of(setting, "filter")) return tune_filter(bench, truth);
    if (value_of(setting, "dump=")) return dump(bench, truth, setting + 5);
    if (!strcmp(setting, "default")) return (void)measure(bench, truth);
    check(bench,
          samples || noise || denoise || fail(&bench->app->cx, LX_ERROR_INVALID_ARGUMENT, "%s is no setting", setting));
    if (denoise) {
        options->denoise = strcmp(denoise, "off") ? LX_DENOISE_BUILTIN : LX_DENOISE_OFF;
        return;
    }
    options->samples = samples ? (uint32_t)strtoul(samples, NULL, 10) : LX_AUTO_SAMPLES;
    if (noise) options->noise_percent = strtof(noise, NULL);
    require(bench->app, lx_check_bake_options(bench->app, options));
    measure(bench, truth);
}

int main(int count, char **words) {
    if (count < 6)
        return fputs("usage: bench_quality SCENE.glb cpu|gpu TEXELS_A_METRE BOUNCES|all SETTING...\n", stderr), 2;
    Bench bench;
    uint32_t bounces = strcmp(words[4], "all") ? (uint32_t)strtoul(words[4], NULL, 10) : LX_ALL_BOUNCES;
    bench_open(&bench, words[1], words[2], strtof(words[3], NULL), bounces);
    choose_subset(&bench, NULL);
    if (getenv("CAPPED")) allocation_dump = calloc(bench.bake.atlas.texel_count, sizeof *allocation_dump);
    Truth truth = converge(&bench, getenv("KEEP"));
    keep_lit(&bench, &truth, 1);
    for (int i = 5; i < count; i++) apply(&bench, &truth, words[i]);
    bench_close(&bench, &truth, 1);
    return 0;
}
