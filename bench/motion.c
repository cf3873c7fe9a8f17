// usage: bench_motion SCENE cpu|gpu EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z REFERENCE_SAMPLES [CARD_GIB]
// Walks a camera back to a view at the default options, once from each side. It times the frames, and compares the last
// with the other walk's and with the reference. They are 1920 x 1080 on a GPU, and 640 x 360 on the CPU.
// A frame budgets its memory by the size of the card, which CARD_GIB stands in for.
#include "app.h"
#include "timing.h"

#include "api/app.h"
#include "device/backend.h"
#include "shaders/layout/math.h"

enum { STEPS = 60 };
#define METERS 1.4f
#define RADIANS 0.35f

typedef struct Walk {
    lx_app *app;
    lx_entity camera;
    vec3 eye, target;
    float side;
    int steps_left;
} Walk;

static lx_vec3 point_of(vec3 v) { return (lx_vec3){v[0], v[1], v[2]}; }

static void take_step(Walk *walk) {
    float left = (float)walk->steps_left-- / STEPS, angle = walk->side * RADIANS * left;
    vec3 ahead = walk->target - walk->eye, level = vec3(ahead[0], 0, ahead[2]), aside = vec3(-ahead[2], 0, ahead[0]);
    vec3 eye = walk->eye + normalize(level) * (METERS * left);
    vec3 target = eye + ahead - level + level * cosf(angle) + aside * sinf(angle);
    require(walk->app, lx_set_position(walk->app, walk->camera, point_of(eye)));
    require(walk->app, lx_look_at(walk->app, walk->camera, point_of(target), (lx_vec3){0, 1, 0}));
    render_frame(walk->app);
}

// The mean of each pixel's channels.
static double *read_nits(lx_app *app, size_t pixels) {
    Float4 *radiance = calloc(pixels, sizeof *radiance);
    double *nits = calloc(pixels, sizeof *nits);
    if (!radiance || !nits) exit(EXIT_FAILURE);
    require(app, lx_read_pixels(app, LX_PIXELS_RGBA32F, radiance, pixels * sizeof *radiance));
    for (size_t i = 0; i < pixels; i++) nits[i] = (radiance[i].x + radiance[i].y + radiance[i].z) / 3;
    free(radiance);
    return nits;
}

static double *walk_from(Walk *walk, float side, size_t pixels) {
    double seconds[STEPS];
    walk->side = side;
    walk->steps_left = STEPS;
    take_step(walk);
    for (int i = 0; i < STEPS; i++) {
        Seconds start = timer_start();
        take_step(walk);
        seconds[i] = elapsed(start).wall;
    }
    print_times(seconds, STEPS);
    printf("\n");
    return read_nits(walk->app, pixels);
}

// Differences are relative to the reference plus a tenth of its median.
static void compare(const char *what, const double *a, const double *b, const double *reference, size_t pixels) {
    double *values = calloc(pixels, sizeof *values), sum = 0, other_sum = 0;
    if (!values) exit(EXIT_FAILURE);
    double dimmest = 0.1 * quantile(memcpy(values, reference, pixels * sizeof *values), pixels, 0.5) + 1e-9;
    for (size_t i = 0; i < pixels; i++) {
        values[i] = fabs(a[i] - b[i]) / (reference[i] + dimmest);
        sum += a[i];
        other_sum += b[i];
    }
    printf("%s: median %.1f %%, 90th percentile %.1f %%, light %.3f\n", what, 100 * quantile(values, pixels, 0.5),
           100 * quantile(values, pixels, 0.9), sum / other_sum);
    free(values);
}

static vec3 vector_at(char **words) {
    return vec3(strtof(words[0], NULL), strtof(words[1], NULL), strtof(words[2], NULL));
}

int main(int argc, char **argv) {
    if (argc != 10 && argc != 11) {
        fputs("usage: bench_motion SCENE cpu|gpu EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z REFERENCE_SAMPLES "
              "[CARD_GIB]\n",
              stderr);
        return 2;
    }
    lx_app *app = open_scene(argv[1], argv[2], 0);
    if (argc > 10) app->device->info.memory_bytes = strtoull(argv[10], NULL, 10) << 30;
    uint32_t shrink = strcmp(argv[2], "gpu") ? 3 : 1, width = 1920 / shrink, height = 1080 / shrink;
    Walk walk = {app, lx_spawn(app, "camera"), .eye = vector_at(&argv[3]), .target = vector_at(&argv[6])};
    require(app, lx_set_camera(app, walk.camera, &LX_DESC(lx_camera, .priority = INT32_MAX)));
    size_t pixels = (size_t)width * height;
    double scene = scene_mebibytes(app, width, height);
    double *first = walk_from(&walk, -1, pixels), *second = walk_from(&walk, 1, pixels);
    printf("The frame's own device memory: %.0f MiB\n", device_mebibytes(app) - scene);

    uint32_t samples = (uint32_t)strtoul(argv[9], NULL, 10);
    require(app, lx_set_render_options(app, &LX_DESC(lx_render_options, .reference = true, .samples = samples)));
    render_frame(app);
    double *reference = read_nits(app, pixels);
    compare("Against the reference", second, reference, reference, pixels);
    compare("Against the other walk", second, first, reference, pixels);
    free(first);
    free(second);
    free(reference);
    lx_app_destroy(app);
    return 0;
}
