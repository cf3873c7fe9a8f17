// The error of a bake with 3 bounces as its samples double, raw and denoised; or beside another baker's.
//
//     bench_error SCENE.glb cpu|gpu TEXELS_A_METRE MOST_SAMPLES [PEER]
//
// PEER is a folder with another baker's `raw`, `half_0` and `half_1`, each four floats for every texel of every page.
// The texels that its halves cover are then the subset, and Luxel's own halves are kept there. The bakes are adaptive,
// and their noise level falls until the peer is matched, first raw and then denoised.
#include "converged.h"
#include "oidn.h"

enum { FEWEST_SAMPLES = 4, MOST_NOISE = 8 };

static Float4 *load_peer(const Bench *bench, const char *folder, const char *name) {
    Context *cx = &bench->app->cx;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    size_t size = bench->bake.atlas.texel_count * sizeof(Float4);
    Bytes bytes = {0};
    check(bench, file_read(cx, path, size, &bytes) &&
                     (bytes.count == size || fail(cx, LX_ERROR_IO, "%s is of another layout", path)));
    return (Float4 *)bytes.at;
}

// Frees the texels.
static vec3 *read_texels(const Bench *bench, Float4 *texels) {
    vec3 *readings = new_readings(bench);
    for (size_t i = 0; i < bench->subset.count; i++) readings[i] = xyz(unpack4(texels[bench->subset.at[i]]));
    mem_free(texels);
    return readings;
}

static vec3 *read_peer(const Bench *bench, const char *folder, const char *name) {
    return read_texels(bench, load_peer(bench, folder, name));
}

// Null where there is no Open Image Denoise.
static vec3 *denoise_peer(Bench *bench, const char *folder) {
    Context *cx = &bench->app->cx;
    if (!check_oidn(cx)) return NULL;
    Float4 *texels = load_peer(bench, folder, "raw");
    Seconds start = timer_start();
    check(bench, filter_with_oidn(cx, bench->bake.lighting, texels));
    Seconds took = elapsed(start);
    printf("Open Image Denoise took %.2f s, %.2f CPU s, over the peer's pages\n", took.wall, took.cpu);
    return read_texels(bench, texels);
}

static Error measure_at(Bench *bench, const Truth *truth, double noise_percent) {
    bench->bake.options.noise_percent = (float)(floor(noise_percent * 100) / 100); // As it is printed.
    return measure(bench, truth);
}

static void lower_noise(Bench *bench, const Truth *truth, lx_denoiser denoiser, Error goal, uint32_t most_samples) {
    lx_bake_options *options = &bench->bake.options;
    options->samples = LX_AUTO_SAMPLES;
    options->denoise = denoiser;
    options->noise_percent = MOST_NOISE;
    double excess = measure(bench, truth).rms / goal.rms, former_excess = 0, former_noise = 0;
    while (excess > 1 && base_samples(&bench->bake) < most_samples) {
        former_excess = excess, former_noise = options->noise_percent;
        // Error goes about as the noise level does.
        excess = measure_at(bench, truth, former_noise * fmax(0.95 / excess, 0.3)).rms / goal.rms;
    }
    // After a long step, one more level near the goal leaves little to interpolate.
    if (former_excess > 1.05 && excess < 0.95) {
        double share = log(excess) / log(excess / former_excess);
        measure_at(bench, truth, options->noise_percent * pow(former_noise / options->noise_percent, share));
    }
}

static void match_peer(Bench *bench, Truth truths[2], const char *peer, uint32_t most_samples) {
    Error denoised = error_of(bench, &truths[1], denoise_peer(bench, peer));
    Error raw = error_of(bench, &truths[1], read_peer(bench, peer, "raw"));
    printf("        peer");
    print_error("raw", raw);
    print_error("denoised", denoised);
    print_error("against ours", error_of(bench, &truths[0], read_peer(bench, peer, "half_0")));
    printf("\n");
    lower_noise(bench, &truths[0], LX_DENOISE_OFF, raw, most_samples);
    if (isfinite(denoised.rms)) lower_noise(bench, &truths[0], LX_DENOISE_BUILTIN, denoised, most_samples);
}

int main(int count, char **words) {
    if (count < 5) return fputs("usage: bench_error SCENE.glb cpu|gpu TEXELS_A_METRE MOST_SAMPLES [PEER]\n", stderr), 2;
    const char *peer = count > 5 ? words[5] : NULL;
    uint32_t most_samples = (uint32_t)strtoul(words[4], NULL, 10);
    Bench bench;
    bench_open(&bench, words[1], words[2], strtof(words[3], NULL), 3);
    Float4 *covered = peer ? load_peer(&bench, peer, "half_0") : NULL;
    choose_subset(&bench, covered);
    mem_free(covered);

    Truth truths[2];
    truths[0] = converge(&bench, peer);
    if (peer) truths[1] = (Truth){.halves = {read_peer(&bench, peer, "half_0"), read_peer(&bench, peer, "half_1")}};
    keep_lit(&bench, truths, peer ? 2 : 1);

    if (peer) match_peer(&bench, truths, peer, most_samples);
    for (uint32_t samples = FEWEST_SAMPLES; !peer && samples <= most_samples; samples *= 2) {
        bench.bake.options.samples = samples;
        measure(&bench, &truths[0]);
    }
    bench_close(&bench, truths, 2);
    return 0;
}
