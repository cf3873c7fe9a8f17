// usage: bench_lamps cpu|gpu [LAMPS [SIDE WIDTH HEIGHT [IMAGE.png]]]
// 10,000 street lamps, all of which cast shadows, on a voxel landscape of 2048 cells a side. A camera walks down a
// street at 1920 x 1080 and the default quality.
#include "../examples/landscape.h"
#include "app.h"
#include "timing.h"

#include "shaders/layout/math.h"

enum { STEPS = 41 };

typedef struct Walk {
    lx_app *app;
    Landscape land;
    lx_entity camera;
    int step;
    double scene_mebibytes;
} Walk;

static void take_step(void *user) {
    Walk *walk = user;
    int middle = walk->land.side / 2, there_and_back = abs(walk->step++ % (2 * STEPS) - STEPS);
    int z = middle + 110 + there_and_back;
    lx_vec3 eye = {0.1f * (float)middle + 0.8f, 0.1f * (float)ground_height(&walk->land, middle, z) + 1.8f,
                   0.1f * (float)z};
    require(walk->app, lx_set_position(walk->app, walk->camera, eye));
    require(walk->app,
            lx_look_at(walk->app, walk->camera, (lx_vec3){eye.x + 1, eye.y - 1.5f, eye.z - 10}, (lx_vec3){0, 1, 0}));
    render_frame(walk->app);
}

// On a square grid over the whole landscape.
static void light_lamps(const Landscape *land, int count) {
    int across = (int)ceil(sqrt(count)), spacing = land->side / across,
        first = (land->side - spacing * (across - 1)) / 2;
    lx_point_light *lamps = calloc((size_t)count, sizeof *lamps);
    if (!lamps) exit(EXIT_FAILURE);
    for (int i = 0; i < count; i++) {
        lamps[i] = add_street_lamp(land, first + i % across * spacing, first + i / across * spacing);
        lamps[i].intensity *= square((float)spacing / 64); // The street is as bright, however many they are.
    }
    require(land->app, lx_set_point_lights(land->app, lamps, (uint32_t)count, sizeof *lamps));
    free(lamps);
}

// Of the latest frame's luminance, against the view once it has settled.
static void print_error(lx_app *app, size_t pixels) {
    Float4 *moving = calloc(2 * pixels, sizeof *moving);
    double *errors = calloc(pixels, sizeof *errors);
    if (!moving || !errors) exit(EXIT_FAILURE);
    Float4 *settled = moving + pixels;
    require(app, lx_read_pixels(app, LX_PIXELS_RGBA32F, moving, pixels * sizeof *moving));
    while (!lx_is_settled(app)) render_frame(app);
    require(app, lx_read_pixels(app, LX_PIXELS_RGBA32F, settled, pixels * sizeof *settled));
    for (size_t i = 0; i < pixels; i++) {
        float nits = luminance(unpack4(settled[i]));
        errors[i] = fabsf(luminance(unpack4(moving[i])) - nits) / maxf(nits, 1e-6f);
    }
    printf("error: median %.1f %%, 90th percentile %.1f %%\n", 100 * quantile(errors, pixels, 0.5),
           100 * quantile(errors, pixels, 0.9));
    free(errors);
    free(moving);
}

static void measure(Walk *walk, uint32_t coverage_samples, size_t steps, const char *image) {
    lx_app *app = walk->app;
    require(app, lx_set_render_options(
                     app, &LX_DESC(lx_render_options, .coverage_samples = coverage_samples, .temporal = true)));
    double seconds[STEPS];
    time_calls(take_step, walk, seconds, steps);
    while (steps == STEPS && walk->step % (2 * STEPS) != STEPS + 1) take_step(walk); // It always ends at one place.
    lx_frame_report report = LX_DESC(lx_frame_report);
    require(app, lx_get_frame_report(app, &report));
    size_t pixels = (size_t)report.width * report.height;
    printf("%u lamps, coverage %u: median %.2f ms, %.1f rays a pixel, %.0f MiB for the frame; ", report.lights - 1,
           coverage_samples, 1e3 * quantile(seconds, steps, 0.5), (double)report.rays / (double)pixels,
           device_mebibytes(app) - walk->scene_mebibytes);
    if (image) require(app, lx_save_screenshot(app, image));
    print_error(app, pixels);
}

static int number(int argc, char **argv, int index, int otherwise) {
    return argc > index ? (int)strtol(argv[index], NULL, 10) : otherwise;
}

int main(int argc, char **argv) {
    if (argc < 2) return fputs("usage: bench_lamps cpu|gpu [LAMPS [SIDE WIDTH HEIGHT [IMAGE.png]]]\n", stderr), 2;
    lx_app *app = open_app(argv[1], LX_DESC(lx_app_desc));
    Walk walk = {app, create_landscape(app, number(argc, argv, 3, 2048) / 16 * 16), .camera = lx_spawn(app, "camera")};
    light_lamps(&walk.land, number(argc, argv, 2, 10000));
    lx_environment night = LX_DESC(lx_environment);
    require(app, lx_time_of_day(app, 0.9f, NULL, &night));
    require(app, lx_set_environment(app, walk.camera, &night));
    require(app, lx_set_camera(app, walk.camera, &LX_DESC(lx_camera)));
    walk.scene_mebibytes =
        scene_mebibytes(app, (uint32_t)number(argc, argv, 4, 1920), (uint32_t)number(argc, argv, 5, 1080));
    size_t steps = strcmp(argv[1], "gpu") ? 3 : STEPS;
    measure(&walk, 1, steps, argc > 6 ? argv[6] : NULL);
    measure(&walk, 4, steps, NULL);
    lx_app_destroy(app);
    return 0;
}
