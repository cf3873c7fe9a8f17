#include "support/files.h"
#include "support/scene.h"

static const lx_entity none = {0};

#define assert_bad_field(set, type, words, ...) \
    assert_refused(set(app, entity, &LX_DESC(type, __VA_ARGS__)), LX_ERROR_INVALID_ARGUMENT, words)

APP_TEST(a_component_is_added_replaced_and_removed) {
    lx_entity entity = lx_spawn(app, "light");
    lx_light light = LX_DESC(lx_light);
    assert_refused(lx_get_light(app, entity, &light), LX_ERROR_NOT_FOUND, "\"light\" has no light");
    assert_done(lx_set_light(app, entity, &LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .range = 7)));
    assert_done(lx_set_light(app, entity, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .cast_shadows = false)));
    assert_refused(lx_set_light(app, entity, &LX_DESC(lx_light, .intensity = -1)), LX_ERROR_INVALID_ARGUMENT, "");
    assert_done(lx_get_light(app, entity, &light));
    assert_true(light.type == LX_LIGHT_POINT && light.range == 0 && light.intensity == 1 && !light.cast_shadows);
    assert_done(lx_set_light(app, entity, NULL));
    assert_done(lx_set_light(app, entity, NULL));
    assert_refused(lx_get_light(app, entity, &light), LX_ERROR_NOT_FOUND, "no light");
}

APP_TEST(a_bad_field_is_named) {
    lx_entity entity = lx_spawn(app, NULL);
    assert_bad_field(lx_set_camera, lx_camera, "camera.fov_degrees is 180, and must be from 1 to 179",
                     .fov_degrees = 180);
    assert_bad_field(lx_set_camera, lx_camera, "camera.far_plane", .near_plane = 2, .far_plane = 2);
    assert_bad_field(lx_set_camera, lx_camera, "camera.far_plane", .far_plane = NAN);
    assert_bad_field(lx_set_camera, lx_camera, "camera.projection", .projection = 2);
    assert_bad_field(lx_set_light, lx_light, "light.type", .type = -1);
    assert_bad_field(lx_set_light, lx_light, "light.color", .color = {1, NAN, 1});
    assert_bad_field(lx_set_light, lx_light, "light.spot_inner_degrees", .spot_inner_degrees = 46);
    assert_bad_field(lx_set_light, lx_light, "light.radius", .type = LX_LIGHT_DISC);
    assert_bad_field(lx_set_environment, lx_environment, "environment.toward_sun", .toward_sun = {0, 0, 0});
    assert_bad_field(lx_set_environment, lx_environment, "environment.exposure", .exposure = 0);
    assert_bad_field(lx_set_bake_settings, lx_bake_settings, "settings.density", .density = -1);
    assert_bad_field(lx_set_mesh_renderer, lx_mesh_renderer, "renderer.materials is null",
                     .mesh = lx_create_box(app, NULL), .material_count = 1);
    assert_done(lx_set_camera(app, entity, &LX_DESC(lx_camera, .far_plane = INFINITY)));
}

APP_TEST(the_camera_is_the_oldest_of_highest_priority) {
    lx_entity older = lx_spawn(app, "older"), rig = lx_spawn(app, "rig"), newer = add_child(app, rig, "newer");
    assert_same_id(lx_find_main_camera(app), none);
    assert_done(lx_set_camera(app, newer, &LX_DESC(lx_camera)));
    assert_done(lx_set_camera(app, older, &LX_DESC(lx_camera)));
    assert_same_id(lx_find_main_camera(app), older);
    assert_done(lx_set_camera(app, newer, &LX_DESC(lx_camera, .priority = 1)));
    assert_same_id(lx_find_main_camera(app), newer);
    assert_done(lx_set_active(app, rig, false));
    assert_same_id(lx_find_main_camera(app), older);
    assert_done(lx_set_camera(app, older, &LX_DESC(lx_camera, .enabled = false)));
    assert_same_id(lx_find_main_camera(app), none);
}

APP_TEST(the_environment_is_the_newest_that_is_enabled) {
    lx_entity day = lx_spawn(app, "day"), night = lx_spawn(app, "night");
    assert_done(lx_set_environment(app, day, &LX_DESC(lx_environment)));
    assert_done(lx_set_environment(app, night, &LX_DESC(lx_environment)));
    assert_done(lx_set_environment(app, day, &LX_DESC(lx_environment, .sun_lux = 1)));
    assert_same_id(lx_find_main_environment(app), night);
    assert_done(lx_set_environment(app, night, &LX_DESC(lx_environment, .enabled = false)));
    assert_same_id(lx_find_main_environment(app), day);
    assert_done(lx_despawn(app, day));
    assert_same_id(lx_find_main_environment(app), none);
}

static lx_model_asset load_hut(Fixture *fixture, lx_app *app) {
    return lx_load_model(app, write_squares(fixture, "hut.gltf", "0",
                                            "'nodes': [{'name': 'floor', 'mesh': 0, 'children': [1]}, {'name': 'roof', "
                                            "'mesh': 0, 'translation': [0, 3, 0]}]"));
}

APP_TEST(a_model_brings_its_nodes_and_takes_only_them_away) {
    lx_entity hut = lx_spawn(app, "hut"), guest = add_child(app, hut, "guest"), parent;
    lx_model_asset asset = load_hut(fixture, app);
    assert_done(lx_set_model(app, hut, &LX_DESC(lx_model, .asset = asset)));
    lx_entity roof = lx_find_entity(app, "roof");
    assert_done(lx_get_parent(app, roof, &parent));
    assert_string_equal(lx_get_name(app, parent), "floor");
    assert_int_equal(world_info(app).triangles, 4);

    assert_done(lx_set_model(app, hut, &LX_DESC(lx_model, .asset = asset, .enabled = false)));
    assert_true(lx_is_alive(app, roof));
    assert_int_equal(world_info(app).triangles, 0);

    assert_done(lx_set_model(app, hut, NULL));
    assert_false(lx_is_alive(app, roof));
    assert_true(lx_is_alive(app, guest));
}

APP_TEST(a_node_that_is_moved_out_outlives_its_model) {
    lx_entity hut = lx_spawn(app, "hut");
    lx_model_asset asset = load_hut(fixture, app);
    assert_done(lx_set_model(app, hut, &LX_DESC(lx_model, .asset = asset)));
    assert_done(lx_release_model(app, asset));
    assert_done(lx_set_parent(app, lx_find_entity(app, "roof"), none));
    assert_done(lx_despawn(app, hut));
    assert_int_equal(world_info(app).triangles, 2);
}

APP_TEST(reading_a_model_back_needs_no_release) {
    uint64_t settled = 0;
    for (int round = 0; round < 20; round++) {
        lx_entity hut = lx_spawn(app, "hut");
        lx_model_asset asset = load_hut(fixture, app);
        lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
        lx_material_desc material = LX_DESC(lx_material_desc);
        assert_done(lx_set_model(app, hut, &LX_DESC(lx_model, .asset = asset)));
        assert_done(lx_get_mesh_renderer(app, lx_find_entity(app, "roof"), &renderer));
        assert_int_equal(renderer.material_count, 1);
        assert_done(lx_get_material(app, renderer.materials[0], &material));
        assert_string_equal(material.name, "grey");
        assert_done(lx_set_mesh_renderer(app, lx_find_entity(app, "roof"), &renderer)); // With the app's own list.
        assert_done(lx_despawn(app, hut));
        assert_done(lx_release_model(app, asset));
        if (round == 0) settled = live_bytes(app);
        assert_int_equal(live_bytes(app), settled);
    }
}

APP_TEST(world_info_counts_by_treatment) {
    lx_mesh box = lx_create_box(app, NULL);
    lx_material plain = lx_create_material(app, NULL),
                glowing = lx_create_material(app, &LX_DESC(lx_material_desc, .emission_nits = {0, 2, 0}));
    add_mesh(app, "wall", box, glowing);
    assert_done(lx_set_bake_settings(app, add_mesh(app, "door", box, plain),
                                     &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
    assert_done(lx_set_bake_settings(app, add_mesh(app, "tree", box, plain),
                                     &LX_DESC(lx_bake_settings, .role = LX_ROLE_OCCLUDER)));
    assert_done(lx_set_bake_settings(app, add_mesh(app, "hull", box, glowing),
                                     &LX_DESC(lx_bake_settings, .role = LX_ROLE_IGNORE)));
    assert_done(lx_set_light(app, lx_spawn(app, "on"), &LX_DESC(lx_light)));
    assert_done(lx_set_light(app, lx_spawn(app, "dark"), &LX_DESC(lx_light, .intensity = 0)));
    lx_world_info info = world_info(app);
    assert_true(info.entities == 6 && info.receivers == 1 && info.movables == 1 && info.occluders == 1);
    assert_true(info.triangles == 36 && info.emissive_triangles == 12 && info.materials == 2 && info.lights == 1);
}

RUN_TESTS(CASE(a_component_is_added_replaced_and_removed), CASE(a_bad_field_is_named),
          CASE(the_camera_is_the_oldest_of_highest_priority), CASE(the_environment_is_the_newest_that_is_enabled),
          CASE(a_model_brings_its_nodes_and_takes_only_them_away), CASE(a_node_that_is_moved_out_outlives_its_model),
          CASE(reading_a_model_back_needs_no_release), CASE(world_info_counts_by_treatment))
