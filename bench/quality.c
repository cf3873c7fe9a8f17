// The error of bakes with different settings, and what their texels and irradiance cache cost.
//
//     bench_quality SCENE.glb cpu|gpu TEXELS_A_METRE BOUNCES|all SETTING...
//
// A density of 0 is automatic. Settings take effect in order: `default`, `samples=N` and `noise=PERCENT` each make a
// bake, and `denoise=off|builtin` holds for those after it.
#include "converged.h"

static const char *value_of(const char *setting, const char *key) {
    return strncmp(setting, key, strlen(key)) ? NULL : setting + strlen(key);
}

static void apply(Bench *bench, const Truth *truth, const char *setting) {
    lx_bake_options *options = &bench->bake.options;
    const char *samples = value_of(setting, "samples="), *noise = value_of(setting, "noise="),
               *denoise = value_of(setting, "denoise=");
    if (denoise) {
        options->denoise = strcmp(denoise, "off") ? LX_DENOISE_BUILTIN : LX_DENOISE_OFF;
        return;
    }
    check(bench, samples || noise || !strcmp(setting, "default") ||
                     fail(&bench->app->cx, LX_ERROR_INVALID_ARGUMENT, "%s is no setting", setting));
    options->samples = samples ? (uint32_t)strtoul(samples, NULL, 10) : LX_AUTO_SAMPLES;
    options->noise_percent = noise ? strtof(noise, NULL) : LX_DESC(lx_bake_options).noise_percent;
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
    Truth truth = converge(&bench, NULL);
    keep_lit(&bench, &truth, 1);
    for (int i = 5; i < count; i++) apply(&bench, &truth, words[i]);
    bench_close(&bench, &truth, 1);
    return 0;
}
