// The error of bakes with different settings, and what their texels and irradiance cache cost.
//
//     bench_quality SCENE.glb cpu|gpu TEXELS_A_METRE BOUNCES|all SETTING...
//
// A density of 0 is automatic. Settings take effect in order: `samples=N` and `noise=PERCENT` each make a bake, and
// `denoise=off|builtin` holds for those after it.
#include "converged.h"

#include "bake/trace/allocation.h"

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

static void apply(Bench *bench, const Truth *truth, const char *setting) {
    lx_bake_options *options = &bench->bake.options;
    const char *samples = value_of(setting, "samples="), *noise = value_of(setting, "noise="),
               *denoise = value_of(setting, "denoise=");
    if (setting[0] == 't') {
        tuning[strtoul(setting + 1, NULL, 10)] = strtof(strchr(setting, '=') + 1, NULL);
        printf("%s ", setting);
        return;
    }
    if (value_of(setting, "dump=")) return dump(bench, truth, setting + 5);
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
    if (getenv("KEEP")) allocation_dump = calloc(bench.bake.atlas.texel_count, sizeof *allocation_dump);
    Truth truth = converge(&bench, getenv("KEEP"));
    keep_lit(&bench, &truth, 1);
    for (int i = 5; i < count; i++) apply(&bench, &truth, words[i]);
    bench_close(&bench, &truth, 1);
    return 0;
}
