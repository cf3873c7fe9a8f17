// usage: bench_frames SCENE cpu|gpu EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z [PICTURE.png]
// Times whole frames at 1920 x 1080, from the call until the device is done, at 1 and at 4 coverage samples.
#include "base/context.h"

#include <luxel/luxel.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 101 };

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static lx_vec3 vector_at(char **words) {
    return (lx_vec3){strtof(words[0], NULL), strtof(words[1], NULL), strtof(words[2], NULL)};
}

static bool time_frames(lx_app *app, uint32_t coverage) {
    lx_render_options options = LX_DESC(lx_render_options, .coverage_samples = coverage);
    if (lx_set_render_options(app, &options) || lx_render(app)) return false;
    for (double start = clock_seconds(); clock_seconds() < start + 0.3;) // An idle GPU lowers its clock.
        if (lx_render(app)) return false;
    double seconds[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        double start = clock_seconds();
        if (lx_render(app)) return false;
        seconds[i] = clock_seconds() - start;
    }
    qsort(seconds, FRAMES, sizeof *seconds, compare);

    lx_frame_report report = LX_DESC(lx_frame_report);
    options.time_passes = true;
    if (lx_set_render_options(app, &options) || lx_render(app) || lx_get_frame_report(app, &report)) return false;
    printf("coverage %u: median %.2f ms, worst %.2f ms, %.1f million rays;", coverage, 1e3 * seconds[FRAMES / 2],
           1e3 * seconds[FRAMES - 1], 1e-6 * (double)report.rays);
    lx_pass_timing pass = LX_DESC(lx_pass_timing);
    for (uint32_t i = 0; !lx_get_pass_timing(app, i, &pass); i++) printf(" %s %.2f", pass.name, 1e3 * pass.seconds);
    printf("\n");
    return true;
}

int main(int argc, char **argv) {
    if (argc < 9) {
        fprintf(stderr,
                "usage: bench_frames SCENE cpu|gpu EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z [PICTURE.png]\n");
        return 2;
    }
    lx_error error;
    lx_device_kind device = strcmp(argv[2], "gpu") == 0 ? LX_DEVICE_GPU : LX_DEVICE_CPU;
    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .device = device, .width = 1920, .height = 1080), &error);
    if (!app) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    lx_app_info info = LX_DESC(lx_app_info);
    lx_get_app_info(app, &info);
    printf("%s\n", info.device_name);

    lx_entity camera = lx_spawn(app, "camera");
    lx_model_asset scene = lx_load_model(app, argv[1]);
    bool failed = LX_IS_NULL(scene) || lx_set_model(app, lx_spawn(app, "scene"), &LX_DESC(lx_model, .asset = scene)) ||
                  lx_set_camera(app, camera, &LX_DESC(lx_camera, .priority = INT32_MAX)) ||
                  lx_set_position(app, camera, vector_at(&argv[3])) ||
                  lx_look_at(app, camera, vector_at(&argv[6]), (lx_vec3){0, 1, 0}) || !time_frames(app, 1) ||
                  !time_frames(app, 4) || (argc > 9 && lx_save_screenshot(app, argv[9]));
    if (failed) fprintf(stderr, "%s\n", lx_last_error(app)->message);
    lx_app_destroy(app);
    return failed;
}
