// The cellar, and all that is in it. Calls are not checked one by one, since lx_last_error() keeps a failure.
#include "game.h"

#include <stdio.h>

static const float WIDTH = 9, HEIGHT = 2.4f, DEPTH = 4.8f;
static const lx_vec3 UP = {0, 1, 0}, FIRELIGHT = {1, 0.6f, 0.28f};

static lx_material create_material(lx_app *app, float red, float green, float blue) {
    return lx_create_material(app, &LX_DESC(lx_material_desc, .base_color = {red, green, blue}, .metallic = 0));
}

static lx_mesh box(lx_app *app, float width, float height, float depth) {
    return lx_create_box(app, &LX_DESC(lx_box_desc, .width = width, .height = height, .depth = depth));
}

static lx_entity add_mesh(lx_app *app, lx_entity parent, lx_mesh mesh, lx_material material, lx_vec3 position) {
    lx_entity entity = lx_spawn(app, NULL);
    lx_set_parent(app, entity, parent);
    lx_set_position(app, entity, position);
    lx_set_mesh_renderer(app, entity,
                         &LX_DESC(lx_mesh_renderer, .mesh = mesh, .material_count = 1, .materials = &material));
    return entity;
}

// Bakes leave it and its descendants out, so they may move or change.
static void make_movable(lx_app *app, lx_entity entity) {
    lx_set_bake_settings(app, entity, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE));
}

// A mixed light's bounces are baked, unless it is movable. Its shadows are traced in each frame, and so they move.
static lx_entity add_light(lx_app *app, lx_entity parent, lx_vec3 position, lx_vec3 color, float candela) {
    lx_entity light = lx_spawn(app, "light");
    lx_set_parent(app, light, parent);
    lx_set_position(app, light, position);
    lx_set_light(app, light,
                 &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .mode = LX_LIGHT_MODE_MIXED, .color = color,
                          .intensity = candela, .glow = 0.3f));
    return light;
}

// A plane is drawn from its front alone, and blocks light from both sides. So the camera looks in through them.
static void add_side(lx_app *app, lx_entity room, lx_vec3 middle, float width, float height, lx_material material) {
    lx_mesh plane = lx_create_plane(app, &LX_DESC(lx_plane_desc, .width = width, .height = height));
    lx_vec3 outside = {2 * middle.x, 2 * middle.y - HEIGHT / 2, 2 * middle.z};
    lx_look_at(app, add_mesh(app, room, plane, material, middle), outside, UP);
}

static void add_room(lx_app *app) {
    lx_entity room = lx_spawn(app, "room");
    lx_material plaster = create_material(app, 0.75f, 0.72f, 0.65f), wood = create_material(app, 0.4f, 0.22f, 0.1f);
    add_side(app, room, (lx_vec3){0, 0, 0}, WIDTH, DEPTH, create_material(app, 0.45f, 0.43f, 0.4f));
    add_side(app, room, (lx_vec3){0, HEIGHT / 2, -DEPTH / 2}, WIDTH, HEIGHT, plaster);
    add_side(app, room, (lx_vec3){0, HEIGHT / 2, DEPTH / 2}, WIDTH, HEIGHT, plaster);
    add_side(app, room, (lx_vec3){-WIDTH / 2, HEIGHT / 2, 0}, DEPTH, HEIGHT, create_material(app, 0.1f, 0.45f, 0.4f));
    add_side(app, room, (lx_vec3){WIDTH / 2, HEIGHT / 2, 0}, DEPTH, HEIGHT, create_material(app, 0.6f, 0.12f, 0.08f));

    // Half of the roof has fallen in. What is left keeps the rain off, as does anything that casts a shadow.
    lx_mesh half = lx_create_plane(app, &LX_DESC(lx_plane_desc, .width = WIDTH / 2, .height = DEPTH));
    lx_entity roof = add_mesh(app, room, half, plaster, (lx_vec3){-WIDTH / 4, HEIGHT, 0});
    lx_set_rotation(app, roof, lx_quat_from_axis((lx_vec3){1, 0, 0}, -90));

    lx_mesh crate = box(app, 0.8f, 0.8f, 0.8f);
    add_mesh(app, room, crate, wood, (lx_vec3){-3.9f, 0.4f, -1.8f});
    add_mesh(app, room, crate, wood, (lx_vec3){-3, 0.4f, -1.9f});
    lx_set_rotation(app, add_mesh(app, room, crate, wood, (lx_vec3){-3.6f, 1.2f, -1.8f}), lx_quat_from_axis(UP, 20));
    add_light(app, room, (lx_vec3){-2.6f, 1.9f, 0.2f}, (lx_vec3){0.75f, 0.88f, 1}, 5);
}

static Lamp add_lamp(lx_app *app, float x, float z) {
    lx_mesh mesh = lx_create_cylinder(
        app, &LX_DESC(lx_cylinder_desc, .height = 0.9f, .diameter_top = 0.14f, .diameter_bottom = 0.3f));
    lx_entity stand =
        add_mesh(app, (lx_entity){0}, mesh, create_material(app, 0.3f, 0.3f, 0.32f), (lx_vec3){x, 0.45f, z});
    Lamp lamp = {add_light(app, stand, (lx_vec3){0, 0.75f, 0}, FIRELIGHT, 2.5f), {x, 0, z}};
    make_movable(app, lamp.flame);
    lx_set_active(app, lamp.flame, false);
    return lamp;
}

// A number from 0 to 99 that depends on the place alone.
static uint32_t roll(int x, int y, int z) {
    uint32_t bits = (uint32_t)(x + 64 * y + 4096 * z) * 2654435761u;
    return ((bits ^ bits >> 15) * 2246822519u >> 16) % 100;
}

// It is movable, since a bake would keep the shadow of what has been dug away.
static void add_wall(Game *game) {
    lx_app *app = game->app;
    lx_voxels earth = game->earth = lx_create_voxels(app);
    lx_set_voxel_material(app, earth, EARTH, &LX_DESC(lx_voxel_material, .color = {0.3f, 0.2f, 0.13f}));
    lx_set_voxel_material(app, earth, CLAY, &LX_DESC(lx_voxel_material, .color = {0.42f, 0.3f, 0.2f}));
    lx_set_voxel_material(app, earth, GOLD,
                          &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_EMIT, .color = {1, 0.65f, 0.1f}, .nits = 0.6f));
    for (int z = 0; z < 48; z++)
        for (int x = 0; x < 14; x++) {
            int height = (z < 40 ? 12 : 52 - z) - (x - 6) * (x - 7) / 8 + (int)roll(x / 2, 63, z / 2) / 40;
            for (int y = 0; y < height; y++)
                lx_set_voxel(app, earth, (lx_cell){x, y, z}, roll(x, y, z) < 2 ? GOLD : y / 3 % 2 ? CLAY : EARTH);
        }
    game->wall = lx_spawn(app, "wall");
    lx_set_position(app, game->wall, (lx_vec3){-0.7f, 0, -DEPTH / 2});
    lx_set_volume(app, game->wall, &LX_DESC(lx_volume, .voxels = earth));
    make_movable(app, game->wall);
}

static void add_miner(Game *game) {
    lx_app *app = game->app;
    lx_entity miner = game->miner = lx_spawn(app, "miner");
    lx_set_volume(app, miner, &LX_DESC(lx_volume, .voxels = create_figure(app, true), .voxel_size = 0.05f));
    lx_set_animator(app, miner, &LX_DESC(lx_animator, .clip = IDLE));
    lx_entity torch = lx_spawn(app, "torch"); // It shines along the miner's forward, +Z.
    lx_set_parent(app, torch, miner);
    lx_set_position(app, torch, (lx_vec3){0, 1.05f, 0.32f});
    lx_set_light(app, torch, &LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .intensity = 1.5f, .spot_degrees = 80));
    make_movable(app, miner);
    game->position = (lx_vec3){-3.02f, 0, 0.74f};
    game->facing = (lx_vec3){1, 0, 0};
}

// They share a grid until they are wounded. A volume that has bones is movable by itself.
static void add_golems(Game *game) {
    static const lx_vec3 PLACES[GOLEMS] = {{1.9f, 0, 0.7f}, {1.7f, 0, -1.5f}, {3.9f, 0, -1.2f}};
    lx_app *app = game->app;
    lx_voxels grid = create_figure(app, false);
    for (int i = 0; i < GOLEMS; i++) {
        lx_entity golem = game->golems[i].body = lx_spawn(app, "golem");
        lx_set_position(app, golem, PLACES[i]);
        lx_set_rotation(app, golem, lx_quat_from_axis(UP, -50));
        lx_set_volume(app, golem, &LX_DESC(lx_volume, .voxels = grid, .voxel_size = 0.06f));
        lx_set_animator(app, golem,
                        &LX_DESC(lx_animator, .clip = i == 1 ? WALK : IDLE, .speed = 0.5f, .seconds = 0.7 * i));
    }
}

static void add_camera(lx_app *app) {
    lx_entity camera = lx_spawn(app, "camera");
    lx_set_position(app, camera, (lx_vec3){-1.5f, 7.9f, 7.9f});
    lx_look_at(app, camera, (lx_vec3){-0.15f, 0.7f, 0}, UP);
    lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 35));
    lx_set_environment(
        app, camera,
        &LX_DESC(lx_environment, .sky_nits = {0.16f, 0.23f, 0.45f}, .exposure = 1.6f, .tone_map = LX_TONE_MAP_NEUTRAL));
}

static void print_warning(void *user, lx_log_level level, const char *line) {
    if (level == LX_LOG_WARNING) fprintf(user, "warning: %s\n", line);
}

bool open_game(Game *game, uint32_t width, uint32_t height) {
    lx_error error;
    lx_app *app = lx_app_create(
        &LX_DESC(lx_app_desc, .width = width, .height = height, .log = print_warning, .log_user = stderr), &error);
    *game = (Game){.app = app};
    if (!app) {
        fprintf(stderr, "%s\n", error.message);
        return false;
    }
    add_room(app);
    for (int i = 0; i < LAMPS; i++) game->lamps[i] = add_lamp(app, i == 1 ? 3.7f : 2.7f, 1.6f * (float)(i - 1));
    add_wall(game);
    add_miner(game);
    add_golems(game);
    add_camera(app);
    // Before the bake, which then keeps the sky's light apart for clouds to dim, and before any lx_warm_up().
    set_weather(game, 0);
    advance_game(game, (Input){0}, 0);
    return !lx_last_error(app)->status &&
           !lx_bake_all(app, &LX_DESC(lx_bake_options, .texels_per_meter = 6, .samples = 32), NULL);
}

int close_game(Game *game) {
    const lx_error *error = lx_last_error(game->app);
    bool failed = error->status != LX_OK;
    if (failed && game->app) fprintf(stderr, "%s\n", error->message);
    lx_app_destroy(game->app);
    return failed;
}
