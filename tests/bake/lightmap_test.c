// include/luxel/lightmap.h: one entity's bake, and restoring from a file.
#include "support/bake.h"
#include "support/files.h"
#include "support/frame.h"

#include "api/app.h"

#define SQUARE_SIDE 2.0f // Of write_squares().

BAKE_TEST(one_entity_is_baked_and_reported) {
    lx_entity floor = add_tile(app, "floor", 2, (lx_vec3){0, 0, 0}),
              other = add_tile(app, "other", 1, (lx_vec3){5, 0, 0});
    set_grey_sky(app, 1);
    lx_mesh_renderer before = LX_DESC(lx_mesh_renderer), after = before;
    assert_done(lx_get_mesh_renderer(app, floor, &before));
    lx_material material = before.materials[0];

    lx_lightmap_info info = LX_DESC(lx_lightmap_info), again = info;
    assert_done(lx_bake_entity(app, floor, QUICK(.resolution = 32), &info));
    assert_int_equal(info.resolution, 32);
    assert_int_equal(info.texels, 32 * 32);
    assert_int_equal(info.valid_texels, 32 * 32);
    assert_int_equal(info.width * info.height, 32 * 32);
    assert_int_equal(info.pages, 1);
    assert_true(info.seconds > 0);
    assert_near(read_lightmap(app, "floor").mean, 1, 0.01);
    assert_refused(lx_get_lightmap_info(app, other, &again), LX_ERROR_NOT_FOUND, "\"other\" has no lightmap");

    assert_done(lx_bake_entity(app, floor, QUICK(.resolution = 64), &again));
    assert_int_equal(again.texels, 64 * 64);
    assert_int_equal(again.id, info.id);
    assert_int_equal(world_info(app).lightmap_texels, 64 * 64);
    assert_done(lx_get_mesh_renderer(app, floor, &after));
    assert_same_id(after.mesh, before.mesh);
    assert_same_id(after.materials[0], material);

    lx_bake_report all = bake_with(app, QUICK(.resolution = 32));
    info = info_of(app, "floor"), again = info_of(app, "other");
    assert_int_equal(info.valid_texels + again.valid_texels, all.texels);
    assert_int_not_equal(info.id, again.id);
    assert_int_equal(info.x + info.y + again.x + again.y, 32);
}

BAKE_TEST(what_is_no_static_receiver_is_refused) {
    lx_entity cart = lx_spawn(app, "cart"), wheel = add_tile(app, "wheel", 1, (lx_vec3){0, 0, 0});
    assert_done(lx_set_parent(app, wheel, cart));
    assert_done(lx_set_bake_settings(app, cart, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
    assert_refused(lx_bake_entity(app, wheel, QUICK(), NULL), LX_ERROR_INVALID_ARGUMENT,
                   "\"wheel\" is movable, and only static");
    assert_done(lx_set_bake_settings(app, wheel, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_STATIC)));
    assert_done(lx_bake_entity(app, wheel, QUICK(), NULL));
    assert_refused(lx_bake_entity(app, lx_spawn(app, "empty"), QUICK(), NULL), LX_ERROR_NOTHING_TO_DO,
                   "gets a lightmap");
    assert_refused(lx_bake_all(app, QUICK(.only = &(lx_entity){0}, .only_count = 1), NULL), LX_ERROR_STALE_ID,
                   "only[0]");
    assert_refused(lx_bake_all(app, QUICK(.only_count = 1), NULL), LX_ERROR_INVALID_ARGUMENT, "options.only is null");
    assert_non_null(lightmap_of(app, "wheel"));
}

BAKE_TEST(what_a_file_animates_is_movable_until_overridden) {
    write_squares(fixture, "door.gltf", "0",
                  "'nodes': [{'name': 'hinge', 'children': [1]}, {'name': 'door', 'mesh': 0}],"
                  "'animations': [{'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}],"
                  "'samplers': [{'input': 0, 'output': 0}]}]");
    add_model(app, "model", fixture_path(fixture, "door.gltf"));
    lx_entity door = lx_find_entity(app, "door");
    assert_refused(lx_bake_entity(app, door, QUICK(), NULL), LX_ERROR_INVALID_ARGUMENT, "\"door\" is movable");
    assert_done(lx_set_bake_settings(app, door, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_STATIC)));
    assert_done(lx_bake_entity(app, door, QUICK(), NULL));
}

APP_TEST(a_resolution_is_derived_and_cut) {
    lx_resolution result = LX_DESC(lx_resolution);
    assert_done(lx_derive_resolution(app, 100, 10, 0, &result));
    assert_int_equal(result.resolution, 128);
    assert_false(result.capped);
    assert_near(result.texels_per_meter, 12.8, 1e-5);
    assert_done(lx_derive_resolution(app, 0.01, 10, 0, &result));
    assert_int_equal(result.resolution, 32);
    assert_string_equal(fixture->log, "");
    assert_done(lx_derive_resolution(app, 1e6, 100, 1000, &result));
    assert_int_equal(result.resolution, 512);
    assert_true(result.capped);
    assert_contains(fixture->log, "cut from 100000 to 512, to fit the limit of 1000: the cap");
    assert_refused(lx_derive_resolution(app, -1, 10, 0, &result), LX_ERROR_INVALID_ARGUMENT, "square_meters");
}

APP_TEST(a_kilometre_at_a_hundred_texels_a_metre_is_cut) {
    add_tile(app, "plain", 1000, (lx_vec3){0, 0, 0});
    lx_bake_report plan = LX_DESC(lx_bake_report);
    assert_done(lx_plan_bake(app, QUICK(.texels_per_meter = 100, .memory_budget = 64 << 20), &plan));
    assert_contains(fixture->log, "plain: the density is cut from 100 to");
    assert_contains(fixture->log, "to fit the limit of");
    assert_true(plan.texels_per_meter < 33);
    assert_near((double)plan.texels, 1e6 * plan.texels_per_meter * plan.texels_per_meter, 0.1 * (double)plan.texels);
    lx_app_info info = LX_DESC(lx_app_info);
    assert_done(lx_get_app_info(app, &info));
    assert_true(info.peak_bytes < 64 << 20);
}

APP_TEST(a_lightmap_has_a_name) {
    char name[64], other[64];
    lx_entity wall = add_tile(app, "north wall", 1, (lx_vec3){0, 0, 0}),
              twin = add_tile(app, "north wall", 1, (lx_vec3){0, 0, 0});
    assert_done(lx_get_lightmap_name(app, wall, name, sizeof name));
    assert_done(lx_get_lightmap_name(app, twin, other, sizeof other));
    assert_contains(name, "gi_lightmap_north_wall_");
    assert_string_not_equal(name, other);
    assert_done(lx_set_key(app, wall, "level/7"));
    assert_done(lx_get_lightmap_name(app, wall, name, sizeof name));
    assert_string_equal(name, "gi_lightmap_level_7");
    assert_refused(lx_get_lightmap_name(app, wall, name, 19), LX_ERROR_LIMIT, "takes 20 bytes");
}

// Whatever the order, keys and names say which is which.
static lx_app *build_yard(Fixture *fixture, bool backwards) {
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    assert_done(lx_set_size(app, 16, 16));
    for (int i = 0; i < 3; i++) {
        int which = backwards ? 2 - i : i;
        lx_entity tile = add_tile(app, which ? "step" : "floor", which ? 1 : 4,
                                  (lx_vec3){0, 0.3f * (float)which, 0.5f * (float)which});
        if (which) assert_done(lx_set_key(app, tile, which == 1 ? "lower" : "upper"));
    }
    add_point_light(app, "light", (lx_vec3){0.3f, 2, 0}, 5);
    lx_entity mover = add_mesh(app, "mover", lx_create_box(app, &LX_DESC(lx_box_desc, .size = 0.5f)),
                               lx_create_material(app, &LX_DESC(lx_material_desc, .metallic = 0)));
    assert_done(lx_set_position(app, mover, (lx_vec3){1, 0.5f, 0}));
    assert_done(lx_set_bake_settings(app, mover, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
    set_grey_sky(app, 0.2f);
    lx_entity eye = lx_spawn(app, "eye");
    assert_done(lx_set_position(app, eye, (lx_vec3){0.1f, 3, 3}));
    assert_done(lx_look_at(app, eye, (lx_vec3){0, 0, 0}, (lx_vec3){0, 1, 0}));
    assert_done(lx_set_camera(app, eye, &LX_DESC(lx_camera)));
    return app;
}

static Frame bake_yard(Fixture *fixture) {
    lx_app *app = build_yard(fixture, false);
    bake_with(app, QUICK(.probes = true, .samples = 2));
    Frame frame = render_frame(app);
    assert_done(lx_save_baked(app, fixture_path(fixture, "yard.glb")));
    lx_app_destroy(app);
    return frame;
}

static lx_restore_report restore(Fixture *fixture, lx_app *app, const char *name) {
    lx_restore_report report = LX_DESC(lx_restore_report);
    lx_model_asset container = lx_load_model(app, fixture_path(fixture, name));
    assert_done(lx_restore_lighting(app, container, &report));
    assert_done(lx_release_model(app, container));
    return report;
}

TEST(a_world_built_in_code_is_restored) {
    Frame baked = bake_yard(fixture);
    lx_app *app = build_yard(fixture, true);
    lx_restore_report report = restore(fixture, app, "yard.glb");
    assert_int_equal(report.restored, 3);
    assert_int_equal(report.stale + report.missing, 0);
    assert_int_equal(report.lights, 1);
    assert_true(report.probes > 0);
    Frame restored = render_frame(app);
    assert_near(largest_difference(&baked, &restored), 0, 1e-4);
    assert_int_equal(bake_with(app, QUICK()).relit_receivers, 3);
    lx_app_destroy(app);
}

TEST(a_file_that_was_baked_again_still_restores) {
    bake_yard(fixture);
    lx_app *app = open_file(fixture, "yard.glb");
    assert_int_equal(bake_with(app, QUICK(.texels_per_meter = 5)).relit_receivers, 0);
    Reading floor = read_lightmap(app, "floor");
    assert_done(lx_save_baked(app, fixture_path(fixture, "again.glb")));
    lx_app_destroy(app);

    app = build_yard(fixture, true);
    lx_restore_report report = restore(fixture, app, "again.glb");
    assert_int_equal(report.restored, 3);
    assert_int_equal(report.lights, 1);
    assert_int_equal(read_lightmap(app, "floor").texels, floor.texels);
    lx_app_destroy(app);
}

// The app has no device, so it can trace no ray.
TEST(a_loaded_world_is_restored_and_saved) {
    write_squares(fixture, "scene.gltf", "0, 1, 2",
                  "'nodes': [{'name': 'floor', 'mesh': 0}, {'mesh': 0, 'translation': [0, 1, 0]},"
                  "{'mesh': 0, 'translation': [3, 0, 0]}]");
    lx_app *app = open_file(fixture, "scene.gltf");
    set_grey_sky(app, 1);
    bake_with(app, QUICK(.texels_per_meter = 64 / SQUARE_SIDE + 4, .page_size = 64, .samples = 1)); // Cut to fit pages.
    Reading floor = read_lightmap(app, "floor");
    uint64_t id = info_of(app, "floor").id;
    assert_true(info_of(app, "floor").pages > 1);
    assert_done(lx_save_baked(app, fixture_path(fixture, "baked.glb")));
    lx_app_destroy(app);

    for (int from_baked = 0; from_baked < 2; from_baked++) {
        app = open_deviceless_app(fixture);
        const char *name = from_baked ? "baked.glb" : "scene.gltf";
        add_model(app, name, fixture_path(fixture, name));
        assert_int_equal(restore(fixture, app, "baked.glb").restored, 3);
        assert_int_equal(info_of(app, "floor").id, id);
        assert_done(lx_save_baked(app, fixture_path(fixture, "saved.glb")));
        lx_app_destroy(app);
        app = open_file(fixture, "saved.glb");
        assert_int_equal(read_lightmap(app, "floor").texels, floor.texels);
        lx_app_destroy(app);
    }
}

TEST(a_stale_entry_is_refused_with_the_reason) {
    bake_yard(fixture);
    lx_app *app = build_yard(fixture, false);
    lx_model_asset container = lx_load_model(app, fixture_path(fixture, "yard.glb"));
    lx_entity floor = lx_find_entity(app, "floor"), lower = lx_find_by_key(app, "lower"),
              upper = lx_find_by_key(app, "upper");
    assert_done(lx_set_mesh_renderer(app, floor, &LX_DESC(lx_mesh_renderer, .mesh = lx_create_ground(app, NULL))));
    assert_refused(lx_restore_lightmap(app, floor, container), LX_ERROR_STALE_LIGHTMAP,
                   "\"floor\" is stale: its geometry has changed");
    assert_done(lx_set_scale(app, lower, (lx_vec3){2, 1, 1}));
    assert_refused(lx_restore_lightmap(app, lower, container), LX_ERROR_STALE_LIGHTMAP, "its scale has changed");
    assert_done(lx_set_scale(app, lower, (lx_vec3){1, 1, 1}));
    assert_done(lx_set_position(app, lower, (lx_vec3){0, 0.31f, 0.5f}));
    assert_refused(lx_restore_lightmap(app, lower, container), LX_ERROR_STALE_LIGHTMAP, "it has moved");
    assert_refused(lx_restore_lightmap(app, add_tile(app, "new", 1, (lx_vec3){9, 0, 0}), container), LX_ERROR_NOT_FOUND,
                   "no lightmap for \"new\"");
    assert_int_equal(world_info(app).lightmapped, 0);
    assert_done(lx_restore_lightmap(app, upper, container));
    assert_int_equal(world_info(app).lightmapped, 1);
    assert_non_null(entity_baked(world_find(app->world, lx_find_entity(app, "light")))->baked_in);

    lx_restore_report report = restore(fixture, app, "yard.glb");
    assert_int_equal(report.restored, 1);
    assert_int_equal(report.stale, 2);
    assert_int_equal(report.missing, 1);
    assert_contains(fixture->log, "\"step\" is stale: it has moved");
    lx_model_asset plain = lx_load_model(app, write_squares(fixture, "plain.gltf", "0", "'nodes': [{'mesh': 0}]"));
    assert_refused(lx_restore_lighting(app, plain, NULL), LX_ERROR_INVALID_ARGUMENT, "no baked lighting");
    lx_app_destroy(app);
}

TEST(clearing_takes_the_lightmap_and_its_entry) {
    lx_app *app = build_yard(fixture, false);
    lx_entity floor = lx_find_entity(app, "floor");
    assert_done(lx_clear_lightmap(app, floor));
    assert_done(lx_clear_lightmap(app, (lx_entity){0}));
    Frame unbaked = render_frame(app);
    bake_with(app, QUICK(.probes = true, .samples = 1));
    assert_done(lx_clear_lightmap(app, floor));
    assert_int_equal(world_info(app).lightmapped, 2);
    assert_done(lx_save_baked(app, fixture_path(fixture, "yard.glb")));
    assert_int_equal(restore(fixture, app, "yard.glb").missing, 1);

    assert_done(lx_clear_lightmap(app, lx_find_by_key(app, "lower")));
    assert_done(lx_clear_lightmap(app, lx_find_by_key(app, "upper")));
    assert_refused(lx_get_baked_options(app, &LX_DESC(lx_bake_options)), LX_ERROR_NOT_FOUND, "no baked lighting");
    assert_null(entity_baked(world_find(app->world, lx_find_entity(app, "light")))->baked_in);
    assert_done(lx_invalidate(app));
    Frame cleared = render_frame(app);
    assert_near(largest_difference(&cleared, &unbaked), 0, 1e-4);
    lx_app_destroy(app);
}

RUN_TESTS(CASE(one_entity_is_baked_and_reported), CASE(what_is_no_static_receiver_is_refused),
          CASE(what_a_file_animates_is_movable_until_overridden), CASE(a_resolution_is_derived_and_cut),
          CASE(a_kilometre_at_a_hundred_texels_a_metre_is_cut), CASE(a_lightmap_has_a_name),
          CASE(a_world_built_in_code_is_restored), CASE(a_file_that_was_baked_again_still_restores),
          CASE(a_loaded_world_is_restored_and_saved), CASE(a_stale_entry_is_refused_with_the_reason),
          CASE(clearing_takes_the_lightmap_and_its_entry))
