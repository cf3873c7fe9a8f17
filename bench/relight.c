// usage: bench_relight SCENE cpu|gpu EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z [MAX_TEXELS]
// What the viewer shows after one lamp of a baked scene has been moved in its file. It makes the viewer's calls: it
// loads the scene again, draws frames, and after a rest steps a bake between them. Pictures from along the way are
// compared with that of the finished bake. They are 1920 x 1080 on a GPU, and 320 x 180 on the CPU.
#include "app.h"
#include "timing.h"

#include "shaders/layout/math.h"

#include <unistd.h>

// A clean picture is within about twice what a finished bake differs from the reference by.
#define CLEAN_MEDIAN 0.03
#define CLEAN_90TH_PERCENTILE 0.1

// As in tools/luxel/viewer.
#define REST_SECONDS 0.25
#define STEP_MICROSECONDS 10000
#define FRAMES_IN_FLIGHT 32
#define RAYS_A_FRAME (1 << 23)

enum { MOST_PICTURES = 32, PIXEL_STRIDE = 7 };

typedef struct Picture {
    double seconds;
    const char *source;
    double *nits;
} Picture;

typedef struct Relight {
    lx_app *app;
    const char *path;
    vec3 eye, target;
    lx_entity root, lamp;
    lx_model_asset model;
    size_t pixels;
    Float4 *radiance;
    double started_at; // Moved on by the time that reading pictures takes.
    Picture pictures[MOST_PICTURES];
    size_t count;
} Relight;

static lx_vec3 point_of(vec3 v) { return (lx_vec3){v[0], v[1], v[2]}; }
static size_t sample_count(const Relight *relight) { return relight->pixels / PIXEL_STRIDE; }
static double seconds_so_far(const Relight *relight) { return os_clock_seconds() - relight->started_at; }

static void take_picture(Relight *relight, const char *source) {
    Seconds start = timer_start();
    Picture picture = {seconds_so_far(relight), source, calloc(sample_count(relight), sizeof(double))};
    if (!picture.nits || relight->count == MOST_PICTURES) exit(EXIT_FAILURE);
    require(relight->app,
            lx_read_pixels(relight->app, LX_PIXELS_RGBA32F, relight->radiance, relight->pixels * sizeof(Float4)));
    for (size_t i = 0; i < sample_count(relight); i++)
        picture.nits[i] = luminance(unpack4(relight->radiance[i * PIXEL_STRIDE]));
    relight->pictures[relight->count++] = picture;
    relight->started_at += elapsed(start).wall;
}

// The lamp hangs that share of the way from the eye to the target.
static void load(Relight *relight, float along, float candelas) {
    lx_app *app = relight->app;
    lx_model_asset model = lx_load_model(app, relight->path);
    lx_entity root = spawn_model(app, model), lamp = lx_spawn(app, "lamp");
    require(app, lx_set_position(app, lamp, point_of(lerp3(relight->eye, relight->target, along))));
    require(app, lx_set_light(app, lamp, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = candelas)));
    if (!LX_IS_NULL(relight->root)) {
        require(app, lx_despawn(app, relight->root));
        require(app, lx_despawn(app, relight->lamp));
        require(app, lx_release_model(app, relight->model));
    }
    relight->root = root, relight->lamp = lamp, relight->model = model;
}

static void settle(lx_app *app) {
    do render_frame(app);
    while (!lx_is_settled(app));
}

static void rest(Relight *relight) {
    for (int frame = 1, next = 1; seconds_so_far(relight) < REST_SECONDS || !lx_is_settled(relight->app); frame++) {
        render_frame(relight->app);
        if (frame != next && !lx_is_settled(relight->app)) continue;
        take_picture(relight, "traced");
        if (lx_is_settled(relight->app)) return;
        next += (next + 2) / 3;
    }
}

static void step_bake(lx_app *app, const lx_bake_options *options) {
    require(app, lx_start_bake(app, options));
    for (lx_bake_progress progress = LX_DESC(lx_bake_progress, .running = true); progress.running;) {
        if (lx_is_settled(app))
            usleep(STEP_MICROSECONDS);
        else
            render_frame(app);
        require(app, lx_get_bake_progress(app, &progress));
        for (uint32_t step = progress.frames_in_flight; step < FRAMES_IN_FLIGHT && progress.running; step++) {
            require(app, lx_step_bake(app, NULL));
            require(app, lx_get_bake_progress(app, &progress));
        }
    }
}

// Differences are relative to the finished picture plus a tenth of its median. Returns whether it is clean.
static bool judge(const Relight *relight, const Picture *picture) {
    size_t count = sample_count(relight);
    const double *finished = relight->pictures[relight->count - 1].nits;
    double *values = calloc(count, sizeof *values);
    if (!values) exit(EXIT_FAILURE);
    double dimmest = 0.1 * quantile(memcpy(values, finished, count * sizeof *values), count, 0.5) + 1e-9;
    for (size_t i = 0; i < count; i++) values[i] = fabs(picture->nits[i] - finished[i]) / (finished[i] + dimmest);
    double median = quantile(values, count, 0.5), high = quantile(values, count, 0.9);
    free(values);
    printf("%7.3f s, %-8s median %.1f %%, 90th percentile %.1f %%\n", picture->seconds, picture->source, 100 * median,
           100 * high);
    return median <= CLEAN_MEDIAN && high <= CLEAN_90TH_PERCENTILE;
}

static void report(Relight *relight) {
    double clean_from = INFINITY;
    for (const Picture *picture = relight->pictures; picture < relight->pictures + relight->count; picture++)
        clean_from = judge(relight, picture) ? fmin(clean_from, picture->seconds) : INFINITY;
    printf("clean after %.3f s, baked after %.3f s\n", clean_from, relight->pictures[relight->count - 1].seconds);
    while (relight->count) free(relight->pictures[--relight->count].nits);
}

static vec3 vector_at(char **words) {
    return vec3(strtof(words[0], NULL), strtof(words[1], NULL), strtof(words[2], NULL));
}

// A scene that has no light of its own gets a sky and a sun. The lamp is as bright as the view, 3 m from it.
static float light_scene(Relight *relight) {
    lx_app *app = relight->app;
    lx_world_info world = LX_DESC(lx_world_info);
    load(relight, 0.2f, 0);
    require(app, lx_get_world_info(app, &world));
    if (world.lights <= 1 && !world.emissive_triangles)
        require(app, lx_set_environment(app, lx_spawn(app, "sky"),
                                        &LX_DESC(lx_environment, .sky_nits = {0.6f, 0.8f, 1},
                                                 .toward_sun = {0.2f, 1, 0.25f}, .sun_lux = 10)));
    settle(app);
    take_picture(relight, "");
    double *nits = relight->pictures[--relight->count].nits, median = quantile(nits, sample_count(relight), 0.5);
    free(nits);
    return (float)median * 2 * PI * 9;
}

int main(int argc, char **argv) {
    if (argc < 9) {
        fputs("usage: bench_relight SCENE cpu|gpu EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z [MAX_TEXELS]\n", stderr);
        return 2;
    }
    uint32_t shrink = strcmp(argv[2], "gpu") ? 6 : 1, width = 1920 / shrink, height = 1080 / shrink;
    lx_app *app = open_app(argv[2], LX_DESC(lx_app_desc, .width = width, .height = height));
    Relight relight = {app, argv[1], vector_at(&argv[3]), vector_at(&argv[6]), .pixels = (size_t)width * height};
    relight.radiance = calloc(relight.pixels, sizeof(Float4));
    if (!relight.radiance) return EXIT_FAILURE;
    lx_entity camera = lx_spawn(app, "camera");
    require(app, lx_set_camera(app, camera, &LX_DESC(lx_camera, .priority = INT32_MAX)));
    require(app, lx_set_position(app, camera, point_of(relight.eye)));
    require(app, lx_look_at(app, camera, point_of(relight.target), (lx_vec3){0, 1, 0}));
    require(app, lx_set_render_options(app, &LX_DESC(lx_render_options, .temporal = true)));
    setvbuf(stdout, NULL, _IOLBF, 0);
    float candelas = light_scene(&relight);

    lx_bake_options options =
                        LX_DESC(lx_bake_options, .max_frames_in_flight = FRAMES_IN_FLIGHT, .ray_budget = RAYS_A_FRAME),
                    earlier = options;
    if (argc > 9) options.max_texels = strtoull(argv[9], NULL, 10);
    earlier.max_texels = options.max_texels / 16;
    earlier.noise_percent *= 4;
    load(&relight, 0.2f, candelas);
    step_bake(app, &earlier); // So that every kernel has been compiled.
    settle(app);

    relight.started_at = os_clock_seconds();
    load(&relight, 0.3f, candelas);
    printf("loaded after %.3f s\n", seconds_so_far(&relight));
    rest(&relight);
    step_bake(app, &options);
    settle(app);
    take_picture(&relight, "baked");
    report(&relight);
    free(relight.radiance);
    lx_app_destroy(app);
    return 0;
}
