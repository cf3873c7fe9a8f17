// What stepping a bake adds to a game's frames at 1920 x 1080, while the world changes. Frames come back to back, and
// then 60 a second, at which a large GPU drops its clock.
//
//     bench_stepping SCENE.glb cpu|gpu [SAMPLES [THREADS]]
#include "app.h"
#include "timing.h"

#include <math.h>
#include <unistd.h>

#define CALM_FRAMES 240
#define MOST_FRAMES 100000

static double play_frame(lx_app *app, lx_entity ball, int number, double period) {
    Seconds start = timer_start();
    require(app, lx_set_position(app, ball, (lx_vec3){3 * sinf(0.02f * (float)number), 1, 0}));
    require(app, lx_step_bake(app, NULL));
    require(app, lx_render(app));
    double seconds = elapsed(start).wall;
    if (seconds < period) usleep((useconds_t)(1e6 * (period - seconds)));
    return seconds;
}

static void print_frames(const char *name, double *seconds, size_t count) {
    printf("%-9s %5zu frames: ", name, count);
    print_times(seconds, count);
    printf("\n");
}

// Of the image of the static world.
static uint64_t image_hash(lx_app *app, lx_entity ball) {
    static uint32_t pixels[1920 * 1080];
    require(app, lx_set_active(app, ball, false));
    require(app, lx_render(app));
    require(app, lx_read_pixels(app, LX_PIXELS_RGBA8, pixels, sizeof pixels));
    require(app, lx_set_active(app, ball, true));
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof pixels / sizeof *pixels; i++) hash = hash * 1000003 + pixels[i];
    return hash;
}

static void play(lx_app *app, lx_entity ball, const lx_bake_options *options, double period) {
    static double seconds[MOST_FRAMES];
    for (int i = 0; i < 2 * CALM_FRAMES; i++) seconds[i % CALM_FRAMES] = play_frame(app, ball, i, period);
    print_frames("No bake", seconds, CALM_FRAMES);

    Seconds start = timer_start();
    require(app, lx_start_bake(app, options));
    double starting = elapsed(start).wall;
    size_t frames = 0, worst = 0;
    lx_bake_progress progress = LX_DESC(lx_bake_progress, .running = true), at_worst = progress;
    for (; progress.running && frames < MOST_FRAMES; frames++) {
        seconds[frames] = play_frame(app, ball, (int)frames, period) + (frames ? 0 : starting);
        require(app, lx_get_bake_progress(app, &progress));
        if (seconds[frames] < seconds[worst]) continue;
        worst = frames;
        at_worst = progress;
    }
    printf("The frame that starts it takes %.2f ms, and the one that shows it %.2f. The worst is at \"%s\", %.0f %%\n",
           1e3 * seconds[0], 1e3 * seconds[frames - 1], at_worst.stage, 100 * at_worst.fraction);
    print_frames("Stepping", seconds, frames);
}

int main(int count, char **words) {
    if (count < 3) return fputs("usage: bench_stepping SCENE.glb cpu|gpu [SAMPLES [THREADS]]\n", stderr), 2;
    lx_app *app = open_scene(words[1], words[2], count > 4 ? (uint32_t)strtoul(words[4], NULL, 10) : 0);
    lx_entity ball = lx_spawn(app, "ball");
    require(app, lx_set_mesh_renderer(app, ball, &LX_DESC(lx_mesh_renderer, .mesh = lx_create_sphere(app, NULL))));
    require(app, lx_set_bake_settings(app, ball, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
    require(app, lx_set_render_options(app, &LX_DESC(lx_render_options, .coverage_samples = 1)));
    lx_bake_options options = LX_DESC(lx_bake_options, .texels_per_meter = 8,
                                      .samples = count > 3 ? (uint32_t)strtoul(words[3], NULL, 10) : 64);
    require(app, lx_bake_all(app, &options, NULL));
    require(app, lx_prepare_stepping(app));
    uint64_t undisturbed = image_hash(app, ball);
    for (int paced = 0; paced < 2; paced++) {
        puts(paced ? "At 60 frames a second" : "Back to back");
        play(app, ball, &options, paced / 60.0);
        printf("The image is %s as after an undisturbed bake\n",
               image_hash(app, ball) == undisturbed ? "the same" : "NOT the same");
    }
    lx_app_destroy(app);
    return 0;
}
