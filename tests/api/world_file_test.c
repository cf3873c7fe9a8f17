// A world, saved and loaded back.
#include "support/files.h"
#include "support/frame.h"
#include "support/random_world.h"

#include <stdio.h>

static lx_entity keyed(lx_app *app, lx_entity entity, const char *key) {
    assert_done(lx_set_key(app, entity, key));
    return entity;
}

// Two volumes of one grid, which has a large cube, bricks, and cells on both sides of zero.
static void add_rocks(lx_app *app) {
    lx_voxels grid = lx_create_voxels(app);
    assert_done(lx_set_voxel_material(
        app, grid, 255, &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_EMIT, .color = {1, 0, 1}, .nits = 3)));
    assert_done(lx_fill_voxels(app, grid, (lx_cell){-17, 0, -1}, (lx_cell){2, 15, 16}, 1) |
                lx_set_voxel(app, grid, (lx_cell){-3, 16, 5}, 255));
    for (int i = 0; i < 2; i++) {
        lx_entity rock = keyed(app, lx_spawn(app, "rock"), i ? "pebble" : "rock");
        assert_done(lx_set_position(app, rock, (lx_vec3){-1, 0, i ? -1.5f : 1}));
        assert_done(lx_set_volume(app, rock, &LX_DESC(lx_volume, .voxels = grid, .voxel_size = i ? 0.02f : 0.04f)));
    }
}

static void check_rocks(lx_app *app) {
    lx_volume rock = LX_DESC(lx_volume), pebble = rock;
    lx_voxels_info info = LX_DESC(lx_voxels_info);
    lx_voxel_material material = LX_DESC(lx_voxel_material);
    uint8_t slot = 0;
    assert_done(lx_get_volume(app, lx_find_by_key(app, "rock"), &rock));
    assert_done(lx_get_volume(app, lx_find_by_key(app, "pebble"), &pebble));
    assert_done(lx_get_voxels_info(app, rock.voxels, &info) | lx_get_voxel_material(app, rock.voxels, 255, &material) |
                lx_get_voxel(app, rock.voxels, (lx_cell){-3, 16, 5}, &slot));
    assert_true(LX_IS_SAME(rock.voxels, pebble.voxels) && pebble.voxel_size == 0.02f);
    assert_true(info.count == 20 * 16 * 18 + 1 && info.min.x == -17 && info.max.z == 16);
    assert_true(slot == 255 && material.kind == LX_VOXEL_EMIT && material.nits == 3);
}

static void build_world(Fixture *fixture, lx_app *app) {
    lx_entity spare = keyed(app, lx_spawn(app, "spare"), "spare"), sky = keyed(app, lx_spawn(app, "sky"), "sky");
    SunlitFloor yard = add_sunlit_floor(app);
    assert_done(lx_set_parent(app, spare, yard.floor) |
                lx_set_precise_position(app, spare, (double[]){1e9 + 0.125, 0, 0}));
    assert_done(lx_set_camera(app, spare,
                              &LX_DESC(lx_camera, .enabled = false, .priority = -4, .far_plane = INFINITY,
                                       .viewport = {0.5f, 0, 0.5f, 1}, .always_drawn = true, .has_clear_color = true)));
    assert_done(lx_set_post_process(app, spare, &LX_DESC(lx_post_process, .smaa = true, .smaa_order = -2)) |
                lx_set_stencil(app, spare, 9));
    lx_texture image = lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .pixels = (uint32_t[]){~0u, 0xff0000ff}, .width = 2, .height = 1));
    assert_done(lx_set_environment(app, sky, &LX_DESC(lx_environment, .exposure = 2)));
    assert_done(lx_set_environment(
        app, spare, &LX_DESC(lx_environment, .sky_nits = {1, 1, 1}, .sky_texture = image, .has_clear_color = true)));

    lx_entity box = keyed(app, lx_spawn(app, "box"), "box"), model = keyed(app, lx_spawn(app, "model"), "model");
    assert_done(lx_set_mesh_renderer(
        app, box, &LX_DESC(lx_mesh_renderer, .mesh = lx_create_box(app, NULL), .enabled = false, .pickable = false)));
    assert_done(
        lx_set_active(app, keyed(app, add_plane(app, 1, (lx_vec3){0, 2, 0}, UNLIT(app, 0, 1, 0)), "hidden"), false));
    const char *path =
        write_squares(fixture, "model.gltf", "0", "'nodes': [{'name': 'deck', 'mesh': 0, 'translation': [1, 0.5, 0]}]");
    assert_done(lx_set_model(app, model, &LX_DESC(lx_model, .asset = lx_load_model(app, path), .pickable = false)));
    assert_done(lx_set_material_override(app, model, "grey", DIFFUSE(app, 1, .base_color = {0, 0, 1})));
    lx_entity fill = keyed(app, lx_spawn(app, "fill"), "fill");
    assert_done(lx_set_light(app, fill, &LX_DESC(lx_light, .type = LX_LIGHT_HEMISPHERIC, .ground_color = {1, 0, 0})));
    assert_done(lx_set_light_lists(app, fill, &LX_DESC(lx_light_lists, .exclude_count = 1, .exclude = &model)));
    assert_done(lx_set_light(app, box, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .glow = 0.5f)));
    assert_done(lx_set_point_lights(app, &LX_DESC(lx_point_light, .position = {1, 1, -1}, .glow = 0.3f), 1, 0));
    add_rocks(app);
}

TEST(a_world_comes_back_with_every_component_and_draws_the_same) {
    for (int baked = 0; baked < 2; baked++) {
        lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
        build_world(fixture, app);
        if (baked) assert_done(lx_bake_all(app, &LX_DESC(lx_bake_options, .texels_per_meter = 3, .samples = 4), NULL));
        Frame before = render_frame(app);
        uint32_t entities = world_info(app).entities;
        assert_done(lx_save_world(app, fixture_path(fixture, "world.glb")));
        lx_app_destroy(app);

        app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
        assert_done(lx_load_world(app, fixture_path(fixture, "world.glb")));
        Frame after = render_frame(app);
        assert_near(largest_difference(&before, &after), 0, 1e-4);
        assert_int_equal(world_info(app).entities, entities);

        lx_entity spare = lx_find_by_key(app, "spare"), model = lx_find_by_key(app, "model");
        lx_camera camera = LX_DESC(lx_camera);
        lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
        lx_light_lists lists = LX_DESC(lx_light_lists);
        lx_model component = LX_DESC(lx_model);
        double position[3];
        assert_done(lx_get_camera(app, spare, &camera) | lx_get_precise_position(app, spare, position) |
                    lx_get_mesh_renderer(app, lx_find_by_key(app, "box"), &renderer) |
                    lx_get_model(app, model, &component) |
                    lx_get_light_lists(app, lx_find_by_key(app, "fill"), &lists));
        assert_true(!camera.enabled && camera.priority == -4 && isinf(camera.far_plane) && camera.viewport.x == 0.5f &&
                    camera.always_drawn);
        assert_true(position[0] == 1e9 + 0.125 && !renderer.enabled && !renderer.pickable && !component.pickable);
        lx_post_process stack = LX_DESC(lx_post_process);
        uint8_t stencil = 0;
        assert_done(lx_get_post_process(app, spare, &stack) | lx_get_stencil(app, spare, &stencil));
        assert_true(stack.smaa && stack.smaa_order == -2 && stencil == 9);
        lx_light light = LX_DESC(lx_light);
        assert_done(lx_get_light(app, lx_find_by_key(app, "box"), &light));
        assert_true(light.glow == 0.5f);
        check_rocks(app);
        assert_same_id(lists.exclude[0], model);
        assert_same_id(lx_find_main_environment(app), spare);
        assert_done(STATUS_OF(lx_find_node(app, model, "deck")) |
                    lx_set_active(app, lx_find_by_key(app, "hidden"), true));
        assert_near(RADIANCE_AT(render_frame(app), 0, 0).y, 1, 0);

        assert_refused(lx_load_world(app, fixture_path(fixture, "world.glb")), LX_ERROR_INVALID_ARGUMENT,
                       "has \"spare\" already");
        assert_refused(lx_get_point_light(app, 1, &LX_DESC(lx_point_light)), LX_ERROR_NOT_FOUND, "no entry 1");
        assert_int_equal(world_info(app).entities, entities);
        lx_app_destroy(app);
    }
}

APP_TEST(a_baked_file_keeps_a_hemispheric_light) {
    lx_light light = LX_DESC(lx_light, .type = LX_LIGHT_HEMISPHERIC, .intensity = 3, .ground_color = {2, 0, 0});
    lx_entity fill = lx_spawn(app, "fill");
    const char *path = fixture_path(fixture, "baked.glb");
    assert_done(lx_set_light(app, fill, &light));
    assert_done(lx_save_baked(app, path));
    assert_done(lx_despawn(app, fill));
    assert_done(lx_set_model(app, lx_spawn(app, "model"), &LX_DESC(lx_model, .asset = lx_load_model(app, path))));
    light = LX_DESC(lx_light);
    for (lx_entity at = lx_next_entity(app, (lx_entity){0}); !LX_IS_NULL(at); at = lx_next_entity(app, at))
        lx_get_light(app, at, &light);
    assert_true(light.type == LX_LIGHT_HEMISPHERIC && light.intensity == 3 && light.ground_color.x == 2);
}

// The effects are set after the bake, and the second file is made from the first.
TEST(a_baked_file_keeps_how_its_frames_look) {
    lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    SunlitFloor yard = add_sunlit_floor(app);
    add_light(app, vec3(1, 1, 0), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .glow = 0.5f));
    set_grey_sky(app, 1);
    assert_done(
        lx_bake_all(app, &LX_DESC(lx_bake_options, .texels_per_meter = 2, .samples = 1, .probes = false), NULL));
    assert_done(lx_set_post_process(app, yard.camera, &LX_DESC(lx_post_process, .bloom = true, .bloom_weight = 0.5f)));
    assert_done(lx_set_environment(app, lx_find_main_environment(app),
                                   &LX_DESC(lx_environment, .sky_nits = {1, 1, 1}, .fog_mode = LX_FOG_EXP,
                                            .fog_density = 0.2f, .fog_falloff = 1, .has_clear_color = true)));
    const Frame before = render_frame(app);
    const char *path = fixture_path(fixture, "baked.glb");
    for (int round = 0; round < 2; round++) {
        assert_done(lx_save_baked(app, path));
        lx_app_destroy(app);
        app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
        add_model(app, "model", path);
        const Frame after = render_frame(app);
        assert_near(largest_difference(&before, &after), 0, 1e-4);
        assert_memory_equal(before.bytes, after.bytes, sizeof after.bytes);
        lx_environment environment = LX_DESC(lx_environment);
        assert_done(lx_get_environment(app, lx_find_main_environment(app), &environment));
        assert_true(environment.has_clear_color);
    }
    lx_app_destroy(app);
}

APP_TEST(a_whole_grid_comes_back) {
    lx_voxels grid = lx_create_voxels(app);
    const lx_cell low = {LX_MIN_CELL, LX_MIN_CELL, LX_MIN_CELL}, high = {LX_MAX_CELL, LX_MAX_CELL, LX_MAX_CELL};
    lx_entity solid = lx_spawn(app, "solid");
    assert_done(lx_fill_voxels(app, grid, low, high, 7) |
                lx_set_volume(app, solid, &LX_DESC(lx_volume, .voxels = grid)));
    assert_done(lx_save_world(app, fixture_path(fixture, "world.glb")));
    assert_done(lx_save_baked(app, fixture_path(fixture, "baked.glb")));
    assert_done(lx_despawn(app, solid));
    assert_done(lx_load_world(app, fixture_path(fixture, "world.glb")));
    add_model(app, "baked", fixture_path(fixture, "baked.glb"));
    assert_int_equal(world_info(app).voxels, (uint64_t)2 << 48);
    assert_string_equal(fixture->log, "");
}

APP_TEST(a_bad_grid_is_refused) {
    // View 0 has the 72 bytes of a square's corners.
    static const char *const refused[][2] = {
        {"'grids': [{'palette': [{'slot': 0}]}]", "palette[0].slot: must be from 1 to 255"},
        {"'grids': [{'bricks': {'bufferView': 0, 'count': 2}}]", "count: must be from 1 to the 1"},
        {"'grids': [{'cubes': {'bufferView': 0, 'count': 9}}]", "is larger than a grid, or not aligned"},
        {"'entities': [{'volume': {'grid': 0}}]", "volume.grid"},
        {"'entities': [{}], 'pointLights': [{'range': -1}]", "pointLights[0].range"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        char text[200];
        snprintf(text, sizeof text, "'nodes': [{}], 'extensions': {'LUXEL_world': {'version': 1, %s}}", refused[i][0]);
        assert_refused(lx_load_world(app, write_squares(fixture, "bad.gltf", "0", text)), LX_ERROR_BAD_FILE,
                       refused[i][1]);
    }
    assert_int_equal(world_info(app).entities, 0);
}

static void check_node_state(lx_app *app) {
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    assert_done(lx_get_mesh_renderer(app, lx_find_by_key(app, "ghost"), &renderer));
    assert_false(renderer.pickable);
    int cameras = 0, lights = 0;
    for (lx_entity at = lx_next_entity(app, (lx_entity){0}); !LX_IS_NULL(at); at = lx_next_entity(app, at)) {
        lx_camera camera = LX_DESC(lx_camera);
        lx_light_lists lists = LX_DESC(lx_light_lists);
        if (!lx_get_camera(app, at, &camera))
            cameras += camera.viewport.x == 0.5f && camera.always_drawn && camera.has_clear_color &&
                       camera.clear_color.y == 0.25f;
        if (lx_get_light_lists(app, at, &lists)) continue;
        assert_true(lists.include_count == 1 && lists.exclude_count == 1 && !lx_is_alive(app, lists.include_only[0]));
        lx_entity stage;
        assert_done(lx_get_parent(app, lx_find_entity(app, "deck"), &stage));
        assert_same_id(lists.exclude[0], stage);
        lights++;
    }
    assert_true(cameras == 1 && lights == 1);
}

APP_TEST(a_baked_file_keeps_keys_light_lists_viewports_and_what_is_pickable) {
    lx_entity stage = lx_spawn(app, "stage"), ghost = keyed(app, lx_spawn(app, NULL), "ghost"),
              gone = lx_spawn(app, NULL);
    const char *path = write_squares(fixture, "stage.gltf", "0", "'nodes': [{'name': 'deck', 'mesh': 0}]");
    assert_done(lx_set_model(app, stage, &LX_DESC(lx_model, .asset = lx_load_model(app, path))));
    assert_done(lx_set_mesh_renderer(app, ghost,
                                     &LX_DESC(lx_mesh_renderer, .mesh = lx_create_box(app, NULL), .pickable = false)));
    assert_done(lx_set_camera(app, ghost,
                              &LX_DESC(lx_camera, .viewport = {0.5f, 0, 0.5f, 1}, .always_drawn = true,
                                       .has_clear_color = true, .clear_color = {0, 0.25f, 0, 1})));
    assert_done(lx_set_light(app, ghost, &LX_DESC(lx_light)));
    assert_done(lx_set_light_lists(
        app, ghost,
        &LX_DESC(lx_light_lists, .include_count = 1, .include_only = &gone, .exclude_count = 1, .exclude = &stage)));
    assert_done(lx_despawn(app, gone));

    // The second file is made from the first, and its model takes the first's place.
    path = fixture_path(fixture, "baked.glb");
    uint32_t entities[2];
    for (int round = 0; round < 2; round++) {
        assert_done(lx_save_baked(app, path));
        if (round == 0) assert_done(lx_despawn(app, ghost));
        assert_done(lx_set_model(app, stage, &LX_DESC(lx_model, .asset = lx_load_model(app, path))));
        check_node_state(app);
        entities[round] = world_info(app).entities;
    }
    assert_int_equal(entities[0], entities[1]);

    ghost = lx_find_by_key(app, "ghost");
    assert_done(lx_set_model(app, lx_spawn(app, "copy"), &LX_DESC(lx_model, .asset = lx_load_model(app, path))));
    assert_same_id(lx_find_by_key(app, "ghost"), ghost);
}

APP_TEST(the_largest_lights_and_cameras_load_again) {
    const float most = 9e14f;
    for (lx_light_type type = LX_LIGHT_POINT; type <= LX_LIGHT_HEMISPHERIC; type++)
        assert_done(lx_set_light(app, lx_spawn(app, "light"),
                                 &LX_DESC(lx_light, .type = type, .intensity = most, .radius = most, .width = most,
                                          .height = most, .color = {most, 1, 1}, .ground_color = {most, 0, 0})));
    assert_done(
        lx_set_camera(app, lx_spawn(app, "eye"), &LX_DESC(lx_camera, .near_plane = most, .far_plane = INFINITY)));
    const char *path = fixture_path(fixture, "world.glb");
    assert_done(lx_save_world(app, path));
    assert_done(lx_despawn(app, lx_find_entity(app, "eye")));
    assert_done(lx_load_world(app, path));
    lx_camera camera = LX_DESC(lx_camera);
    assert_done(lx_get_camera(app, lx_find_entity(app, "eye"), &camera));
    assert_true(camera.near_plane == most);
}

APP_TEST(a_world_too_deep_to_load_is_not_saved) {
    const char *path = fixture_path(fixture, "world.glb");
    lx_entity last = lx_spawn(app, NULL);
    for (int depth = 1; depth < 1024; depth++) last = add_child(app, last, NULL);
    assert_done(lx_save_world(app, path));
    add_child(app, last, NULL);
    assert_refused(lx_save_world(app, path), LX_ERROR_LIMIT, "more than 1024 deep");
    assert_done(lx_load_world(app, path));
}

// So that the fuzzers start from a file which gets past every check.
APP_TEST(the_seed_with_animation_loads_both_ways) {
    const char *path = TESTS_FOLDER "/fuzz/gltf/animated_world.gltf";
    assert_done(lx_load_world(app, path));
    assert_done(lx_get_animator(app, lx_next_entity(app, (lx_entity){0}), &LX_DESC(lx_animator)));
    add_model(app, "model", path);
    assert_int_equal(world_info(app).voxels, 64);
}

APP_TEST(a_bad_file_adds_nothing) {
    assert_refused(lx_load_world(app, write_squares(fixture, "plain.gltf", "0", "'nodes': [{}]")), LX_ERROR_BAD_FILE,
                   "no saved world");
    const char *path = write_squares(
        fixture, "cycle.gltf", "0",
        "'nodes': [{}], 'extensions': {'LUXEL_world': {'version': 1, 'entities': [{'parent': 1}, {'parent': 0}]}}");
    assert_refused(lx_load_world(app, path), LX_ERROR_BAD_FILE, "entities[1].parent: closes a cycle");

    static const char *const refused[][2] = {{"'scale': [1, 1e30, 1]", "scale passes"},
                                             {"'light': {'type': 'disc', 'radius': 0}", "radius: must be above 0"},
                                             {"'light': {'type': 'directional', 'radius': 91}", "90 degrees"},
                                             {"'light': {'spotDegrees': 9, 'spotInnerDegrees': 10}", "spotInner"},
                                             {"'postProcess': {'smaaSearchPixels': 0}", "at least 1"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        char text[200];
        snprintf(text, sizeof text, "'nodes': [{}], 'extensions': {'LUXEL_world': {'version': 1, 'entities': [{%s}]}}",
                 refused[i][0]);
        assert_refused(lx_load_world(app, write_squares(fixture, "bad.gltf", "0", text)),
                       i ? LX_ERROR_BAD_FILE : LX_ERROR_LIMIT, refused[i][1]);
    }
    assert_int_equal(world_info(app).entities, 0);
}

APP_TEST(a_baked_files_point_lights_come_move_and_go_with_its_model) {
    const char *path = fixture_path(fixture, "baked.glb");
    lx_point_light light = LX_DESC(lx_point_light, .position = {1, 2, 3});
    assert_done(lx_set_point_lights(app, &light, 1, 0));
    assert_done(lx_save_baked(app, path));
    lx_entity model = add_model(app, "model", path);
    assert_done(lx_set_position(app, model, (lx_vec3){10, 0, 0}));
    assert_done(lx_get_point_light(app, 1, &light));
    assert_vec3(light.position, 11, 2, 3);
    assert_done(lx_set_active(app, model, false));
    assert_int_equal(world_info(app).lights, 1);
    assert_done(lx_set_active(app, model, true));
    assert_int_equal(world_info(app).lights, 2);
    assert_done(lx_despawn(app, model));
    assert_int_equal(world_info(app).lights, 1);
    add_model(app, "model", path);
    assert_done(lx_set_point_lights(app, NULL, 0, 0));
    assert_int_equal(world_info(app).lights, 0);
}

static lx_bounds bounds_of(lx_app *app, lx_entity entity) {
    lx_bounds bounds;
    assert_done(lx_get_bounds(app, entity, &bounds));
    return bounds;
}

static void assert_bounds(lx_app *app, lx_entity entity, lx_bounds expected) {
    lx_bounds bounds = bounds_of(app, entity);
    assert_memory_equal(&bounds, &expected, sizeof bounds);
}

TEST(a_loaded_models_asset_spawns_a_copy_at_rest_that_animates) {
    GLTF_BUILDER(gltf);
    lx_app *app = gltf->app;
    lx_entity hero = add_model(app, "hero", write_animated_model(gltf));
    const lx_animator walk = LX_DESC(lx_animator, .seconds = 1);
    lx_bounds rest = bounds_of(app, hero);
    assert_done(lx_set_animator(app, hero, &walk));
    lx_bounds walking = bounds_of(app, hero);
    assert_true(walking.min.x > rest.min.x + 3);
    assert_done(lx_save_world(app, fixture_path(fixture, "world.glb")));
    assert_done(lx_despawn(app, hero));
    assert_done(lx_load_world(app, fixture_path(fixture, "world.glb")));

    lx_model model = LX_DESC(lx_model);
    lx_entity copy = lx_spawn(app, "copy");
    assert_done(lx_get_model(app, lx_find_entity(app, "hero"), &model));
    assert_done(lx_set_model(app, copy, &model));
    assert_done(lx_despawn(app, lx_find_entity(app, "hero")));
    assert_bounds(app, copy, rest);
    assert_done(lx_set_animator(app, copy, &walk));
    assert_bounds(app, copy, walking);
}

APP_TEST(a_plugin_that_the_program_lacks_is_a_warning) {
    add_model(
        app, "model",
        write_squares(fixture, "plugin.gltf", "0",
                      "'nodes': [{'mesh': 0}], 'materials': [{'extensions': {'LUXEL_lightmap': {'plugin': 'rust'}}}]"));
    assert_contains(fixture->log, "without its plugin \"rust\"");
}

APP_TEST(bad_animation_is_refused) {
    // A node's members, the entities, and the error.
    static const char *const refused[][3] = {
        {"'animator': {'clip': 2}", "", "animator.clip"},
        {"'animator': {'clip': 0, 'fading': {}}", "", "fading"},
        {"'animator': {'clip': 0, 'seconds': 'soon'}", "", "animator.seconds"},
        {"'boneControl': 16", "", "boneControl"},
        {"'rest': {'rotation': [0, 0, 0, 0]}", "", "of unit length"},
        {"'skeleton': {'joints': []}", "", "joints: must be a list of 1"},
        {"'skeleton': {'joints': [0], 'matrices': [1]}", "", "matrices"},
        {"'skeleton': {'joints': [1], 'matrices': [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]}", "", "a node's index"},
        {"'volume': {'grid': 0}", "", "volume.grid"},
        {"'animator': {'clip': 0}", "{'node': 0}", "an animator, and no model"},
        {"'animator': {'clip': 0}", "{'node': 0, 'model': {'firstClip': 1, 'clipCount': 1}}", "not its model's"},
        {"", "{'model': {'firstClip': 1, 'clipCount': 2}}", "clipCount"},
        {"", "{'model': {'clipCount': 1}}, {'model': {'firstClip': 0}}", "after an earlier model's"},
        {"", "{'node': 0}, {'node': 0}", "another entity's"},
        {"", "{'meshRenderer': {'node': 0, 'materials': [1]}}", "a material's index"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        char text[400];
        snprintf(text, sizeof text,
                 "'animations': [{}, {}], 'nodes': [{'mesh': 0, 'extensions': {'LUXEL_lightmap': {%s}}}],"
                 "'extensions': {'LUXEL_world': {'version': 1, 'entities': [%s]}}",
                 refused[i][0], refused[i][1]);
        assert_refused(lx_load_world(app, write_squares(fixture, "bad.gltf", "0", text)), LX_ERROR_BAD_FILE,
                       refused[i][2]);
    }
    assert_int_equal(world_info(app).entities, 0);
}

static lx_status load_saved(Fixture *fixture, void *path) {
    long countdown = atomic_exchange(&fixture->allocations_until_failure, 0);
    lx_app *app = open_deviceless_app(fixture);
    fixture->allocations_until_failure = countdown;
    lx_status status = lx_load_world(app, path);
    assert_true(LX_IS_NULL(lx_next_entity(app, (lx_entity){0})) == (status != LX_OK));
    lx_app_destroy(app);
    return status;
}

APP_TEST(each_allocation_of_a_load_may_fail) {
    build_world(fixture, app);
    const char *path = fixture_path(fixture, "world.glb");
    assert_done(lx_save_world(app, path));
    fail_each_allocation(fixture, load_saved, (void *)path);
}

static lx_status save_both_ways(Fixture *fixture, void *app) {
    lx_status status = lx_save_world(app, fixture_path(fixture, "world.glb"));
    return status ? status : lx_save_baked(app, fixture_path(fixture, "baked.glb"));
}

TEST(each_allocation_for_animation_may_fail) {
    GLTF_BUILDER(gltf);
    lx_app *app = gltf->app;
    for (int i = 0; i < 2; i++) {
        lx_entity model = add_model(app, "model", write_animated_model(gltf));
        assert_done(lx_set_animator(app, model, &LX_DESC(lx_animator, .seconds = 1)));
    }
    fail_each_allocation(fixture, save_both_ways, app);
    char path[256];
    snprintf(path, sizeof path, "%s", fixture_path(fixture, "world.glb"));
    fail_each_allocation(fixture, load_saved, path);
}

RUN_TESTS(CASE(a_world_comes_back_with_every_component_and_draws_the_same),
          CASE(a_baked_file_keeps_a_hemispheric_light), CASE(a_baked_file_keeps_how_its_frames_look),
          CASE(a_whole_grid_comes_back), CASE(a_bad_grid_is_refused),
          CASE(a_baked_file_keeps_keys_light_lists_viewports_and_what_is_pickable),
          CASE(the_largest_lights_and_cameras_load_again), CASE(a_world_too_deep_to_load_is_not_saved),
          CASE(the_seed_with_animation_loads_both_ways), CASE(a_bad_file_adds_nothing),
          CASE(a_baked_files_point_lights_come_move_and_go_with_its_model),
          CASE(a_loaded_models_asset_spawns_a_copy_at_rest_that_animates),
          CASE(a_plugin_that_the_program_lacks_is_a_warning), CASE(bad_animation_is_refused),
          CASE(each_allocation_of_a_load_may_fail), CASE(each_allocation_for_animation_may_fail))
