// usage: bench_crowd sponza.glb Fox.glb cpu|gpu [IMAGE.png]
// Bakes Sponza, and times whole frames of it at 1920 x 1080 with a realtime sun, bloom, SMAA and 100 foxes that run up
// and down the nave: from before the foxes are moved until the device is done.
#include "app.h"
#include "timing.h"

#include <math.h>

enum { LANES = 5, FOXES = 100, FRAMES = 301, MOST_PASSES = 32 };
#define FRAME_SECONDS (1.0 / 60)
#define LANE_METERS 22.0

typedef struct Crowd {
    lx_app *app;
    lx_entity foxes[FOXES];
    double seconds;
    double moving_seconds; // What the latest frame spent before it was drawn.
} Crowd;

// The sun's bounced light is baked, and every frame traces its direct light and shadows.
static void set_stage(lx_app *app, const char *path) {
    lx_entity camera = lx_spawn(app, "camera");
    lx_environment sky =
        LX_DESC(lx_environment, .sky_nits = {0.6f, 0.8f, 1}, .toward_sun = {0.2f, 1, 0.1f}, .sun_lux = 10,
                .sun_mode = LX_LIGHT_MODE_MIXED, .exposure = 0.7f, .tone_map = LX_TONE_MAP_NEUTRAL);
    require(app, lx_set_environment(app, spawn_model(app, lx_load_model(app, path)), &sky));
    require(app, lx_set_camera(app, camera, &LX_DESC(lx_camera, .priority = INT32_MAX)));
    require(app, lx_set_position(app, camera, (lx_vec3){-12, 2.2f, 0.3f}));
    require(app, lx_look_at(app, camera, (lx_vec3){0, 1, 0}, (lx_vec3){0, 1, 0}));
    require(app, lx_set_post_process(app, camera, &LX_DESC(lx_post_process, .bloom = true, .smaa = true)));
}

// Each is in a pose of its own.
static void spawn_foxes(Crowd *crowd, const char *path) {
    lx_app *app = crowd->app;
    lx_model_asset asset = lx_load_model(app, path);
    for (uint32_t i = 0; i < FOXES; i++) {
        lx_entity fox = crowd->foxes[i] = spawn_model(app, asset);
        lx_animator animator = LX_DESC(lx_animator, .seconds = 0.37 * i, .speed = 0.8f + 0.004f * (float)i);
        require(app, lx_find_clip(app, asset, i % 3 ? "Run" : "Walk", &animator.clip));
        require(app, lx_set_scale(app, fox, (lx_vec3){0.007f, 0.007f, 0.007f}));
        require(app, lx_set_rotation(app, fox, lx_quat_from_axis((lx_vec3){0, 1, 0}, i % LANES % 2 ? 90 : -90)));
        require(app, lx_set_animator(app, fox, &animator));
    }
}

static void move_and_draw(void *user) {
    Crowd *crowd = user;
    lx_app *app = crowd->app;
    Seconds start = timer_start();
    crowd->seconds += FRAME_SECONDS;
    for (int i = 0; i < FOXES; i++) {
        int lane = i % LANES;
        double along = fmod(LANE_METERS * i / FOXES + crowd->seconds, LANE_METERS) - LANE_METERS / 2;
        lx_vec3 place = {(float)(lane % 2 ? along : -along), 0, 0.8f * (float)(lane - 2)};
        require(app, lx_set_position(app, crowd->foxes[i], place));
    }
    require(app, lx_animate(app, FRAME_SECONDS));
    crowd->moving_seconds = elapsed(start).wall;
    require(app, lx_render(app));
}

static void time_passes(Crowd *crowd, size_t frames) {
    const char *names[MOST_PASSES];
    double moving[FRAMES], by_pass[MOST_PASSES][FRAMES];
    uint32_t count = 0;
    for (size_t i = 0; i < frames; i++) {
        move_and_draw(crowd);
        moving[i] = crowd->moving_seconds;
        lx_pass_timing pass = LX_DESC(lx_pass_timing);
        for (count = 0; count < MOST_PASSES && !lx_get_pass_timing(crowd->app, count, &pass); count++) {
            names[count] = pass.name;
            by_pass[count][i] = pass.seconds;
        }
    }
    printf("    animate %.2f", 1e3 * quantile(moving, frames, 0.5));
    for (uint32_t k = 0; k < count; k++) printf(", %s %.2f", names[k], 1e3 * quantile(by_pass[k], frames, 0.5));
    printf("\n");
}

static void time_frames(Crowd *crowd, uint32_t coverage, size_t frames) {
    lx_render_options options = LX_DESC(lx_render_options, .coverage_samples = coverage);
    require(crowd->app, lx_set_render_options(crowd->app, &options));
    double seconds[FRAMES];
    time_calls(move_and_draw, crowd, seconds, frames);
    printf("coverage %u: ", coverage);
    print_times(seconds, frames);
    printf("\n");
    options.time_passes = true;
    require(crowd->app, lx_set_render_options(crowd->app, &options));
    time_passes(crowd, frames);
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fprintf(stderr, "usage: bench_crowd sponza.glb Fox.glb cpu|gpu [IMAGE.png]\n");
        return 2;
    }
    bool on_gpu = strcmp(argv[3], "gpu") == 0;
    lx_app *app = open_app(argv[3], LX_DESC(lx_app_desc, .width = 1920, .height = 1080));
    Crowd crowd = {.app = app};
    set_stage(app, argv[1]);
    lx_bake_options options = LX_DESC(lx_bake_options, .texels_per_meter = on_gpu ? 16 : 2, .samples = on_gpu ? 64 : 8);
    require(app, lx_bake_all(app, &options, NULL));
    spawn_foxes(&crowd, argv[2]);
    if (on_gpu) time_frames(&crowd, 4, FRAMES);
    time_frames(&crowd, 1, on_gpu ? FRAMES : 3);
    if (argc > 4) require(app, lx_save_screenshot(app, argv[4]));
    lx_app_destroy(app);
    return 0;
}
