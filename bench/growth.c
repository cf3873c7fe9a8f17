// Whether an ordinary call's cost depends on the level. It makes each of some changes in every one of 200 frames, in a
// level of 1,000 entities and in one of 100,000, and prints the median and the worst milliseconds of the change and its
// frame. Frames have 4 x 4 pixels, so that little but the change is timed.
//
//     bench_growth cpu|gpu [PART_OF_A_NAME]
#include "app.h"
#include "timing.h"

#include <math.h>

enum { FRAMES = 200, ARRIVALS = 250, TEXTURE_SIDE = 16 };

// Of every 20 entities, 13 are static boxes, 2 are lamps, and one each is of the other kinds.
typedef enum Kind { LAMP, OTHER_LAMP, CHUNK, GLOWING, MOVER, OWN_MATERIAL, MORPHED, BOX, KINDS = 20 } Kind;

typedef struct Level {
    lx_app *app;
    uint32_t count, side;
    lx_entity *entities, sky, camera, extra;
    lx_mesh box, flag, leaf;
    lx_material paint, glow;
    lx_texture screen;
    lx_model_asset baked;
    uint32_t frame;
} Level;

static lx_vec3 place_of(const Level *level, uint32_t index) {
    uint32_t row = index / level->side;
    return (lx_vec3){2 * (float)(index % level->side), 0, 2 * (float)row};
}

// Another in each frame.
static uint32_t index_of(const Level *level, Kind kind) {
    return level->frame * 7919 % (level->count / KINDS) * KINDS + kind;
}

static lx_entity any(const Level *level, Kind kind) { return level->entities[index_of(level, kind)]; }

static void set_mesh(lx_app *app, lx_entity entity, lx_mesh mesh, lx_material material) {
    require(app,
            lx_set_mesh_renderer(
                app, entity, &LX_DESC(lx_mesh_renderer, .mesh = mesh, .material_count = 1, .materials = &material)));
}

static lx_entity create(const Level *level, uint32_t index) {
    lx_app *app = level->app;
    char name[32];
    snprintf(name, sizeof name, "thing %u", index);
    lx_entity entity = lx_spawn(app, name);
    require(app, lx_set_position(app, entity, place_of(level, index)));
    Kind kind = index % KINDS;
    if (kind == MOVER)
        require(app, lx_set_bake_settings(app, entity, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
    if (kind == LAMP || kind == OTHER_LAMP) {
        require(app, lx_set_light(app, entity, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .range = 8, .glow = 0.1f)));
    } else if (kind == CHUNK) {
        lx_voxels grid = lx_create_voxels(app);
        require(app, lx_fill_voxels(app, grid, (lx_cell){0}, (lx_cell){7, 4, 7}, 1));
        require(app, lx_set_volume(app, entity, &LX_DESC(lx_volume, .voxels = grid, .voxel_size = 0.1f)));
        require(app, lx_release_voxels(app, grid));
    } else if (kind == OWN_MATERIAL) {
        lx_material own = lx_create_material(app, NULL);
        set_mesh(app, entity, level->box, own);
        require(app, lx_release_material(app, own));
    } else if (kind == MORPHED) {
        set_mesh(app, entity, level->leaf, level->paint);
        require(app, lx_set_morph_weights(app, entity, &(float){0.5f}, 1));
    } else {
        set_mesh(app, entity, level->box, kind == GLOWING ? level->glow : level->paint);
    }
    return entity;
}

// ---- Changes ----

static void nothing(Level *level) { (void)level; }

static void move(Level *level, Kind kind) {
    lx_vec3 place = place_of(level, index_of(level, kind));
    place.y = 0.01f * (float)level->frame;
    require(level->app, lx_set_position(level->app, any(level, kind), place));
}

static void replace(Level *level, Kind kind) {
    require(level->app, lx_despawn(level->app, any(level, kind)));
    level->entities[index_of(level, kind)] = create(level, index_of(level, kind));
}

static void move_box(Level *level) { move(level, MOVER); }
static void move_lamp(Level *level) { move(level, LAMP); }
static void move_emitter(Level *level) { move(level, GLOWING); }
static void move_volume(Level *level) { move(level, CHUNK); }
static void replace_box(Level *level) { replace(level, BOX); }
static void replace_lamp(Level *level) { replace(level, LAMP); }
static void replace_emitter(Level *level) { replace(level, GLOWING); }
static void replace_volume(Level *level) { replace(level, CHUNK); }
static void replace_morphed(Level *level) { replace(level, MORPHED); }

static void morph(Level *level) {
    require(level->app, lx_set_morph_weights(level->app, any(level, MORPHED), &(float){sinf((float)level->frame)}, 1));
}

static void move_camera(Level *level) {
    require(level->app, lx_set_position(level->app, level->camera, (lx_vec3){0.1f * (float)level->frame, 3, 5}));
}

static void hide_or_show_box(Level *level) {
    lx_entity box = any(level, BOX + 1);
    bool active;
    require(level->app, lx_get_active(level->app, box, &active) || lx_set_active(level->app, box, !active));
}

static void dim_lamp(Level *level) {
    require(level->app, lx_set_light(level->app, any(level, OTHER_LAMP),
                                     &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .range = 8, .glow = 0.1f,
                                              .intensity = 2 + (float)level->frame)));
}

static void set_point_lights(Level *level) {
    lx_point_light light = LX_DESC(lx_point_light, .position = {0.1f * (float)level->frame, 1, 0}, .range = 5);
    require(level->app, lx_set_point_lights(level->app, &light, 1, 0));
}

static void move_sun(Level *level) {
    require(level->app, lx_set_environment(level->app, level->sky,
                                           &LX_DESC(lx_environment, .sky_nits = {1, 1, 1}, .sun_lux = 5,
                                                    .toward_sun = {0.001f * (float)level->frame, 1, 0})));
}

static void weigh_group(Level *level) {
    require(level->app, lx_set_light_group_weight(level->app, "porch", (lx_vec3){(float)level->frame, 1, 1}));
}

static void dig(Level *level) {
    lx_volume volume = LX_DESC(lx_volume);
    require(level->app, lx_get_volume(level->app, any(level, CHUNK), &volume));
    require(level->app, lx_set_voxel(level->app, volume.voxels, (lx_cell){(int)level->frame % 8, 4, 3}, 0));
}

static void repaint(Level *level) {
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    require(level->app, lx_get_mesh_renderer(level->app, any(level, OWN_MATERIAL), &renderer));
    require(level->app, lx_set_material(level->app, renderer.materials[0],
                                        &LX_DESC(lx_material_desc, .roughness = 0.3f + 1e-4f * (float)level->frame)));
}

static lx_texture create_texture(lx_app *app) {
    static const uint32_t pixels[TEXTURE_SIDE * TEXTURE_SIDE];
    return lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .pixels = pixels, .width = TEXTURE_SIDE, .height = TEXTURE_SIDE));
}

static lx_mesh_desc flag_desc(uint32_t frame) {
    static lx_vec3 corners[3] = {{0, 1, 0}, {1, 1, 0}};
    corners[2] = (lx_vec3){0, 2, 0.01f * sinf((float)frame)};
    return LX_DESC(lx_mesh_desc, .vertex_count = 3, .positions = corners);
}

static void update_assets(Level *level) {
    uint32_t pixel = level->frame;
    lx_mesh_desc flag = flag_desc(level->frame);
    require(level->app, lx_update_mesh(level->app, level->flag, 0, &flag));
    require(level->app, lx_update_texture(level->app, level->screen,
                                          &LX_DESC(lx_texture_update, .pixels = &pixel, .width = 1, .height = 1)));
}

static void replace_assets(Level *level) {
    lx_app *app = level->app;
    lx_texture texture = create_texture(app);
    lx_material material = lx_create_material(app, &LX_DESC(lx_material_desc, .base_color_texture = texture));
    lx_mesh mesh = lx_create_box(app, NULL);
    set_mesh(app, level->entities[BOX + 2], mesh, material);
    require(app, lx_release_mesh(app, mesh) | lx_release_texture(app, texture) | lx_release_material(app, material));
}

static void stream_level(Level *level) {
    require(level->app, lx_despawn(level->app, level->extra));
    level->extra = spawn_model(level->app, level->baked);
}

static void cast_ray(Level *level) {
    move_box(level);
    lx_vec3 from = place_of(level, index_of(level, BOX));
    require(level->app, lx_raycast(level->app, (lx_ray){{from.x, 9, from.z}, {0, -1, 0}, 20}, NULL, &LX_DESC(lx_hit)));
}

static void pick(Level *level) {
    move_box(level);
    require(level->app, lx_finish_pick(level->app, lx_start_pick(level->app, 2, 3, NULL), &LX_DESC(lx_hit)));
}

// The large level grows by half, so its tables do too.
static void spawn_many(Level *level) {
    for (uint32_t i = 0; i < ARRIVALS; i++) create(level, level->count + level->frame % FRAMES * ARRIVALS + i);
}

static void blow_clouds(Level *level) {
    require(level->app, lx_set_weather(level->app, &LX_DESC(lx_weather_desc, .cloud = 0.4f, .wind = 0.3f)));
}

static const struct {
    const char *name;
    void (*make)(Level *level);
} CHANGES[] = {{"Nothing", nothing},
               {"Move the camera", move_camera},
               {"Move a box", move_box},
               {"Move a box and cast a ray", cast_ray},
               {"Move a box and pick", pick},
               {"Hide or show a box", hide_or_show_box},
               {"Replace a box", replace_box},
               {"Edit a material", repaint},
               {"Update a texture and a mesh", update_assets},
               {"Replace a texture, a material and a mesh", replace_assets},
               {"Morph a mesh", morph},
               {"Replace a morphed mesh", replace_morphed},
               {"Dim a lamp", dim_lamp},
               {"Move a lamp", move_lamp},
               {"Replace a lamp", replace_lamp},
               {"Set the point lights", set_point_lights},
               {"Move the sun", move_sun},
               {"Weigh a light group", weigh_group},
               {"Move an emitter", move_emitter},
               {"Replace an emitter", replace_emitter},
               {"Dig a voxel", dig},
               {"Move a volume", move_volume},
               {"Replace a volume", replace_volume},
               {"Replace a baked model", stream_level},
               {"Let clouds drift", blow_clouds},
               {"Spawn 250 things", spawn_many}};

// ---- The level ----

// A box and a lamp. With it in the level, frames must follow all that its bake did not see.
static lx_model_asset bake_model(lx_app *app, lx_mesh box) {
    static const char path[] = "bench_growth.glb";
    set_mesh(app, lx_spawn(app, "box"), box, (lx_material){0});
    lx_entity lamp = lx_spawn(app, "lamp");
    require(app, lx_set_position(app, lamp, (lx_vec3){0, 2, 0}));
    require(app, lx_set_light(app, lamp, &LX_DESC(lx_light, .type = LX_LIGHT_POINT)));
    require(app, lx_set_bake_settings(app, lamp, &LX_DESC(lx_bake_settings, .light_group = "porch")));
    require(app, lx_bake_all(app, &LX_DESC(lx_bake_options, .samples = 1, .texels_per_meter = 2), NULL));
    require(app, lx_save_baked(app, path));
    require(app, lx_clear_world(app));
    lx_model_asset model = lx_load_model(app, path);
    remove(path);
    return model;
}

static Level open_level(const char *device, uint32_t count) {
    uint32_t threads = strcmp(device, "gpu") ? 1 : 0; // A GPU's kernels are compiled on all of them.
    lx_app *app = open_app(device, LX_DESC(lx_app_desc, .width = 4, .height = 4, .threads = threads));
    lx_mesh_desc flag = flag_desc(0);
    Level level = {app,
                   count,
                   (uint32_t)sqrt(count),
                   calloc(count, sizeof(lx_entity)),
                   .box = lx_create_box(app, NULL),
                   .flag = lx_create_mesh(app, &flag),
                   .leaf = lx_create_rigged_mesh(
                       app, &flag, &LX_DESC(lx_rig_desc, .target_count = 1, .target_positions = flag.positions)),
                   .paint = lx_create_material(app, &LX_DESC(lx_material_desc, .metallic = 0)),
                   .glow = lx_create_material(app, &LX_DESC(lx_material_desc, .emission_nits = {1, 1, 1})),
                   .screen = create_texture(app)};
    if (!level.entities) exit(EXIT_FAILURE);
    level.baked = bake_model(app, level.box);
    level.extra = spawn_model(app, level.baked);
    spawn_model(app, level.baked);
    for (uint32_t i = 0; i < count; i++) level.entities[i] = create(&level, i);
    set_mesh(app, lx_spawn(app, "flag"), level.flag,
             lx_create_material(app, &LX_DESC(lx_material_desc, .base_color_texture = level.screen)));
    level.sky = lx_spawn(app, "sky");
    level.camera = lx_spawn(app, "camera");
    require(app, lx_set_camera(app, level.camera, &LX_DESC(lx_camera, .priority = 1)));
    move_camera(&level);
    move_sun(&level);
    require(app, lx_set_weather(app, &LX_DESC(lx_weather_desc)));
    require(app, lx_warm_up(app));
    for (int i = 0; i < 3; i++) render_frame(app);
    return level;
}

// On the CPU it is the time of the one thread that draws.
static void time_change(Level *level, void (*make)(Level *), bool on_gpu) {
    double seconds[FRAMES], (*now)(void) = on_gpu ? os_clock_seconds : thread_seconds;
    for (int i = 0; i < FRAMES; i++, level->frame++) {
        double start = now();
        make(level);
        require(level->app, lx_animate(level->app, 1.0 / 60));
        render_frame(level->app);
        seconds[i] = now() - start;
    }
    printf(" %.2f | %.2f |", 1e3 * quantile(seconds, FRAMES, 0.5), 1e3 * quantile(seconds, FRAMES, 1));
}

int main(int count, char **words) {
    if (count < 2) return fputs("usage: bench_growth cpu|gpu [PART_OF_A_NAME]\n", stderr), 2;
    Level levels[] = {open_level(words[1], 1000), open_level(words[1], 100000)};
    puts("| Change | Among 1,000, median | Worst | Among 100,000, median | Worst |");
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        if (count > 2 && !strstr(CHANGES[i].name, words[2])) continue;
        printf("| %s |", CHANGES[i].name);
        for (size_t k = 0; k < COUNT_OF(levels); k++)
            time_change(&levels[k], CHANGES[i].make, !strcmp(words[1], "gpu"));
        printf("\n");
        fflush(stdout);
    }
    for (size_t k = 0; k < COUNT_OF(levels); k++) {
        lx_app_destroy(levels[k].app);
        free(levels[k].entities);
    }
    return 0;
}
