// Whether a game's frames are even. It plays a level at 1920 x 1080 with default settings. Every frame spawns, moves
// and despawns things, digs, casts rays, and updates a texture and a mesh. Pieces of level with their own meshes and
// textures stream in and out, and stepped bakes come and go. Then it times raycasts among 100,000 entities.
//
//     bench_stalls SCENE.glb cpu|gpu [FRAMES [WIDTH]]
#include "app.h"
#include "timing.h"

#include <math.h>

enum {
    PROPS = 1000,
    SHOTS = 120,
    PIECES = 24,
    PIECE_SIDE = 32,
    TEXTURE_SIDE = 256,
    FLAG_SIDE = 16,
    GROUND_CELLS = 128
};
enum { SETTLING_FRAMES = 200, FRAMES_PER_PIECE = 10, FRAMES_BETWEEN_BAKES = 500, WORST_FRAMES = 20 };

typedef enum Part { SPAWN, DIG, STREAM, UPDATE, CAST, BAKE, SYNC, DRAW, PARTS } Part;
static const char *const part_names[] = {"spawn", "dig", "stream", "update", "cast", "bake", "sync", "draw"};

typedef struct FrameRecord {
    int number;
    double seconds, parts[PARTS];
    const char *stage; // Of the bake.
} FrameRecord;

typedef struct Game {
    lx_app *app;
    lx_vec3 low, size; // Of the level.
    lx_mesh ball, flag;
    lx_material paint, glow;
    lx_texture screen;
    lx_voxels ground;
    lx_entity shots[SHOTS], pieces[PIECES];
    int next_bake, bakes;
} Game;

static float random_share(void) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (float)(state >> 8) / (1 << 24);
}

static lx_vec3 somewhere(const Game *game, float height) {
    return (lx_vec3){game->low.x + game->size.x * random_share(), game->low.y + game->size.y * height,
                     game->low.z + game->size.z * random_share()};
}

static lx_entity put(lx_app *app, lx_mesh mesh, lx_material material, lx_vec3 place, lx_mobility mobility) {
    lx_entity entity = lx_spawn(app, NULL);
    require(app, lx_set_position(app, entity, place));
    require(app, lx_set_bake_settings(app, entity, &LX_DESC(lx_bake_settings, .mobility = mobility)));
    require(app,
            lx_set_mesh_renderer(
                app, entity, &LX_DESC(lx_mesh_renderer, .mesh = mesh, .material_count = 1, .materials = &material)));
    return entity;
}

// A wavy square a metre wide, of `side` by `side` quads. It lasts until the next call.
static lx_mesh_desc wavy_square(int side, float phase) {
    static lx_vec3 positions[(PIECE_SIDE + 1) * (PIECE_SIDE + 1)];
    static lx_vec2 uvs[COUNT_OF(positions)];
    static uint32_t indices[6 * PIECE_SIDE * PIECE_SIDE];
    uint32_t row = (uint32_t)side + 1, count = 0;
    for (uint32_t i = 0; i < row * row; i++) {
        uint32_t x = i % row, z = i / row;
        uvs[i] = (lx_vec2){(float)x / (float)side, (float)z / (float)side};
        positions[i] = (lx_vec3){uvs[i].x, 0.05f * sinf(phase + 6 * uvs[i].x + 4 * uvs[i].y), uvs[i].y};
        const uint32_t quad[] = {i, i + row, i + 1, i + 1, i + row, i + row + 1};
        for (int k = 0; k < 6 && x + 1 < row && z + 1 < row; k++) indices[count++] = quad[k];
    }
    return LX_DESC(lx_mesh_desc, .vertex_count = row * row, .positions = positions, .uvs = uvs, .indices = indices,
                   .index_count = count);
}

static const void *grey_pixels(int grey) {
    static uint8_t pixels[4 * TEXTURE_SIDE * TEXTURE_SIDE];
    return memset(pixels, 64 + grey % 128, sizeof pixels);
}

static lx_texture create_texture(lx_app *app, int grey) {
    return lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .pixels = grey_pixels(grey), .width = TEXTURE_SIDE, .height = TEXTURE_SIDE));
}

static void stream_piece(Game *game, int number) {
    lx_app *app = game->app;
    lx_entity *piece = &game->pieces[number % PIECES];
    if (!LX_IS_NULL(*piece)) require(app, lx_despawn(app, *piece));
    lx_mesh_desc shape = wavy_square(PIECE_SIDE, (float)number);
    lx_mesh mesh = lx_create_mesh(app, &shape);
    lx_texture texture = create_texture(app, number);
    lx_material material =
        lx_create_material(app, &LX_DESC(lx_material_desc, .metallic = 0, .base_color_texture = texture));
    *piece = put(app, mesh, material, somewhere(game, 0.2f), LX_MOBILITY_STATIC);
    require(app, lx_release_mesh(app, mesh) | lx_release_texture(app, texture) | lx_release_material(app, material));
}

static void add_ground(Game *game) {
    lx_app *app = game->app;
    game->ground = lx_create_voxels(app);
    require(app, lx_set_voxel_material(app, game->ground, 2, &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_EMIT)));
    require(app, lx_fill_voxels(app, game->ground, (lx_cell){0}, (lx_cell){GROUND_CELLS - 1, 15, GROUND_CELLS - 1}, 1));
    for (int x = 0; x < GROUND_CELLS; x += 16) // Veins of lava.
        require(app, lx_fill_voxels(app, game->ground, (lx_cell){x, 15, 0}, (lx_cell){x + 1, 15, GROUND_CELLS - 1}, 2));
    lx_entity ground = lx_spawn(app, "ground");
    float voxel_size = 0.2f * game->size.z / GROUND_CELLS;
    require(app, lx_set_position(app, ground,
                                 (lx_vec3){game->low.x + 0.5f * game->size.x, game->low.y + 0.1f * game->size.y,
                                           game->low.z + 0.4f * game->size.z}));
    require(app, lx_set_bake_settings(app, ground, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
    require(app, lx_set_volume(app, ground, &LX_DESC(lx_volume, .voxels = game->ground, .voxel_size = voxel_size)));
}

static Game open_game(lx_app *app) {
    lx_bounds bounds;
    require(app, lx_get_bounds(app, (lx_entity){0}, &bounds));
    lx_mesh_desc flag = wavy_square(FLAG_SIDE, 0);
    Game game = {app,
                 bounds.min,
                 {bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y, bounds.max.z - bounds.min.z},
                 .ball = lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 0.1f, .segments = 4)),
                 .flag = lx_create_mesh(app, &flag),
                 .paint = lx_create_material(app, &LX_DESC(lx_material_desc, .metallic = 0)),
                 .glow = lx_create_material(app, &LX_DESC(lx_material_desc, .emission_nits = {9, 9, 9})),
                 .screen = create_texture(app, 0),
                 .next_bake = SETTLING_FRAMES + FRAMES_BETWEEN_BAKES / 5};
    lx_mesh crate = lx_create_box(app, &LX_DESC(lx_box_desc, .size = 0.15f));
    for (int i = 0; i < PROPS; i++) put(app, crate, game.paint, somewhere(&game, 0.1f), LX_MOBILITY_STATIC);
    for (int i = 0; i < PIECES; i++) stream_piece(&game, i);
    put(app, game.flag, lx_create_material(app, &LX_DESC(lx_material_desc, .base_color_texture = game.screen)),
        somewhere(&game, 0.3f), LX_MOBILITY_MOVABLE);
    add_ground(&game);
    require(app, lx_warm_up(app));
    require(app, lx_prepare_stepping(app));
    return game;
}

static void spawn(Game *game, int frame) {
    lx_app *app = game->app;
    lx_entity *shot = &game->shots[frame % SHOTS];
    if (!LX_IS_NULL(*shot)) require(app, lx_despawn(app, *shot));
    *shot = put(app, game->ball, frame % 40 ? game->paint : game->glow, somewhere(game, 0.2f), LX_MOBILITY_MOVABLE);
    for (int i = 0; i < SHOTS && !LX_IS_NULL(game->shots[i]); i++) {
        lx_vec3 place;
        require(app, lx_get_position(app, game->shots[i], &place));
        require(app, lx_set_position(app, game->shots[i], (lx_vec3){place.x + 0.02f, place.y, place.z}));
    }
}

static void dig(Game *game, int frame) {
    lx_cell cell = {(int)(GROUND_CELLS * random_share()), 14, (int)(GROUND_CELLS * random_share())};
    uint8_t slot = frame % 3 ? 0 : frame % 16 ? 1 : 2;
    require(game->app, lx_fill_voxels(game->app, game->ground, cell, (lx_cell){cell.x + 1, 15, cell.z + 1}, slot));
}

static void stream(Game *game, int frame) {
    if (frame % FRAMES_PER_PIECE == 0) stream_piece(game, frame / FRAMES_PER_PIECE);
}

static void update(Game *game, int frame) {
    lx_mesh_desc flag = wavy_square(FLAG_SIDE, 0.1f * (float)frame);
    require(game->app, lx_update_mesh(game->app, game->flag, 0, &flag));
    require(game->app,
            lx_update_texture(game->app, game->screen, &LX_DESC(lx_texture_update, .pixels = grey_pixels(frame))));
}

static void cast(Game *game, int frame) {
    (void)frame;
    for (int i = 0; i < 8; i++)
        require(game->app,
                lx_raycast(game->app, (lx_ray){somewhere(game, 0.3f), {0.3f, -1, 0.1f}, 100}, NULL, &LX_DESC(lx_hit)));
}

static const char *bake(Game *game, int frame) {
    lx_app *app = game->app;
    if (frame == game->next_bake) {
        require(app, lx_start_bake(app, &LX_DESC(lx_bake_options, .texels_per_meter = 4, .samples = 16)));
        return "starting";
    }
    lx_bake_progress progress = LX_DESC(lx_bake_progress);
    require(app, lx_get_bake_progress(app, &progress));
    require(app, lx_step_bake(app, NULL));
    if (!progress.done) return progress.running ? progress.stage : "none";
    game->next_bake = frame + FRAMES_BETWEEN_BAKES;
    game->bakes++;
    return "showing";
}

static FrameRecord play_frame(Game *game, int frame) {
    static void (*const steps[BAKE])(Game *, int) = {spawn, dig, stream, update, cast};
    FrameRecord record = {.number = frame};
    double start = os_clock_seconds(), then = start;
    for (Part part = 0; part <= BAKE; part++) {
        if (part < BAKE) steps[part](game, frame);
        if (part == BAKE) record.stage = bake(game, frame);
        double now = os_clock_seconds();
        record.parts[part] = now - then;
        then = now;
    }
    require(game->app, lx_render(game->app));
    record.seconds = os_clock_seconds() - start;
    lx_frame_report report = LX_DESC(lx_frame_report);
    require(game->app, lx_get_frame_report(game->app, &report));
    record.parts[SYNC] = report.sync_seconds;
    record.parts[DRAW] = report.draw_seconds;
    return record;
}

static int slowest_first(const void *a, const void *b) {
    return smaller_first(&((const FrameRecord *)b)->seconds, &((const FrameRecord *)a)->seconds);
}

static void print_frame(const FrameRecord *frame) {
    printf("frame %5d, %6.2f ms:", frame->number, 1e3 * frame->seconds);
    for (Part part = 0; part < PARTS; part++) printf(" %s %.2f", part_names[part], 1e3 * frame->parts[part]);
    printf(". The bake: %s\n", frame->stage);
}

static void play(lx_app *app, size_t count) {
    Game game = open_game(app);
    FrameRecord *frames = calloc(count, sizeof *frames);
    if (!frames) exit(EXIT_FAILURE);
    for (int i = 0; i < SETTLING_FRAMES; i++) play_frame(&game, i); // An idle GPU has lowered its clock.
    for (size_t i = 0; i < count; i++) frames[i] = play_frame(&game, SETTLING_FRAMES + (int)i);
    qsort(frames, count, sizeof *frames, slowest_first);
    double median = frames[count / 2].seconds;
    size_t stalls = 0;
    while (frames[stalls].seconds > 3 * median) stalls++;
    printf(
        "%zu frames and %d bakes: median %.2f ms, 99th percentile %.2f, worst %.2f. %zu take over 3 times the median\n",
        count, game.bakes, 1e3 * median, 1e3 * frames[count / 100].seconds, 1e3 * frames[0].seconds, stalls);
    for (size_t i = 0; i < count && i < WORST_FRAMES; i++) print_frame(&frames[i]);
    puts("The worst of those that start a bake, and of those that show one:");
    for (size_t k = 0, i; k < 2; k++) {
        for (i = 0; i < count && strcmp(frames[i].stage, k ? "showing" : "starting") != 0;) i++;
        if (i < count) print_frame(&frames[i]);
    }
    puts("The one with the longest step of a bake:");
    const FrameRecord *longest = frames;
    for (size_t i = 0; i < count; i++)
        if (frames[i].parts[BAKE] > longest->parts[BAKE]) longest = &frames[i];
    print_frame(longest);
    puts("The median:");
    print_frame(&frames[count / 2]);
    fflush(stdout);
    free(frames);
}

static void time_raycasts(void) {
    enum { ENTITIES = 100000, ROW = 316, RAYS = 20000 };
    lx_app *app = open_app("cpu", LX_DESC(lx_app_desc, .width = 16, .height = 16));
    lx_mesh mesh = lx_create_box(app, NULL);
    for (int i = 0; i < ENTITIES; i++) {
        int row = i / ROW;
        put(app, mesh, (lx_material){0}, (lx_vec3){2 * (float)(i % ROW), random_share(), 2 * (float)row}, 0);
    }
    require(app, lx_warm_up(app));
    static double seconds[RAYS];
    for (int level = 0; level < 2; level++) {
        for (int i = 0; i < RAYS; i++) {
            lx_ray ray = {{2 * ROW * random_share(), level ? 1 : 5, 2 * ROW * random_share()},
                          {random_share() - 0.5f, level ? 0 : -1, random_share() - 0.5f},
                          1000};
            double start = os_clock_seconds();
            require(app, lx_raycast(app, ray, NULL, &LX_DESC(lx_hit)));
            seconds[i] = os_clock_seconds() - start;
        }
        printf("%s rays among 100,000 boxes: the first %.4f ms, ", level ? "Level" : "Downward", 1e3 * seconds[0]);
        print_times(seconds, RAYS);
        printf("\n");
    }
    lx_app_destroy(app);
}

int main(int count, char **words) {
    if (count < 3) return fputs("usage: bench_stalls SCENE.glb cpu|gpu [FRAMES [WIDTH]]\n", stderr), 2;
    size_t frames = count > 3 ? strtoul(words[3], NULL, 10) : 10000;
    uint32_t width = count > 4 ? (uint32_t)strtoul(words[4], NULL, 10) : 1920;
    if (frames) {
        lx_app *app = open_scene(words[1], words[2], 0);
        require(app, lx_set_size(app, width, width * 9 / 16));
        play(app, frames);
        lx_app_destroy(app);
    }
    time_raycasts();
    return 0;
}
