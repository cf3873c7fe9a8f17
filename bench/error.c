// The error of a bake with 3 bounces as its samples double, raw and denoised; and that of another baker's.
//
//     bench_error SCENE.glb cpu|gpu TEXELS_A_METRE MOST_SAMPLES [PEER]
//
// Error is the RMS, over the lit texels of a fixed subset, of the difference from a converged bake, each relative to
// that bake plus a tenth of its median. The converged bake has other seeds, and no path of it ends in the irradiance
// cache. It comes in two halves, and a difference from one is multiplied by that from the other, so that their own
// noise drops out. Light is read before leaks and seams are mended.
//
// PEER is a folder with another baker's `raw`, `half_0` and `half_1`, each four floats for every texel of every page.
// The texels that its halves cover are then the subset, and samples double only until it is matched.
#include "app.h"
#include "oidn.h"
#include "timing.h"

#include "api/app.h"
#include "bake/trace/blocks.h"
#include "world/describe.h"

#include <limits.h>

enum { SUBSET_TEXELS = 8192, HALF_SAMPLES = 1024, FEWEST_SAMPLES = 16 };

typedef struct Bench {
    lx_app *app;
    Bake bake;
    bool *in_subset;
    ARRAY(uint32_t) subset; // Atlas texels.
} Bench;

// Each has an entry for every texel of the subset.
typedef struct Truth {
    vec3 *halves[2];
    float floor;
} Truth;

typedef struct Error {
    double rms, shift; // The second is the mean of the relative differences.
} Error;

static void check(const Bench *bench, bool succeeded) {
    if (!succeeded) exit_with_error(bench->app);
}

static vec3 *new_readings(const Bench *bench) {
    vec3 *readings = NEW(&bench->app->cx, vec3, bench->subset.count);
    check(bench, readings);
    return readings;
}

static vec3 *read_passes(const Bench *bench) {
    vec3 *readings = new_readings(bench);
    for (uint32_t pass = PASS_DIRECT; pass <= PASS_INDIRECT; pass++)
        for (size_t i = 0; bench->bake.groups[0].passes[pass] && i < bench->subset.count; i++)
            readings[i] += xyz(unpack4(bench->bake.groups[0].passes[pass][bench->subset.at[i]]));
    return readings;
}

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

static void choose_subset(Bench *bench, const char *peer) {
    Context *cx = &bench->app->cx;
    const Atlas *atlas = &bench->bake.atlas;
    OWNED Float4 *covered = peer ? load_peer(bench, peer, "half_0") : NULL;
    bench->in_subset = NEW(cx, bool, atlas->texel_count);
    check(bench, bench->in_subset);
    uint32_t one_in = (uint32_t)(bench->bake.report.texels / SUBSET_TEXELS) + 1;
    for (uint32_t texel = 0; texel < atlas->texel_count; texel++) {
        bench->in_subset[texel] =
            is_to_trace(atlas, (int)texel) && (covered ? covered[texel].w > 0 : hash32(texel) % one_in == 0);
        check(bench, !bench->in_subset[texel] || array_push(cx, &bench->subset, texel));
    }
}

static void retrace(Bench *bench, uint32_t samples, uint32_t seed, const bool *subset) {
    Bake *bake = &bench->bake;
    bake->options.samples = samples;
    bake->options.seed = seed;
    bake->subset = subset;
    memset(bake->block_states, BLOCK_WANTED, bake->block_count);
    bake_free_tracing_aids(bake);
    check(bench, run_prepasses(&bench->app->cx, bake) && trace_texels(&bench->app->cx, bake));
}

static float brightness(const Truth *truth, size_t i) {
    return 0.5f * length(truth->halves[0][i] + truth->halves[1][i]);
}

// Takes out of the subset the texels that either baker finds black.
static void keep_lit(Bench *bench, Truth *truths, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < bench->subset.count; i++) {
        if (!(brightness(&truths[0], i) > 0 && brightness(&truths[count - 1], i) > 0)) continue;
        for (size_t k = 0; k < 2 * count; k++) truths[k / 2].halves[k % 2][kept] = truths[k / 2].halves[k % 2][i];
        bench->subset.at[kept++] = bench->subset.at[i];
    }
    bench->subset.count = kept;
    OWNED double *values = NEW(&bench->app->cx, double, kept + 1);
    check(bench, values && (kept || fail(&bench->app->cx, LX_ERROR_NOT_FOUND, "no texel of the subset is lit")));
    for (size_t k = 0; k < count; k++) {
        for (size_t i = 0; i < kept; i++) values[i] = brightness(&truths[k], i);
        truths[k].floor = 0.1f * (float)quantile(values, kept, 0.5);
    }
}

// Frees the readings, which may be null.
static Error error_of(const Bench *bench, const Truth *truth, vec3 *readings) {
    if (!readings) return (Error){INFINITY, 0};
    double squares = 0, shift = 0;
    for (size_t i = 0; i < bench->subset.count; i++) {
        vec3 first = readings[i] - truth->halves[0][i], second = readings[i] - truth->halves[1][i];
        float scale = brightness(truth, i) + truth->floor;
        squares += dot(first, second) / square(scale);
        shift += 0.5f * dot(first + second, splat3(sqrtf(1.0f / 3))) / scale;
    }
    mem_free(readings);
    return (Error){sqrt(fmax(squares, 0) / (double)bench->subset.count), shift / (double)bench->subset.count};
}

static void print_error(const char *name, Error error) {
    if (isfinite(error.rms)) printf("  %s %6.2f %% (%+.2f %%)", name, 100 * error.rms, 100 * error.shift);
}

int main(int count, char **words) {
    if (count < 5) return fputs("usage: bench_error SCENE.glb cpu|gpu TEXELS_A_METRE MOST_SAMPLES [PEER]\n", stderr), 2;
    const char *peer = count > 5 ? words[5] : NULL;
    Bench bench = {.app = open_scene(words[1], words[2], 0)};
    SceneDesc desc = {0};
    Context *cx = &bench.app->cx;
    lx_bake_options options = LX_DESC(lx_bake_options, .bounces = 3, .probes = false, .directional = false,
                                      .texels_per_meter = strtof(words[3], NULL));
    check(&bench, world_describe_for_bake(cx, bench.app->world, &options, &desc) &&
                      bake_open(cx, &bench.bake, bench.app->device, &desc, &options) && bake_lay_out(cx, &bench.bake));
    choose_subset(&bench, peer);

    Truth truths[2] = {0};
    for (uint32_t half = 0; half < 2; half++) {
        retrace(&bench, HALF_SAMPLES, 1 + half, bench.in_subset);
        truths[0].halves[half] = read_passes(&bench);
        if (peer) truths[1].halves[half] = read_peer(&bench, peer, half ? "half_1" : "half_0");
    }

    keep_lit(&bench, truths, peer ? 2 : 1);
    printf("%zu lit texels in the subset, of %zu\n", bench.subset.count, (size_t)bench.bake.report.texels);

    Error raw_goal = {0}, denoised_goal = {0};
    if (peer) {
        denoised_goal = error_of(&bench, &truths[1], denoise_peer(&bench, peer));
        printf("        peer");
        print_error("raw", raw_goal = error_of(&bench, &truths[1], read_peer(&bench, peer, "raw")));
        print_error("denoised", denoised_goal);
        print_error("against ours", error_of(&bench, &truths[0], read_peer(&bench, peer, "half_0")));
        printf("\n");
    }
    for (uint32_t samples = FEWEST_SAMPLES; samples <= strtoul(words[4], NULL, 10); samples *= 2) {
        retrace(&bench, samples, 0, NULL);
        Error raw = error_of(&bench, &truths[0], read_passes(&bench));
        check(&bench, denoise_passes(cx, &bench.bake));
        Error denoised = error_of(&bench, &truths[0], read_passes(&bench));
        printf("%4u samples", samples);
        print_error("raw", raw);
        print_error("denoised", denoised);
        printf("\n");
        fflush(stdout);
        if (peer && raw.rms <= raw_goal.rms && denoised.rms <= denoised_goal.rms) break;
    }
    for (size_t k = 0; k < 4; k++) mem_free(truths[k / 2].halves[k % 2]);
    mem_free(bench.in_subset);
    array_free(&bench.subset);
    bake_free(&bench.bake);
    lx_app_destroy(bench.app);
    return 0;
}
