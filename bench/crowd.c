// usage: bench_crowd sponza.glb Fox.glb cpu|gpu [PICTURE.png]
// Bakes Sponza, and times whole frames of it at 1920 x 1080 with a realtime sun, bloom, SMAA and 100 foxes that run up
// and down the nave: from before the foxes are moved until the device is done.
#include "base/context.h"

#include <luxel/luxel.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 5, FOXES = 100, FRAMES = 301, MOST_PASSES = 32 };
#define FRAME_SECONDS (1.0 / 60)
#define LANE_METERS 22.0

typedef struct Crowd {
    lx_app *app;
    lx_entity foxes[FOXES];
    double seconds;
} Crowd;

static bool spawn_model(lx_app *app, lx_model_asset asset, lx_entity *entity) {
    *entity = LX_IS_NULL(asset) ? (lx_entity){0} : lx_spawn(app, NULL);
    return !LX_IS_NULL(*entity) && !lx_set_model(app, *entity, &LX_DESC(lx_model, .asset = asset));
}

// The sun's bounced light is baked, and every frame traces its direct light and shadows.
static bool set_stage(lx_app *app, const char *path) {
    lx_entity level, camera = lx_spawn(app, "camera");
    lx_environment sky =
        LX_DESC(lx_environment, .sky_nits = {0.6f, 0.8f, 1}, .toward_sun = {0.2f, 1, 0.1f}, .sun_lux = 10,
                .sun_mode = LX_LIGHT_MODE_MIXED, .exposure = 0.7f, .tone_map = LX_TONE_MAP_NEUTRAL);
    return spawn_model(app, lx_load_model(app, path), &level) && !lx_set_environment(app, level, &sky) &&
           !lx_set_camera(app, camera, &LX_DESC(lx_camera, .priority = INT32_MAX)) &&
           !lx_set_position(app, camera, (lx_vec3){-12, 2.2f, 0.3f}) &&
           !lx_look_at(app, camera, (lx_vec3){0, 1, 0}, (lx_vec3){0, 1, 0}) &&
           !lx_set_post_process(app, camera, &LX_DESC(lx_post_process, .bloom = true, .smaa = true));
}

static bool bake(lx_app *app, lx_device_kind device) {
    bool quick = device == LX_DEVICE_CPU;
    return !lx_bake_all(app, &LX_DESC(lx_bake_options, .texels_per_meter = quick ? 2 : 16, .samples = quick ? 8 : 64),
                        NULL);
}

// Each is in a pose of its own.
static bool spawn_foxes(Crowd *crowd, const char *path) {
    lx_app *app = crowd->app;
    lx_model_asset asset = lx_load_model(app, path);
    for (uint32_t i = 0; i < FOXES; i++) {
        lx_animator animator = LX_DESC(lx_animator, .seconds = 0.37 * i, .speed = 0.8f + 0.004f * (float)i);
        lx_quat heading = lx_quat_from_axis((lx_vec3){0, 1, 0}, i % LANES % 2 ? 90 : -90);
        if (!spawn_model(app, asset, &crowd->foxes[i]) ||
            lx_find_clip(app, asset, i % 3 ? "Run" : "Walk", &animator.clip) ||
            lx_set_scale(app, crowd->foxes[i], (lx_vec3){0.007f, 0.007f, 0.007f}) ||
            lx_set_rotation(app, crowd->foxes[i], heading) || lx_set_animator(app, crowd->foxes[i], &animator))
            return false;
    }
    return true;
}

static bool move_foxes(Crowd *crowd) {
    crowd->seconds += FRAME_SECONDS;
    for (int i = 0; i < FOXES; i++) {
        int lane = i % LANES;
        double along = fmod(LANE_METERS * i / FOXES + crowd->seconds, LANE_METERS) - LANE_METERS / 2;
        lx_vec3 place = {(float)(lane % 2 ? along : -along), 0, 0.8f * (float)(lane - 2)};
        if (lx_set_position(crowd->app, crowd->foxes[i], place)) return false;
    }
    return !lx_animate(crowd->app, FRAME_SECONDS);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ms(double *seconds, size_t count) {
    qsort(seconds, count, sizeof *seconds, compare);
    return 1e3 * seconds[count / 2];
}

static bool time_frames(Crowd *crowd, uint32_t coverage, size_t frames) {
    lx_app *app = crowd->app;
    lx_render_options options = LX_DESC(lx_render_options, .coverage_samples = coverage);
    if (lx_set_render_options(app, &options) || lx_render(app)) return false;
    for (double start = clock_seconds(); clock_seconds() < start + 0.3;) // An idle GPU lowers its clock.
        if (!move_foxes(crowd) || lx_render(app)) return false;
    double whole[FRAMES], moving[FRAMES];
    for (size_t i = 0; i < frames; i++) {
        double start = clock_seconds();
        if (!move_foxes(crowd)) return false;
        moving[i] = clock_seconds() - start;
        if (lx_render(app)) return false;
        whole[i] = clock_seconds() - start;
    }
    double median = median_ms(whole, frames);
    printf("coverage %u: median %.2f ms, 99th percentile %.2f ms, worst %.2f ms\n    animate %.2f", coverage, median,
           1e3 * whole[frames * 99 / 100], 1e3 * whole[frames - 1], median_ms(moving, frames));

    lx_pass_timing passes[MOST_PASSES];
    double by_pass[MOST_PASSES][FRAMES];
    uint32_t count = 0;
    options.time_passes = true;
    for (size_t i = 0; i < frames; i++) {
        if (lx_set_render_options(app, &options) || !move_foxes(crowd) || lx_render(app)) return false;
        for (count = 0; count < MOST_PASSES; count++) {
            passes[count] = LX_DESC(lx_pass_timing);
            if (lx_get_pass_timing(app, count, &passes[count])) break;
            by_pass[count][i] = passes[count].seconds;
        }
    }
    for (uint32_t k = 0; k < count; k++) printf(", %s %.2f", passes[k].name, median_ms(by_pass[k], frames));
    printf("\n");
    return true;
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fprintf(stderr, "usage: bench_crowd sponza.glb Fox.glb cpu|gpu [PICTURE.png]\n");
        return 2;
    }
    lx_error error;
    lx_device_kind device = strcmp(argv[3], "gpu") == 0 ? LX_DEVICE_GPU : LX_DEVICE_CPU;
    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .device = device, .width = 1920, .height = 1080), &error);
    if (!app) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    lx_app_info info = LX_DESC(lx_app_info);
    lx_get_app_info(app, &info);
    printf("%s\n", info.device_name);

    Crowd crowd = {.app = app};
    bool ok = set_stage(app, argv[1]) && bake(app, device) && spawn_foxes(&crowd, argv[2]) &&
              (device == LX_DEVICE_CPU || time_frames(&crowd, 4, FRAMES)) &&
              time_frames(&crowd, 1, device == LX_DEVICE_CPU ? 3 : FRAMES) &&
              (argc == 4 || !lx_save_screenshot(app, argv[4]));
    if (!ok) fprintf(stderr, "%s\n", lx_last_error(app)->message);
    lx_app_destroy(app);
    return !ok;
}
