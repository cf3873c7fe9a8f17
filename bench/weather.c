// usage: bench_weather SCENE|village cpu|gpu EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z [IMAGE_PREFIX]
// Times frames of a camera that sways, with no weather and then in each preset, and counts the kernels that the changes
// compile. Frames are 1920 x 1080 on a GPU, and 480 x 270 on the CPU. The village is drawn at medium quality.
#include "../examples/landscape.h"
#include "app.h"
#include "timing.h"

enum { FRAMES = 21, FRAMES_ON_CPU = 1, TIMED_PASSES = 32 };

static const char *const NAMES[] = {"clear", "overcast", "cloudy", "rain", "storm", "snow", "blizzard", "fog"};

typedef struct Walk {
    lx_app *app;
    lx_entity camera;
    lx_vec3 eye;
    lx_render_options options;
    uint32_t frame;
    size_t timed_frames;
} Walk;

static lx_vec3 vector_at(char **words) {
    return (lx_vec3){strtof(words[0], NULL), strtof(words[1], NULL), strtof(words[2], NULL)};
}

static void step(void *user) {
    Walk *walk = user;
    lx_vec3 eye = walk->eye;
    eye.z += 0.1f * sinf(0.05f * (float)walk->frame++);
    require(walk->app, lx_set_position(walk->app, walk->camera, eye));
    require(walk->app, lx_animate(walk->app, 1.0 / 60));
    render_frame(walk->app);
}

static void time_steps(Walk *walk, double seconds[FRAMES]) {
    for (size_t i = 0; i < walk->timed_frames; i++) {
        Seconds start = timer_start();
        step(walk);
        seconds[i] = elapsed(start).wall;
    }
}

static void print_passes(Walk *walk) {
    lx_render_options options = walk->options;
    options.time_passes = true;
    require(walk->app, lx_set_render_options(walk->app, &options));
    double seconds[TIMED_PASSES][FRAMES] = {0};
    lx_pass_timing pass = LX_DESC(lx_pass_timing);
    for (size_t frame = 0; frame < walk->timed_frames; frame++) {
        step(walk);
        for (uint32_t i = 0; !lx_get_pass_timing(walk->app, i, &pass); i++) seconds[i][frame] = pass.seconds;
    }
    for (uint32_t i = 0; !lx_get_pass_timing(walk->app, i, &pass); i++) {
        double median = quantile(seconds[i], walk->timed_frames, 0.5);
        if (median > 5e-5) printf(" %s %.2f", pass.name, 1e3 * median);
    }
    printf("\n");
    fflush(stdout);
    require(walk->app, lx_set_render_options(walk->app, &walk->options));
}

static void time_frames(Walk *walk, const char *name, const char *prefix) {
    double seconds[FRAMES];
    time_steps(walk, seconds); // The first ones fill the denoiser's history.
    time_steps(walk, seconds);
    printf("%-10s %6.2f ms;", name, 1e3 * quantile(seconds, walk->timed_frames, 0.5));
    print_passes(walk);
    if (!prefix) return;
    char path[1024];
    snprintf(path, sizeof path, "%s%s.png", prefix, name);
    require(walk->app, lx_save_screenshot(walk->app, path));
}

static void set_weather(lx_app *app, lx_weather preset, lx_weather_desc weather) {
    require(app, lx_weather_preset(app, preset, &weather));
    require(app, lx_set_weather(app, &weather));
}

// From a clear sky to a storm, as a game would change it.
static void time_change(Walk *walk) {
    lx_frame_report before = LX_DESC(lx_frame_report), after = before;
    set_weather(walk->app, LX_WEATHER_CLEAR, LX_DESC(lx_weather_desc, .change_seconds = 0));
    require(walk->app, lx_warm_up(walk->app));
    time_calls(step, walk, NULL, 0);
    require(walk->app, lx_get_frame_report(walk->app, &before));
    size_t count = walk->timed_frames;
    set_weather(walk->app, LX_WEATHER_STORM, LX_DESC(lx_weather_desc, .change_seconds = (float)count / 60));
    double seconds[FRAMES];
    time_steps(walk, seconds);
    require(walk->app, lx_get_frame_report(walk->app, &after));
    printf("changing: ");
    print_times(seconds, count);
    printf(", %u kernels compiled, %u buffers made\n", (unsigned)(after.compiles - before.compiles),
           (unsigned)(after.buffers_made - before.buffers_made));
}

static void add_scene(Walk *walk, const char *name) {
    lx_app *app = walk->app;
    lx_environment sky = LX_DESC(lx_environment, .tone_map = LX_TONE_MAP_NEUTRAL);
    lx_world_info world = LX_DESC(lx_world_info);
    if (!strcmp(name, "village")) {
        create_landscape(app, 448);
        walk->options.quality = LX_QUALITY_MEDIUM;
        require(app, lx_time_of_day(app, 0.38f, NULL, &sky));
    } else {
        spawn_model(app, lx_load_model(app, name));
        sky = LX_DESC(lx_environment, .sky_nits = {0.6f, 0.8f, 1}, .toward_sun = {0.2f, 1, 0.25f}, .sun_lux = 10,
                      .auto_exposure = true, .tone_map = LX_TONE_MAP_NEUTRAL);
    }
    require(app, lx_get_world_info(app, &world));
    if (!world.lightmapped) require(app, lx_set_environment(app, walk->camera, &sky));
}

int main(int argc, char **argv) {
    if (argc < 9) {
        fputs(
            "usage: bench_weather SCENE|village cpu|gpu EYE_X EYE_Y EYE_Z TARGET_X TARGET_Y TARGET_Z [IMAGE_PREFIX]\n",
            stderr);
        return 2;
    }
    bool on_gpu = strcmp(argv[2], "gpu") == 0;
    lx_app *app = open_app(argv[2], LX_DESC(lx_app_desc, .width = on_gpu ? 1920 : 480, .height = on_gpu ? 1080 : 270));
    Walk walk = {app, lx_spawn(app, "camera"), vector_at(&argv[3]), LX_DESC(lx_render_options),
                 .timed_frames = on_gpu ? FRAMES : FRAMES_ON_CPU};
    add_scene(&walk, argv[1]);
    require(app, lx_set_render_options(app, &walk.options));
    require(app, lx_set_camera(app, walk.camera, &LX_DESC(lx_camera, .priority = INT32_MAX)));
    require(app, lx_set_position(app, walk.camera, walk.eye));
    require(app, lx_look_at(app, walk.camera, vector_at(&argv[6]), (lx_vec3){0, 1, 0}));
    const char *prefix = argc > 9 ? argv[9] : NULL;

    require(app, lx_warm_up(app));
    time_frames(&walk, "none", NULL);
    time_change(&walk);
    for (lx_weather preset = LX_WEATHER_CLEAR; preset <= LX_WEATHER_FOG; preset++) {
        set_weather(app, preset, LX_DESC(lx_weather_desc, .change_seconds = 0));
        time_frames(&walk, NAMES[preset], prefix);
    }
    // A storm's parts: on dry ground, and on ground that is too little wet for puddles.
    set_weather(app, LX_WEATHER_STORM, LX_DESC(lx_weather_desc, .wetness = 0, .change_seconds = 0));
    time_frames(&walk, "dry storm", NULL);
    set_weather(app, LX_WEATHER_STORM, LX_DESC(lx_weather_desc, .wetness = 0.5f, .change_seconds = 0));
    time_frames(&walk, "damp storm", NULL);
    lx_app_destroy(app);
    return 0;
}
