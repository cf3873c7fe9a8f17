// What stepping a bake adds to a game's frames at 1920 x 1080, while the world changes. Frames come back to back, and
// then 60 a second, at which a large GPU drops its clock.
//
//     bench_stepping SCENE.glb cpu|gpu [SAMPLES [THREADS]]
//
// Given a number, it makes a level of so many tiles, and times each call of a stepped bake, and the frames in which the
// origin moves. These are in the calling thread's CPU seconds, and its frames have 16 x 16 pixels.
//
//     bench_stepping TILES cpu|gpu [LIGHTS_AND_VOLUMES]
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

// ---- A large level ----

typedef struct Calls {
    double seconds[MOST_FRAMES];
    size_t count;
} Calls;

#define TIME_CALL(calls, call)                                                                           \
    ({                                                                                                   \
        double begun = thread_seconds();                                                                 \
        require(app, call);                                                                              \
        if ((calls)->count < MOST_FRAMES) (calls)->seconds[(calls)->count++] = thread_seconds() - begun; \
    })

static void print_calls(const char *name, Calls *calls) {
    printf("%-28s %5zu: ", name, calls->count);
    if (calls->count) print_times(calls->seconds, calls->count);
    printf("\n");
    calls->count = 0;
}

static void draw_frames(lx_app *app, lx_entity ball, Calls *frames, int count) {
    for (int i = 0; i < count; i++) {
        require(app, lx_set_position(app, ball, (lx_vec3){sinf((float)frames->count), 1, 0}));
        TIME_CALL(frames, lx_render(app));
        usleep(2000);
    }
}

#define ROUGH_BAKE \
    LX_DESC(lx_bake_options, .texels_per_meter = 1, .samples = 0, .probes = false, .denoise = LX_DENOISE_OFF)

// By the wall clock, since it may wait for the bake's thread.
static void time_cancels(lx_app *app, lx_entity ball) {
    static Calls cancels, frames;
    for (int steps = 100; steps <= 800; steps += 100) {
        require(app, lx_start_bake(app, &ROUGH_BAKE));
        for (int i = 0; i < steps; i++) {
            require(app, lx_step_bake(app, NULL));
            draw_frames(app, ball, &frames, 1);
        }
        Seconds start = timer_start();
        require(app, lx_cancel_bake(app));
        cancels.seconds[cancels.count++] = elapsed(start).wall;
    }
    print_calls("lx_cancel_bake", &cancels);
}

static void time_bake(lx_app *app, lx_entity ball) {
    static Calls start, steps[3], frames;
    TIME_CALL(&start, lx_start_bake(app, &ROUGH_BAKE));
    for (lx_bake_progress progress = LX_DESC(lx_bake_progress);;) {
        require(app, lx_get_bake_progress(app, &progress));
        if (!progress.running) break;
        TIME_CALL(&steps[progress.done ? 2 : progress.fraction == 1], lx_step_bake(app, NULL));
        if (!progress.done) draw_frames(app, ball, &frames, 1);
    }
    print_calls("lx_start_bake", &start);
    print_calls("Steps of the bake", &steps[0]);
    print_calls("Steps that send the result", &steps[1]);
    print_calls("The last step", &steps[2]);
    print_calls("Frames meanwhile", &frames);
    draw_frames(app, ball, &frames, 1);
    print_calls("The frame that shows it", &frames);
    draw_frames(app, ball, &frames, CALM_FRAMES);
    print_calls("Frames after that", &frames);
}

// So many of each, which no bake takes.
static void add_lights_and_volumes(lx_app *app, int count) {
    lx_voxels grid = lx_create_voxels(app);
    require(app, lx_fill_voxels(app, grid, (lx_cell){0}, (lx_cell){2, 2, 2}, 1));
    for (int i = 0; i < 2 * count; i++) {
        int row = i / 200;
        lx_entity entity = lx_spawn(app, NULL);
        require(app,
                lx_set_position(app, entity, (lx_vec3){10 * (float)(i % 200), 2, 6 * (float)row}) |
                    lx_set_bake_settings(app, entity, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
        require(app, i % 2 ? lx_set_volume(app, entity, &LX_DESC(lx_volume, .voxels = grid, .voxel_size = 0.1f))
                           : lx_set_light(app, entity, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .range = 5)));
    }
}

static void time_large_level(int tiles, int lights_and_volumes, const char *device) {
    static Calls frames;
    lx_app *app = open_app(device, LX_DESC(lx_app_desc, .width = 16, .height = 16));
    lx_mesh tile = lx_create_plane(app, NULL);
    for (int i = 0, side = (int)sqrt(tiles); i < tiles; i++) {
        int row = i / side;
        lx_entity entity = lx_spawn(app, "tile");
        require(app,
                lx_set_position(app, entity, (lx_vec3){2000 * (float)(i % side) / (float)side, 0, 2 * (float)row}) |
                    lx_set_mesh_renderer(app, entity, &LX_DESC(lx_mesh_renderer, .mesh = tile)));
    }
    add_lights_and_volumes(app, lights_and_volumes);
    lx_entity ball = lx_spawn(app, "ball"), camera = lx_spawn(app, "camera");
    require(app, lx_set_mesh_renderer(app, ball, &LX_DESC(lx_mesh_renderer, .mesh = lx_create_box(app, NULL))) |
                     lx_set_bake_settings(app, ball, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)) |
                     lx_set_camera(app, camera, &LX_DESC(lx_camera)) |
                     lx_set_environment(app, camera, &LX_DESC(lx_environment, .sun_lux = 10)));
    require(app, lx_warm_up(app));
    require(app, lx_prepare_stepping(app));
    draw_frames(app, ball, &frames, 10);
    frames.count = 0;
    draw_frames(app, ball, &frames, CALM_FRAMES);
    print_calls("Frames with no bake", &frames);
    for (int again = 0; again < 2; again++) {
        puts(again ? "A second bake" : "The first bake");
        time_bake(app, ball);
    }
    require(app, lx_set_position(app, camera, (lx_vec3){1500, 2, 10}));
    draw_frames(app, ball, &frames, 5 * CALM_FRAMES);
    print_calls("Frames as the origin moves", &frames);
    time_cancels(app, ball);
    lx_app_destroy(app);
}

int main(int count, char **words) {
    if (count < 3) return fputs("usage: bench_stepping SCENE.glb|TILES cpu|gpu [SAMPLES [THREADS]]\n", stderr), 2;
    char *rest;
    long tiles = strtol(words[1], &rest, 10);
    if (tiles > 0 && !*rest)
        return time_large_level((int)tiles, count > 3 ? (int)strtol(words[3], NULL, 10) : 0, words[2]), 0;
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
