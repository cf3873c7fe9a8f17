// A stepped bake and a new origin take a bounded slice of work a call, and give what they would if done at once.
#include "support/bake.h"
#include "support/frame.h"
#include "support/gpu_scene.h"

#include "api/app.h"
#include "base/map.h"
#include "os/clock.h"
#include "render/scene_sync.h"
#include "world/changes.h"

#define CPU_APP(name) APP lx_app *name = open_app(frame_app_desc(fixture, LX_DEVICE_CPU))
#define ROUGH(...) QUICK(.samples = 1, .texels_per_meter = 4, .denoise = LX_DENOISE_OFF, __VA_ARGS__)

// ---- A level, and random edits of it ----

// The empty entities make each phase take several steps.
enum { GROUPS = 6, TILES = 60, LAMPS = 3, EMPTIES_PER_TILE = 30 };

typedef struct Level {
    lx_app *app;
    lx_entity camera, groups[GROUPS], tiles[TILES], lamps[LAMPS], rock;
    lx_material paints[2];
    lx_texture texture;
    lx_voxels grid;
    lx_mesh square, flag;
} Level;

static float share(uint64_t *rng) { return (float)((*rng = hash_u64(*rng + 1)) % 9973) / 9973; }
static lx_vec3 somewhere(uint64_t *rng) {
    float x = 3.6f * share(rng) - 1.8f, y = 0.5f * share(rng), z = 3.6f * share(rng) - 1.8f;
    return (lx_vec3){x, y, z};
}

static lx_entity add_level_tile(const Level *level, uint64_t *rng) {
    lx_entity tile = add_mesh(level->app, "tile", level->square, level->paints[*rng % 2]);
    lx_vec3 place = somewhere(rng);
    assert_int_equal(
        lx_set_position(level->app, tile, place) || lx_set_parent(level->app, tile, level->groups[*rng % GROUPS]), 0);
    return tile;
}

static lx_mesh_desc flag_at(lx_vec3 corners[3], float x) {
    corners[0] = (lx_vec3){x, 1, 1}, corners[1] = (lx_vec3){-1, 1, 1.5f}, corners[2] = (lx_vec3){0, 1, 1.5f};
    return LX_DESC(lx_mesh_desc, .vertex_count = 3, .positions = corners);
}

// What a scene keeps more of than an instance: a mesh that is refitted, an emitter, a creature and a blurred sky.
static void add_oddities(Level *level) {
    lx_app *app = level->app;
    lx_vec3 corners[3];
    lx_mesh_desc flag = flag_at(corners, 0);
    level->flag = lx_create_mesh(app, &flag);
    make_movable(app, add_mesh(app, "flag", level->flag, level->paints[1]));
    add_plane(app, 0.4f, (lx_vec3){1.5f, 0.7f, 1.5f},
              DIFFUSE(app, 0, .emission_nits = {2, 2, 2}, .emission_texture = level->texture, .double_sided = true));
    SET_ENVIRONMENT(app, .sky_nits = {0.1f, 0.1f, 0.1f}, .sky_texture = level->texture, .sky_blur = 0.3f);
    lx_voxels body = lx_create_voxels(app);
    lx_entity creature = lx_spawn(app, "creature");
    const lx_bone_key keys[] = {{0}, {0, 1, .offset = {-9, 0, -9}}};
    assert_done(lx_fill_voxels(app, body, (lx_cell){-5, 7, -5}, (lx_cell){-1, 8, -1}, 1) ||
                lx_set_voxel_bones(app, body, &(lx_bone){0}, 1) ||
                lx_add_voxel_clip(app, body, &LX_DESC(lx_voxel_clip, .key_count = 2, .keys = keys), NULL) ||
                lx_set_volume(app, creature, &LX_DESC(lx_volume, .voxels = body, .voxel_size = 0.09f)) ||
                lx_set_animator(app, creature, &LX_DESC(lx_animator)));
}

static Level open_level(lx_app *app) {
    Level level = {app, add_top_camera(app), .grid = lx_create_voxels(app),
                   .square = lx_create_plane(app, &LX_DESC(lx_plane_desc, .size = 0.6f)),
                   .texture = lx_create_texture(
                       app, &LX_DESC(lx_texture_desc, .pixels = &(uint32_t){~0u}, .width = 1, .height = 1))};
    level.paints[0] = DIFFUSE(app, 0.5f);
    level.paints[1] = DIFFUSE(app, 0.8f, .base_color_texture = level.texture);
    uint64_t rng = 0;
    for (int i = 0; i < GROUPS; i++) level.groups[i] = lx_spawn(app, i % 2 ? "odd" : "even");
    for (int i = 0; i < TILES; i++) {
        level.tiles[i] = add_level_tile(&level, &rng);
        for (int k = 0; k < EMPTIES_PER_TILE; k++) lx_spawn(app, NULL);
    }
    add_mesh(app, "ballast", lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 0.1f, .segments = 4)),
             (lx_material){0});
    for (int i = 0; i < LAMPS; i++) level.lamps[i] = add_point_light(app, "lamp", (lx_vec3){(float)i - 1, 2, 0}, 3);
    level.rock = lx_spawn(app, "rock");
    assert_done(lx_set_light_lists(app, level.lamps[0],
                                   &LX_DESC(lx_light_lists, .exclude = level.groups, .exclude_count = 1)) ||
                lx_fill_voxels(app, level.grid, (lx_cell){0}, (lx_cell){6, 6, 6}, 1) ||
                lx_set_volume(app, level.rock, &LX_DESC(lx_volume, .voxels = level.grid, .voxel_size = 0.1f)));
    add_oddities(&level);
    SET_NO_BOUNCES(.coverage_samples = 1);
    return level;
}

static void wave_flag(const Level *level, float x) {
    lx_app *app = level->app;
    lx_vec3 corners[3];
    lx_mesh_desc flag = flag_at(corners, x);
    assert_done(lx_update_mesh(app, level->flag, 0, &flag));
}

static void edit_asset(const Level *level, uint64_t rng) {
    lx_app *app = level->app;
    int cell = (int)(rng >> 20 & 7);
    uint32_t pixel = (uint32_t)(rng >> 32) | 0xff000000;
    if (rng % 3 == 0)
        assert_done(lx_fill_voxels(app, level->grid, (lx_cell){cell, 0, 0}, (lx_cell){cell, 9, 3}, rng >> 9 & 1));
    if (rng % 3 == 1)
        assert_done(lx_update_texture(app, level->texture, &LX_DESC(lx_texture_update, .pixels = &pixel)));
    if (rng % 3 == 2)
        assert_done(lx_set_material(app, level->paints[0],
                                    &LX_DESC(lx_material_desc, .metallic = 0, .specular = 0, .double_sided = cell & 1,
                                             .base_color = {share(&rng), 0.5f, 0.5f})));
}

static void edit_at_random(Level *level, uint64_t rng) {
    lx_app *app = level->app;
    lx_entity *tile = &level->tiles[rng % TILES], group = level->groups[(rng >> 8) % GROUPS];
    lx_entity lamp = level->lamps[(rng >> 16) % LAMPS];
    bool on = rng >> 24 & 3;
    switch ((rng >> 32) % 15) {
    case 0:
        assert_done(lx_despawn(app, *tile));
        *tile = add_level_tile(level, &rng);
        break;
    case 1: assert_done(lx_set_position(app, *tile, somewhere(&rng))); break;
    case 2: assert_done(lx_set_position(app, group, (lx_vec3){0, 0.1f * share(&rng), 0})); break;
    case 3: assert_done(lx_set_active(app, on ? *tile : group, rng >> 26 & 3)); break;
    case 4: assert_done(lx_set_parent(app, *tile, group)); break;
    case 5: make_movable(app, *tile); break;
    case 6:
        assert_done(lx_set_mesh_renderer(app, *tile,
                                         &LX_DESC(lx_mesh_renderer, .mesh = level->square, .cast_shadows = on,
                                                  .material_count = 1, .materials = &level->paints[rng >> 26 & 1])));
        break;
    case 7:
        assert_done(lx_set_light(app, lamp, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 5 * share(&rng))));
        break;
    case 8: assert_done(lx_set_key(app, *tile, (char[]){'k', (char)('0' + rng % TILES), 0})); break;
    case 9:
        assert_done(lx_set_volume(app, level->rock,
                                  &LX_DESC(lx_volume, .voxels = level->grid, .voxel_size = on ? 0.1f : 0.07f)));
        break;
    case 10: assert_done(lx_animate(app, 0.13)); break;
    case 11: wave_flag(level, 0.1f * share(&rng)); break;
    default: edit_asset(level, hash_u64(rng));
    }
}

// The same edits in two apps.
static void edit_both(Level *level, Level *twin, uint64_t *edits, int count) {
    for (; count; count--) {
        edit_at_random(level, hash_u64(++*edits));
        edit_at_random(twin, hash_u64(*edits));
    }
}

static void assert_same_frames(lx_app *app, lx_app *twin) {
    Frame frame = render_frame(app), wanted = render_frame(twin);
    assert_true(mean_red(&wanted) > 1e-3);
    assert_near(largest_difference(&frame, &wanted), 0, 2e-3);
    assert_int_equal(frame.report.bake_is_stale, wanted.report.bake_is_stale);
}

static void assert_same_lightmaps(const Level *level, const Level *twin) {
    assert_int_equal(baked_hash(level->app), baked_hash(twin->app));
    for (int i = 0; i < TILES; i++) {
        const Lightmap *lightmap = entity_lightmap(world_find(level->app->world, level->tiles[i]));
        const Lightmap *wanted = entity_lightmap(world_find(twin->app->world, twin->tiles[i]));
        assert_int_equal(lightmap ? lightmap->cache_key.key_hash : 0, wanted ? wanted->cache_key.key_hash : 0);
    }
}

// Steps until the bake's thread has ended. The capture is over by then.
static void step_through_the_trace(lx_app *app) {
    for (int step = 0; !stepping_progress(app->stepping).done; step++) {
        assert_true(lx_step_bake(app, NULL) == LX_OK && step < 600000);
        os_sleep(1e-4);
    }
}

// ---- Results ----

TEST(whatever_changes_meanwhile_the_old_light_shows_and_then_that_of_a_bake_at_the_start) {
    for (uint64_t round = 0; round < 3; round++) {
        CPU_APP(app);
        CPU_APP(old_app);
        CPU_APP(new_app);
        Level level = open_level(app), with_old = open_level(old_app), with_new = open_level(new_app);
        for (int i = 0; round && i < 3; i++) bake_with((lx_app *[]){app, old_app, new_app}[i], ROUGH(.intensity = 3));
        lx_bake_options options = *ROUGH(.probes = round % 2, .only = level.groups, .only_count = round == 2 ? 2 : 0);
        lx_bake_options same = options;
        same.only = with_new.groups;
        bake_with(new_app, &same);
        assert_done(lx_render(app) || lx_start_bake(app, &options));
        uint64_t edits = round << 32;
        for (int step = 0; bake_progress(app).running; step++) {
            for (int i = step < 40 ? 3 : 0; i; i--) edit_at_random(&with_new, hash_u64(edits + 4 - (uint64_t)i));
            edit_both(&level, &with_old, &edits, step < 40 ? 3 : 0);
            if (step < 40 || bake_progress(app).done) assert_same_frames(app, old_app);
            assert_same_lightmaps(&level, &with_old);
            if (step == 8) step_through_the_trace(app);
            assert_done(lx_step_bake(app, NULL));
            if (step > 8) os_sleep(1e-4);
        }
        assert_same_lightmaps(&level, &with_new);
        for (int frame = 0; frame < 4; frame++) {
            assert_same_frames(app, new_app);
            edit_both(&level, &with_new, &edits, 3);
        }
    }
}

TEST(a_bake_may_be_cancelled_or_finished_or_lose_its_renderer_after_any_step) {
    CPU_APP(app);
    CPU_APP(twin);
    Level level = open_level(app), wanted = open_level(twin);
    bool was_done = false;
    for (uint32_t steps = 0; !was_done; steps++) {
        for (int finishes = 0; finishes < 2; finishes++) {
            const lx_bake_options *options = ROUGH(.intensity = 1 + (float)(steps % 2));
            assert_done(lx_render(app) || lx_start_bake(app, options));
            for (uint32_t step = 0; step < steps && !(was_done = bake_progress(app).done); step++) {
                if (step == 2) step_through_the_trace(app);
                if (step == 4 && steps == 6) assert_done(lx_inject_device_loss(app));
                assert_done(lx_step_bake(app, NULL) || lx_render(app));
                os_sleep(1e-3);
            }
            assert_done(finishes ? lx_finish_bake(app, NULL) : lx_cancel_bake(app));
            if (finishes) bake_with(twin, options);
            assert_same_lightmaps(&level, &wanted);
            assert_same_frames(app, twin);
        }
    }
}

TEST(whatever_changes_as_the_origin_moves_the_scene_is_as_if_it_had_moved_at_once) {
    CPU_APP(app);
    CPU_APP(twin);
    Level levels[] = {open_level(app), open_level(twin)};
    for (int i = 0; i < 2; i++) {
        bake_with(levels[i].app, ROUGH());
        make_movable(levels[i].app, add_plane(levels[i].app, 1, (lx_vec3){0, 1100, 3}, (lx_material){0}));
        assert_done(lx_render(levels[i].app) ||
                    lx_set_position(levels[i].app, levels[i].camera, (lx_vec3){0, 1100, 0}));
    }
    uint64_t edits = 0, rebuilds = render_frame(app).report.rebuilds;
    int frames = 0;
    for (; app_scene(app)->origin[1] == 0; frames++) {
        edit_both(&levels[0], &levels[1], &edits, frames < 20 ? 3 : 0);
        assert_true(lx_render(app) == LX_OK && frames < 60000);
        os_sleep(1e-3);
    }
    assert_true(frames > 3 && render_frame(app).report.rebuilds == rebuilds);
    assert_done(lx_inject_device_loss(twin) || lx_render(twin));
    for (int i = 0; i < 2; i++) assert_done(lx_set_position(levels[i].app, levels[i].camera, (lx_vec3){0, 200, 0}));
    assert_same_frames(app, twin);
}

TEST(a_change_that_frames_have_seen_makes_the_new_light_stale_until_it_is_undone) {
    CPU_APP(app);
    SunlitFloor yard = add_sunlit_floor(app);
    assert_done(lx_set_size(app, 1, 1) || lx_start_bake(app, ROUGH()) ||
                lx_set_position(app, yard.floor, (lx_vec3){0, 1, 0}) || lx_render(app));
    for (; bake_progress(app).running; os_sleep(1e-4)) assert_done(lx_step_bake(app, NULL));
    assert_true(render_frame(app).report.bake_is_stale);
    assert_done(lx_set_position(app, yard.floor, (lx_vec3){0}));
    assert_false(render_frame(app).report.bake_is_stale);
}

// While a bake holds an image, an edit gives that other pixels.
TEST(both_scenes_follow_an_edit_that_moves_an_image) {
    CPU_APP(app);
    lx_entity camera = add_top_camera(app);
    lx_texture screen =
        lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = &(uint32_t){0xff000000}, .width = 1, .height = 1));
    add_plane(app, 1, (lx_vec3){0}, DIFFUSE(app, 1));
    add_plane(app, 1, (lx_vec3){1500, 0, 0}, DIFFUSE(app, 0, .emission_nits = {2, 2, 2}, .emission_texture = screen));
    assert_done(lx_render(app) || lx_start_bake(app, ROUGH()) || lx_set_position(app, camera, (lx_vec3){1500, 10, 0}) ||
                lx_render(app) ||
                lx_update_texture(app, screen, &LX_DESC(lx_texture_update, .pixels = &(uint32_t){~0u})));
    assert_null(app_scene(app)->root.emitters);
    for (int frame = 0; frame < 4; frame++) assert_near(RADIANCE_AT(render_frame(app), 0, 0).x, 2, 0.01);
    assert_true(app_scene(app)->origin[0] == 1500 && app_scene(app)->root.emitters);
}

// A partial rebake leaves a hidden level its own bake, and the probes.
TEST(loaded_levels_fare_as_in_a_bake_that_is_not_stepped) {
    CPU_APP(app);
    CPU_APP(twin);
    const char *path = fixture_path(fixture, "room.glb");
    add_tile(app, "tile", 1.5f, (lx_vec3){0});
    add_point_light(app, "lamp", (lx_vec3){0, 1, 0}, 3);
    bake_with(app, ROUGH(.probes = true));
    assert_done(lx_save_baked(app, path));
    for (uint32_t partial = 0; partial < 2; partial++) {
        lx_app *apps[] = {app, twin};
        lx_entity hidden[2];
        for (int i = 0; i < 2; i++) {
            assert_int_equal(lx_clear_world(apps[i]), LX_OK);
            add_top_camera(apps[i]);
            lx_entity shown = add_model(apps[i], "shown", path);
            hidden[i] = add_model(apps[i], "hidden", path);
            make_movable(apps[i], add_plane(apps[i], 0.5f, (lx_vec3){0.4f, 0.3f, 0}, DIFFUSE(apps[i], 0.5f)));
            assert_false(lx_set_render_options(apps[i], AS_BAKED) || lx_set_active(apps[i], hidden[i], false) ||
                         lx_set_position(apps[i], hidden[i], (lx_vec3){-1.6f, 0, 0}) || lx_render(apps[i]) ||
                         (i ? lx_bake_all(twin, ROUGH(.intensity = 2, .only = &shown, .only_count = partial), NULL)
                            : lx_start_bake(app, ROUGH(.intensity = 2, .only = &shown, .only_count = partial))));
        }
        for (; bake_progress(app).running; os_sleep(1e-4)) assert_done(lx_step_bake(app, NULL));
        assert_same_frames(app, twin);
        assert_false(lx_set_active(app, hidden[0], true) || lx_set_active(twin, hidden[1], true));
        assert_same_frames(app, twin);
        assert_int_equal(world_info(app).lightmapped, 1 + partial);
        assert_false(lx_despawn(app, lx_find_entity(app, "lamp")) || lx_despawn(twin, lx_find_entity(twin, "lamp")));
        assert_same_frames(app, twin);
    }
}

// ---- Work ----

enum { CROWD = 1800, SLICE = 520 };

// How far each walk over the entities has come.
static size_t count_captured(World *world) {
    size_t count = 0;
    for (const Entity *entity = world_oldest(world); entity; entity = entity->newer) count += entity->captured_in > 0;
    return count;
}

static size_t count_described(lx_app *app) {
    Successor *successor = app_sync(app)->successor;
    const SceneDesc *desc = successor ? successor_desc(successor) : &(SceneDesc){0};
    size_t count = desc->light_places.by_entity.count;
    for (size_t i = 0; i < desc->meshes.count; i++) count += desc->meshes.at[i].mesh != NULL;
    for (size_t i = 0; i < desc->volumes.count; i++) count += desc->volumes.at[i].voxels != NULL;
    return count;
}

// Draws a frame, which may add a slice to the successor and nothing to the scene.
static void draw_calmly(lx_app *app, size_t *described) {
    lx_frame_report report = render_frame(app).report;
    assert_true(report.meshes_written == 0 && report.rebuilds == 1 && report.tree_updates == 0);
    assert_true(count_described(app) <= *described + SLICE);
    if (count_described(app)) *described = count_described(app);
    os_sleep(1e-4);
}

TEST(each_call_does_a_slice_of_a_level_of_meshes_lights_and_volumes) {
    CPU_APP(app);
    Level level = open_level(app);
    for (int i = 0; i < CROWD; i++) {
        lx_entity entity = lx_spawn(app, NULL);
        assert_done(lx_set_position(app, entity, (lx_vec3){(float)i, -9, 0}));
        if (i % 6 == 0) assert_done(lx_set_light(app, entity, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .range = 1)));
        if (i % 6 == 1) assert_done(lx_set_volume(app, entity, &LX_DESC(lx_volume, .voxels = level.grid)));
        if (i % 6 > 1) assert_done(lx_set_mesh_renderer(app, entity, &LX_DESC(lx_mesh_renderer, .mesh = level.square)));
        make_movable(app, entity);
    }
    assert_done(lx_set_size(app, 1, 1) || lx_warm_up(app) || lx_start_bake(app, ROUGH()));
    size_t captured = 0, described = 0;
    for (; app->bake_phase == BAKE_STARTING; assert_done(lx_step_bake(app, NULL))) {
        assert_in_range(count_captured(app->world), captured + 1, captured + SLICE);
        captured = count_captured(app->world);
    }
    assert_true(captured >= CROWD);
    step_through_the_trace(app);
    while (bake_progress(app).running) {
        assert_done(lx_step_bake(app, NULL));
        assert_int_equal(world_changes(app->world)->meshes.count + world_changes(app->world)->volumes.count, 0);
        draw_calmly(app, &described);
    }
    assert_true(described >= CROWD && world_info(app).lightmapped > TILES);

    assert_done(lx_set_position(app, level.camera, (lx_vec3){1400, 0, 0}));
    for (described = 0; app_scene(app)->origin[0] != 1400;) draw_calmly(app, &described);
    assert_true(described >= CROWD);
    for (int frame = 0; app_sync(app)->retired; frame++) {
        assert_true(lx_render(app) == LX_OK && frame < 60000);
        os_sleep(1e-4);
    }
}

// A failure in the successor only costs a long frame. Any other fails a call, and leaves the old light or the new.
TEST(any_allocation_of_a_bakes_first_and_last_steps_may_fail) {
    CPU_APP(app);
    add_sunlit_floor(app);
    SET_NO_BOUNCES();
    assert_done(lx_set_size(app, 1, 1));
    double lit = 0;
    for (long nth = 0, left = 0; left <= 0; nth++) {
        assert_done(lx_render(app) || lx_start_bake(app, ROUGH(.texels_per_meter = 1)));
        step_through_the_trace(app);
        fixture->allocations_until_failure = nth;
        lx_status status = LX_OK;
        while (!status && bake_progress(app).running) status = lx_step_bake(app, NULL);
        left = atomic_exchange(&fixture->allocations_until_failure, 0);
        assert_true(status == LX_OK || status == LX_ERROR_OUT_OF_MEMORY);
        Frame frame = render_frame(app);
        if (!nth) lit = frame.radiance[0][0].x;
        assert_near(frame.radiance[0][0].x, lit, 1e-5);
        assert_true(lit > 0 && !frame.report.bake_is_stale);
    }
    for (long nth = 1;; nth++) {
        fixture->allocations_until_failure = nth;
        lx_status status = lx_start_bake(app, ROUGH());
        fixture->allocations_until_failure = 0;
        if (status == LX_OK) break;
        assert_true(status == LX_ERROR_OUT_OF_MEMORY && !bake_progress(app).running && baked_hash(app));
    }
}

RUN_TESTS(CASE(a_change_that_frames_have_seen_makes_the_new_light_stale_until_it_is_undone),
          CASE(both_scenes_follow_an_edit_that_moves_an_image),
          CASE(loaded_levels_fare_as_in_a_bake_that_is_not_stepped),
          CASE(each_call_does_a_slice_of_a_level_of_meshes_lights_and_volumes),
          CASE(any_allocation_of_a_bakes_first_and_last_steps_may_fail),
          CASE(whatever_changes_meanwhile_the_old_light_shows_and_then_that_of_a_bake_at_the_start),
          CASE(a_bake_may_be_cancelled_or_finished_or_lose_its_renderer_after_any_step),
          CASE(whatever_changes_as_the_origin_moves_the_scene_is_as_if_it_had_moved_at_once))
