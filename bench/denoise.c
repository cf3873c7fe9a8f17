// The error that each denoiser leaves at 64 samples, beside that of 1,024 samples with none.
//
//     bench_denoise SCENE.glb cpu|gpu [TEXELS_A_METRE]
//
// The reference is 16,384 samples with another seed, on every eleventh tile. Error is the RMS over its lit texels of
// the difference, each relative to the reference plus a tenth of its median; light is read before leaks and seams are
// mended.
#include "scene.h"

#include "app/app.h"
#include "bake/blocks.h"

#define SUBSET_STEP 11
#define REFERENCE_SAMPLES 16384

typedef ARRAY(vec3) Readings;

static bool in_subset(uint32_t tile) { return tile % SUBSET_STEP == 0; }

static bool measure(lx_app *app, const lx_bake_options *options, Readings *readings) {
    Context *cx = &app->cx;
    SCOPED(bake_free) Bake bake = BAKE_CLOSED;
    if (!bake_open(cx, &bake, app->device, app->world, options) || !bake_lay_out(cx, &bake)) return false;
    for (uint32_t block = 0; block < bake.block_count; block++)
        if (options->denoise == LX_DENOISE_OFF && !in_subset(block)) bake.block_states[block] = BLOCK_ELSEWHERE;
    if (!trace_texels(cx, &bake) || (options->denoise == LX_DENOISE_BUILTIN && !denoise_layers(cx, &bake)) ||
        (options->denoise == LX_DENOISE_OIDN && !denoise_with_oidn(cx, &bake)) || !blend_layers(cx, &bake))
        return false;

    readings->count = 0;
    for (uint32_t tile = 0; tile < bake.atlas.tiles.count; tile += SUBSET_STEP) {
        FOR_EACH_CELL(&bake.atlas.tiles.at[tile])
        if (is_to_trace(&bake.atlas, cell) && !array_push(cx, readings, unpack4(bake.light[cell]))) return false;
    }
    return true;
}

static int ascending(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float median_of_lit(Context *cx, const Readings *readings, size_t *lit) {
    OWNED float *lengths = NEW(cx, float, readings->count + 1);
    if (!lengths) return NAN;
    for (size_t i = 0; i < readings->count; i++)
        if (length(readings->at[i]) > 0) lengths[(*lit)++] = length(readings->at[i]);
    qsort(lengths, *lit, sizeof *lengths, ascending);
    return lengths[*lit / 2];
}

static void print_error(const char *name, const Readings *readings, const Readings *reference, float floor,
                        size_t lit) {
    double squares = 0, sum = 0, true_sum = 0;
    for (size_t i = 0; i < reference->count && i < readings->count; i++) {
        float truth = length(reference->at[i]);
        if (truth > 0) squares += square(length(readings->at[i] - reference->at[i]) / (truth + floor));
        sum += luminance(readings->at[i]);
        true_sum += luminance(reference->at[i]);
    }
    printf("%-32s error %6.2f %%   mean light %+6.2f %%\n", name, 100 * sqrt(squares / (double)lit),
           100 * (sum / true_sum - 1));
}

int main(int count, char **words) {
    if (count < 3) return fputs("usage: bench_denoise SCENE.glb cpu|gpu [TEXELS_A_METRE]\n", stderr), 2;
    lx_app *app = open_scene(words[1], words[2]);
    lx_bake_options options =
        LX_DESC(lx_bake_options, .samples = REFERENCE_SAMPLES, .seed = 1, .denoise = LX_DENOISE_OFF, .probes = false,
                .texels_per_meter = count > 3 ? strtof(words[3], NULL) : 0);
    Readings reference = {0}, readings = {0};
    require(app, status_of(app, measure(app, &options, &reference)));
    size_t lit = 0;
    float floor = 0.1f * median_of_lit(&app->cx, &reference, &lit);
    printf("%zu lit texels in the subset\n", lit);

    const struct {
        const char *name;
        uint32_t samples;
        lx_denoiser denoise;
    } rows[] = {{"64 samples", 64, LX_DENOISE_OFF},
                {"1,024 samples", 1024, LX_DENOISE_OFF},
                {"64, built-in denoiser", 64, LX_DENOISE_BUILTIN},
                {"64, Open Image Denoise", 64, LX_DENOISE_OIDN}};
    options.seed = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        options.samples = rows[i].samples;
        options.denoise = rows[i].denoise;
        if (measure(app, &options, &readings))
            print_error(rows[i].name, &readings, &reference, floor, lit);
        else
            printf("%-32s %s\n", rows[i].name, lx_last_error(app)->message);
    }
    array_free(&reference);
    array_free(&readings);
    lx_app_destroy(app);
    return 0;
}
