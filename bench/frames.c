// usage: bench_frames SCENE cpu|gpu EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z [IMAGE.png]
// Times whole frames, from the call until the device is done, at 1 and at 4 coverage samples. They are 1920 x 1080 on a
// GPU, and 1280 x 720 on the CPU.
#include "app.h"
#include "timing.h"

enum { FRAMES = 101, FRAMES_ON_CPU = 5 };

static lx_vec3 vector_at(char **words) {
    return (lx_vec3){strtof(words[0], NULL), strtof(words[1], NULL), strtof(words[2], NULL)};
}

static void time_frames(lx_app *app, uint32_t coverage, size_t frames) {
    lx_render_options options = LX_DESC(lx_render_options, .coverage_samples = coverage);
    require(app, lx_set_render_options(app, &options));
    double seconds[FRAMES];
    time_calls(render_frame, app, seconds, frames);

    lx_frame_report report = LX_DESC(lx_frame_report);
    options.time_passes = true;
    require(app, lx_set_render_options(app, &options));
    render_frame(app);
    require(app, lx_get_frame_report(app, &report));
    printf("coverage %u: ", coverage);
    print_times(seconds, frames);
    printf(", %.1f million rays;", 1e-6 * (double)report.rays);
    lx_pass_timing pass = LX_DESC(lx_pass_timing);
    for (uint32_t i = 0; !lx_get_pass_timing(app, i, &pass); i++) printf(" %s %.2f", pass.name, 1e3 * pass.seconds);
    printf("\n");
}

int main(int argc, char **argv) {
    if (argc < 9) {
        fputs("usage: bench_frames SCENE cpu|gpu EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z [IMAGE.png]\n", stderr);
        return 2;
    }
    bool on_gpu = strcmp(argv[2], "gpu") == 0;
    lx_app *app = open_app(argv[2], LX_DESC(lx_app_desc, .width = on_gpu ? 1920 : 1280, .height = on_gpu ? 1080 : 720));
    lx_entity camera = lx_spawn(app, "camera");
    spawn_model(app, lx_load_model(app, argv[1]));
    require(app, lx_set_camera(app, camera, &LX_DESC(lx_camera, .priority = INT32_MAX)));
    require(app, lx_set_position(app, camera, vector_at(&argv[3])));
    require(app, lx_look_at(app, camera, vector_at(&argv[6]), (lx_vec3){0, 1, 0}));
    time_frames(app, 1, on_gpu ? FRAMES : FRAMES_ON_CPU);
    time_frames(app, 4, on_gpu ? FRAMES : FRAMES_ON_CPU);
    if (argc > 9) require(app, lx_save_screenshot(app, argv[9]));
    lx_app_destroy(app);
    return 0;
}
