// usage: bench_extras SCENE FONT cpu|gpu [IMAGE.png]
// Times frames while a scene loads in the background and is shown, twice. In between, it times what a user interface,
// text, a render texture and reading depth each add to a frame of it. Frames are 1920 x 1080 on a GPU, and 640 x 360 on
// the CPU.
#include "app.h"
#include "timing.h"

enum {
    FRAMES = 101,
    FRAMES_ON_CPU = 5,
    LATER_FRAMES = 600,
    LATER_FRAMES_ON_CPU = 20,
    MOST_FRAMES_WHILE_LOADING = 1 << 16
};
enum { CELLS = 100, TEXT_LINES = 50, PICTURE_SIDE = 512 };

typedef struct Game {
    lx_app *app;
    uint32_t width, height;
    lx_entity camera;
    lx_font font;
    lx_texture picture;
    lx_vertex corners[CELLS * CELLS][6];
    float *depth;
} Game;

// A grid of translucent rectangles over the whole frame.
static void lay_out_interface(Game *game) {
    static const float corner[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    for (int i = 0; i < CELLS * CELLS; i++) {
        for (int k = 0, column = i % CELLS, row = i / CELLS; k < 6; k++) {
            lx_vec2 uv = {((float)column + corner[k][0]) / CELLS, ((float)row + corner[k][1]) / CELLS};
            game->corners[i][k] =
                (lx_vertex){{uv.x * (float)game->width, uv.y * (float)game->height}, uv, {255, 255, 255, 128}};
        }
    }
}

// The camera moves, so that no frame is kept from the last.
static void plain_frame(void *user) {
    const Game *game = user;
    lx_vec3 position;
    require(game->app, lx_get_position(game->app, game->camera, &position));
    position.y += 1e-4f;
    require(game->app, lx_set_position(game->app, game->camera, position));
    render_frame(game->app);
}

static void time_frames(Game *game, double *seconds, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Seconds start = timer_start();
        plain_frame(game);
        seconds[i] = elapsed(start).wall;
    }
}

static size_t index_of_longest(const double *seconds, size_t count) {
    size_t longest = 0;
    for (size_t i = 1; i < count; i++)
        if (seconds[i] > seconds[longest]) longest = i;
    return longest;
}

static void print_frames(const char *name, double *seconds, size_t count) {
    printf("  %zu frames %s, of which number %zu is the longest: ", count, name, 1 + index_of_longest(seconds, count));
    print_times(seconds, count);
    printf("\n");
}

// The frames after the first take in the rebuild of the acceleration structures.
static void time_loading(Game *game, const char *path, lx_vec3 position, size_t later_frames) {
    static double seconds[MOST_FRAMES_WHILE_LOADING];
    lx_app *app = game->app;
    size_t frames = 0;
    Seconds start = timer_start();
    lx_load load = lx_start_loading_model(app, &LX_DESC(lx_source, .path = path), NULL);
    double starting = elapsed(start).wall;
    do time_frames(game, &seconds[frames++], 1);
    while (!lx_is_load_done(app, load) && frames < MOST_FRAMES_WHILE_LOADING);
    printf("loading takes %.3f s, and starting it %.3f ms\n", elapsed(start).wall, 1e3 * starting);
    print_frames("meanwhile", seconds, frames);

    start = timer_start();
    lx_model_asset model = lx_finish_loading_model(app, load);
    double finishing = elapsed(start).wall;
    require(app, lx_set_position(app, spawn_model(app, model), position));
    double spawning = elapsed(start).wall - finishing;
    time_frames(game, seconds, 1);
    lx_frame_report report = LX_DESC(lx_frame_report);
    require(app, lx_get_frame_report(app, &report));
    printf("  finishing it takes %.3f ms, and spawning it %.3f ms\n", 1e3 * finishing, 1e3 * spawning);
    printf("  the first frame that has it takes %.2f ms, of which the update takes %.2f ms and sends %.0f kB\n",
           1e3 * *seconds, 1e3 * report.sync_seconds, 1e-3 * (double)report.bytes_sent);
    time_frames(game, seconds, later_frames);
    print_frames("after that", seconds, later_frames);
}

static void with_interface(void *user) {
    const Game *game = user;
    require(game->app,
            lx_draw_triangles(game->app, &LX_DESC(lx_triangle_batch, .vertices = game->corners[0],
                                                  .vertex_count = 6 * CELLS * CELLS, .texture = game->picture)));
    plain_frame(user);
}

static void with_text(void *user) {
    const Game *game = user;
    for (int line = 0; line < TEXT_LINES; line++)
        require(game->app,
                lx_draw_text(game->app,
                             &LX_DESC(lx_text, .font = game->font, .top_left = {8, 20 * (float)line},
                                      .text = "Voix ambigu\xc3\xab d'un c\xc5\x93ur qui, au z\xc3\xa9phyr, pr\xc3\xa9"
                                              "f\xc3\xa8re les jattes de kiwis. The quick brown fox jumps, twice.")));
    plain_frame(user);
}

static void with_picture(void *user) {
    const Game *game = user;
    require(game->app, lx_render_to_texture(game->app, game->camera, game->picture, NULL));
    plain_frame(user);
}

static void with_depth(void *user) {
    const Game *game = user;
    plain_frame(user);
    require(game->app, lx_read_depth(game->app, game->depth, sizeof(float) * game->width * game->height));
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: bench_extras SCENE FONT cpu|gpu [IMAGE.png]\n", stderr);
        return 2;
    }
    static Game game;
    bool on_gpu = strcmp(argv[3], "gpu") == 0;
    game.width = on_gpu ? 1920 : 640;
    game.height = on_gpu ? 1080 : 360;
    lx_app *app = game.app = open_app(argv[3], LX_DESC(lx_app_desc, .width = game.width, .height = game.height));
    game.camera = lx_spawn(app, "camera");
    if (*argv[2]) game.font = lx_load_font(app, argv[2]);
    game.picture = lx_create_render_texture(app, PICTURE_SIDE, PICTURE_SIDE);
    game.depth = malloc(sizeof(float) * game.width * game.height);
    lay_out_interface(&game);
    lx_set_position(app, game.camera, (lx_vec3){-8, 2, 0});
    lx_look_at(app, game.camera, (lx_vec3){0, 2, 0}, (lx_vec3){0, 1, 0});
    lx_set_camera(app, game.camera, &LX_DESC(lx_camera, .priority = INT32_MAX));
    lx_set_environment(
        app, game.camera,
        &LX_DESC(lx_environment, .sky_nits = {0.6f, 0.8f, 1}, .toward_sun = {0.2f, 1, 0.25f}, .sun_lux = 10));
    require(app, lx_last_error(app)->status ? lx_last_error(app)->status : lx_warm_up(app));
    render_frame(app);
    printf("into an empty level, ");
    time_loading(&game, argv[1], (lx_vec3){0, 0, 0}, on_gpu ? LATER_FRAMES : LATER_FRAMES_ON_CPU);

    static const struct {
        const char *name;
        void (*frame)(void *user);
    } kinds[] = {{"a plain frame", plain_frame},
                 {"with a render texture of 512 x 512", with_picture},
                 {"with 20,000 textured triangles", with_interface},
                 {"with its depth read", with_depth},
                 {"with 5,000 characters", with_text}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        double seconds[FRAMES];
        time_calls(kinds[i].frame, &game, seconds, on_gpu ? FRAMES : FRAMES_ON_CPU);
        printf("%s: ", kinds[i].name);
        print_times(seconds, on_gpu ? FRAMES : FRAMES_ON_CPU);
        printf("\n");
        fflush(stdout);
    }
    printf("into that level, ");
    time_loading(&game, argv[1], (lx_vec3){0, -100, 0}, on_gpu ? LATER_FRAMES : LATER_FRAMES_ON_CPU);
    if (argc > 4) {
        require(app, lx_draw_quads(app, &LX_DESC(lx_sprite_batch, .texture = game.picture, .count = 1,
                                                 .sprites = &(lx_sprite){{(float)game.width - 150, 150, 0},
                                                                         {256, 256},
                                                                         .color = {1, 1, 1, 1}})));
        with_text(&game);
        require(app, lx_save_screenshot(app, argv[4]));
    }
    free(game.depth);
    lx_app_destroy(app);
    return 0;
}
