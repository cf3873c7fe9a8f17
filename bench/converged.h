// A bake's error against a converged one.
//
// Error is the RMS, over the lit and valid texels of a fixed subset, of the difference from the converged bake, each
// relative to that bake plus a tenth of its median. The converged bake has other seeds, and no path of it ends in the
// irradiance cache. It comes in two halves, and a difference from one is multiplied by that from the other, so that
// their own noise drops out. Light is read before leaks and seams are mended.
#pragma once

#include "app.h"
#include "timing.h"

#include "api/app.h"
#include "bake/trace/blocks.h"
#include "world/describe.h"

#include <limits.h>

enum { CPU_SUBSET_TEXELS = 8192, GPU_SUBSET_TEXELS = 65536, HALF_SAMPLES = 1024 };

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

static inline void check(const Bench *bench, bool succeeded) {
    if (!succeeded) exit_with_error(bench->app);
}

static inline void bench_open(Bench *bench, const char *scene, const char *device, float density, uint32_t bounces) {
    *bench = (Bench){.app = open_scene(scene, device, 0)};
    SceneDesc desc = {0};
    Context *cx = &bench->app->cx;
    lx_bake_options options = LX_DESC(lx_bake_options, .bounces = bounces, .probes = false, .directional = false,
                                      .texels_per_meter = density);
    check(bench, world_describe_for_bake(cx, bench->app->world, &options, &desc) &&
                     bake_open(cx, &bench->bake, bench->app->device, &desc, &options) &&
                     bake_lay_out(cx, &bench->bake));
}

static inline void bench_close(Bench *bench, Truth *truths, size_t count) {
    for (size_t k = 0; k < 2 * count; k++) mem_free(truths[k / 2].halves[k % 2]);
    mem_free(bench->in_subset);
    array_free(&bench->subset);
    bake_free(&bench->bake);
    lx_app_destroy(bench->app);
}

static inline vec3 *new_readings(const Bench *bench) {
    vec3 *readings = NEW(&bench->app->cx, vec3, bench->subset.count);
    check(bench, readings);
    return readings;
}

static inline vec3 *read_passes(const Bench *bench) {
    vec3 *readings = new_readings(bench);
    for (uint32_t pass = PASS_DIRECT; pass <= PASS_INDIRECT; pass++)
        for (size_t i = 0; bench->bake.groups[0].passes[pass] && i < bench->subset.count; i++)
            readings[i] += xyz(unpack4(bench->bake.groups[0].passes[pass][bench->subset.at[i]]));
    return readings;
}

// The texels that have a fourth value in `covered`, or some at random if that is null.
static inline void choose_subset(Bench *bench, const Float4 *covered) {
    Context *cx = &bench->app->cx;
    const Atlas *atlas = &bench->bake.atlas;
    bench->in_subset = NEW(cx, bool, atlas->texel_count);
    check(bench, bench->in_subset);
    bool on_gpu = device_info(bench->bake.device)->kind == LX_DEVICE_GPU;
    uint32_t one_in = (uint32_t)(bench->bake.report.texels / (on_gpu ? GPU_SUBSET_TEXELS : CPU_SUBSET_TEXELS)) + 1;
    for (uint32_t texel = 0; texel < atlas->texel_count; texel++) {
        bench->in_subset[texel] =
            is_to_trace(atlas, (int)texel) && (covered ? covered[texel].w > 0 : hash32(texel) % one_in == 0);
        check(bench, !bench->in_subset[texel] || array_push(cx, &bench->subset, texel));
    }
}

// With the bake's options as they now are.
static inline Seconds retrace(Bench *bench) {
    Bake *bake = &bench->bake;
    bake->report.paths = bake->report.rays = 0;
    memset(bake->block_states, BLOCK_WANTED, bake->block_count);
    bake_free_tracing_aids(bake);
    Seconds start = timer_start();
    check(bench, run_prepasses(&bench->app->cx, bake) && trace_texels(&bench->app->cx, bake));
    return elapsed(start);
}

// Invalid texels read as black.
static inline vec3 *trace_half(Bench *bench, uint32_t half) {
    Bake *bake = &bench->bake;
    bake->options.samples = HALF_SAMPLES;
    bake->options.seed = 1 + half;
    bake->subset = bench->in_subset;
    retrace(bench);
    bake->options.seed = 0;
    bake->subset = NULL;
    vec3 *readings = read_passes(bench);
    for (size_t i = 0; i < bench->subset.count; i++)
        if (has(bake->features[bench->subset.at[i]].flags, TEXEL_INVALID)) readings[i] = splat3(0);
    return readings;
}

// If there is a folder, the halves are kept there, for a later run with the same scene and layout.
static inline Truth converge(Bench *bench, const char *folder) {
    Context *cx = &bench->app->cx;
    Truth truth = {0};
    for (uint32_t half = 0; half < 2; half++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/luxel_%u", folder ? folder : "", half);
        size_t size = bench->subset.count * sizeof(vec3);
        OWNED Bytes kept = {0};
        Context trying = context_fork(cx);
        if (folder && file_read(&trying, path, size, &kept) && kept.count == size) {
            truth.halves[half] = memcpy(new_readings(bench), kept.at, size);
        } else {
            truth.halves[half] = trace_half(bench, half);
            check(bench, !folder || file_write(cx, path, &(Span){(const uint8_t *)truth.halves[half], size}, 1));
        }
    }
    return truth;
}

static inline float brightness(const Truth *truth, size_t i) {
    return 0.5f * length(truth->halves[0][i] + truth->halves[1][i]);
}

// Takes out of the subset the texels that any of the truths finds black.
static inline void keep_lit(Bench *bench, Truth *truths, size_t count) {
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
    printf("%zu lit texels in the subset, of %zu\n", kept, (size_t)bench->bake.report.texels);
}

// Frees the readings, which may be null.
static inline Error error_of(const Bench *bench, const Truth *truth, vec3 *readings) {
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

static inline void print_error(const char *name, Error error) {
    if (isfinite(error.rms)) printf("  %s %6.2f %% (%+.2f %%)", name, 100 * error.rms, 100 * error.shift);
}

// Bakes with the options as they now are, and prints a line. Returns the error of the finished bake.
static inline Error measure(Bench *bench, const Truth *truth) {
    Bake *bake = &bench->bake;
    Seconds took = retrace(bench);
    if (adapts(bake))
        printf("noise %5.2f %%", bake->options.noise_percent);
    else
        printf("%4u samples", bake->options.samples);
    Error error = error_of(bench, truth, read_passes(bench));
    bool denoised = bake->options.denoise != LX_DENOISE_OFF;
    if (!denoised || !adapts(bake)) print_error("raw", error);
    if (denoised) {
        check(bench, denoise_passes(&bench->app->cx, bake));
        print_error("denoised", error = error_of(bench, truth, read_passes(bench)));
    }
    double texels = (double)bake->report.texels;
    printf("  %.1f paths and %.1f rays a texel in %.2f s, %.1f CPU s\n", (double)bake->report.paths / texels,
           (double)bake->report.rays / texels, took.wall, took.cpu);
    fflush(stdout);
    return error;
}
