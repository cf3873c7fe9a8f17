// Material plugins. tests/CMakeLists.txt builds those of plugins/ into this program.
#include "support/frame.h"

static void render_plugins(FrontView *view) {
    lx_app *app = view->app;
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1});
    add_card(app, (lx_vec3){0, 16, 0}, 64, 32, 0,
             PBR(app, .metallic = 0, .specular = 0, .plugin = "stripes", .plugin_values = {0, 0.25f, 0, 8}));
    add_card(app, (lx_vec3){0, -16, 0}, 64, 32, 0,
             PBR(app, .metallic = 0, .specular = 0, .plugin = "ember", .plugin_values = {0, 64, 0, 0}));
    view_render(view);
}

static void check_plugins(Fixture *fixture, lx_device_kind kind) {
    FrontView *view = view_open(fixture, kind, LX_FEATURE_MATERIAL_PLUGINS);
    render_plugins(view);
    for (int x = 0; x < VIEW_SIDE; x++) {
        assert_near(view->frame.radiance[10][x].y, x / 8 % 2 ? 1 : 0.25, 1e-4);
        assert_near(view->frame.radiance[50][x].y, 1 + x + 0.5, 1e-3);
    }
    view_close(view);
}

TEST(plugins_alter_a_surface_before_it_is_lit_on_cpu) { check_plugins(fixture, LX_DEVICE_CPU); }
TEST(plugins_alter_a_surface_before_it_is_lit_on_gpu) { check_plugins(fixture, LX_DEVICE_GPU); }

TEST(without_the_feature_materials_are_plain) {
    FrontView *view = view_open(fixture, LX_DEVICE_CPU, 0);
    render_plugins(view);
    FOR_PIXELS assert_near(view->frame.radiance[y][x].y, 1, 1e-4);
    view_close(view);
}

APP_TEST(a_plugin_is_named_and_read_back) {
    lx_material_desc desc = LX_DESC(lx_material_desc, .plugin = "ember", .plugin_values = {1, 2, 3, 4});
    lx_material material = lx_create_material(app, &desc);
    desc = LX_DESC(lx_material_desc);
    assert_done(lx_get_material(app, material, &desc));
    assert_string_equal(desc.plugin, "ember");
    assert_true(desc.plugin_values.w == 4);
    desc.plugin = "rust";
    assert_refused(lx_set_material(app, material, &desc), LX_ERROR_NOT_FOUND, "\"rust\"");
}

APP_TEST(a_plugin_is_saved_with_its_values) {
    lx_material_desc desc = LX_DESC(lx_material_desc, .plugin = "ember", .plugin_values = {1, 2, 3, 4});
    lx_entity box = add_mesh(app, "box", lx_create_box(app, NULL), lx_create_material(app, &desc));
    assert_done(lx_save_world(app, fixture_path(fixture, "world.glb")));
    assert_done(lx_save_baked(app, fixture_path(fixture, "baked.glb")));
    assert_done(lx_despawn(app, box));
    assert_done(lx_load_world(app, fixture_path(fixture, "world.glb")));
    lx_entity boxes[] = {lx_find_entity(app, "box"),
                         lx_find_node(app, add_model(app, "model", fixture_path(fixture, "baked.glb")), "box")};
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
        desc = LX_DESC(lx_material_desc);
        assert_done(lx_get_mesh_renderer(app, boxes[i], &renderer));
        assert_done(lx_get_material(app, renderer.materials[0], &desc));
        assert_string_equal(desc.plugin, "ember");
        assert_true(desc.plugin_values.x == 1 && desc.plugin_values.w == 4);
    }
}

RUN_TESTS(CASE(plugins_alter_a_surface_before_it_is_lit_on_cpu), CASE(plugins_alter_a_surface_before_it_is_lit_on_gpu),
          CASE(without_the_feature_materials_are_plain), CASE(a_plugin_is_named_and_read_back),
          CASE(a_plugin_is_saved_with_its_values))
