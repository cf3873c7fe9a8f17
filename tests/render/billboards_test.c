// Fog and light on billboards.
#include "support/frame.h"

#include "shaders/layout/math.h"

#define GREY(...)                                                                                                \
    (&LX_DESC(lx_sprite_batch, .count = 1, .sprites = &(lx_sprite){{0}, {8, 8}, .color = {0.5f, 0.5f, 0.5f, 1}}, \
              __VA_ARGS__))

// The linear green in the middle of a frame that has the billboard.
static float shown(FrontView *view, const lx_sprite_batch *batch) {
    lx_app *app = view->app;
    assert_done(lx_draw_billboards(app, batch));
    view_render(view);
    return output_green(&view->frame, VIEW_MIDDLE, VIEW_MIDDLE);
}

VIEW_TEST(fog_covers_a_billboard_by_its_formula) {
    SET_ENVIRONMENT(app, .fog_mode = LX_FOG_EXP, .fog_density = 0.1f, .fog_nits = {0.05f, 0.05f, 0.05f}, .exposure = 2);
    double clear = exp(-1);
    assert_near(shown(view, GREY(.additive = false)), 0.5 * clear + 0.1 * (1 - clear), 0.005);
    assert_near(shown(view, GREY(.lit = true)), 0.1 * (1 - clear), 0.005);
    assert_near(shown(view, GREY(.additive = true)), 0.5 * clear, 0.005);
    assert_near(shown(view, GREY(.fogged = false)), 0.5, 0.005);
    SET_OPTIONS(.show = LX_SHOW_ALBEDO);
    assert_near(shown(view, GREY(.lit = true)), 0.5, 0.005);
}

VIEW_TEST(a_billboard_and_a_surface_look_alike_in_any_fog_and_exposure) {
    assert_done(lx_set_camera(app, view->camera, &LX_DESC(lx_camera, .fov_degrees = 90)));
    add_card(app, (lx_vec3){0}, 8, 8, 0, DIFFUSE(app, 0));
    const lx_sprite soot = {{0}, {8, 8}, .color = {0, 0, 0, 1}};
    for (lx_fog_mode mode = LX_FOG_LINEAR; mode <= LX_FOG_EXP2; mode++) {
        SET_ENVIRONMENT(app, .fog_mode = mode, .fog_density = 0.1f, .fog_start = 0, .fog_end = 20,
                        .sky_nits = {0.3f, 0.3f, 0.3f}, .fog_falloff = mode == LX_FOG_EXP2 ? 0.2f : 0,
                        .fog_nits = {30, 20, 10}, .auto_exposure = true, .tone_map = LX_TONE_MAP_AGX,
                        .white_balance_kelvin = 4000);
        Frame surface = render_frame(app);
        shown(view, &LX_DESC(lx_sprite_batch, .count = 1, .sprites = &soot, .lit = true, .depth_test = false));
        FOR_PIXELS for (int k = 0; k < 3; k++) if (abs(x - VIEW_MIDDLE) < 11 && abs(y - VIEW_MIDDLE) < 11)
            assert_near(view->frame.bytes[y][x][k], surface.bytes[y][x][k], 1);
        assert_true(surface.bytes[VIEW_MIDDLE][VIEW_MIDDLE][1] > 50);
    }
}

VIEW_TEST(a_lit_billboard_takes_the_mean_light_over_all_normals) {
    assert_near(shown(view, GREY(.lit = true)), 0, 0);
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1});
    assert_near(shown(view, GREY(.lit = true)), 0.5, 0.005);
    SET_OPTIONS(.quality = LX_QUALITY_MEDIUM);
    assert_near(shown(view, GREY(.lit = true)), 0.5, 0.005);
    SET_OPTIONS(.quality = LX_QUALITY_HIGH);
    lx_entity floor = add_floor(app, vec3(0, -1, 0), 1000, DIFFUSE(app, 0, .double_sided = true));
    assert_near(shown(view, GREY(.lit = true, .depth_test = false)), 0.25, 0.005);
    assert_done(lx_despawn(app, floor));

    static const lx_vec3 suns[] = {{0, 1, 0}, {1, 0, 0}, {0.6f, -0.8f, 0}};
    for (int i = 0; i < 3; i++) {
        SET_ENVIRONMENT(app, .sun_lux = 4 * PI, .toward_sun = suns[i]);
        assert_near(shown(view, GREY(.lit = true)), 0.5, 0.005);
    }
    SET_ENVIRONMENT(app, .exposure = 0.5f);
    add_point_light(app, "lamp", (lx_vec3){0, 20, 0}, 400 * 4 * PI);
    assert_near(shown(view, GREY(.lit = true)), 0.25, 0.005);
    add_floor(app, vec3(0, 10, 0), 2, DIFFUSE(app, 0));
    assert_near(shown(view, GREY(.lit = true)), 0, 0);
}

// Two rooms that were baked apart, with a lamp in the second. It takes both of a lit billboard's kernels.
static void check_levels(Fixture *fixture, lx_device_kind kind) {
    FrontView *view = view_open(fixture, kind, LX_FEATURE_ALL);
    for (int i = 0; i < 2; i++) {
        APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
        const char *path = fixture_path(fixture, "room.glb");
        add_box(app, "room", vec3(20 * (float)(i - 1), 0, 0), splat3(5), true, EMISSIVE(app, 0, i ? 0.5f : 2, 0));
        assert_done(
            lx_bake_all(app, &LX_DESC(lx_bake_options, .samples = 4, .bounces = 1, .texels_per_meter = 1), NULL));
        assert_done(lx_save_baked(app, path));
        add_model(view->app, "level", path);
    }
    lx_app *app = view->app;
    assert_near(shown(view, GREY(.lit = true)), 0.25, 0.02);
    add_point_light(app, "lamp", (lx_vec3){0, 2, 0}, 4 * 4 * PI);
    assert_near(shown(view, GREY(.lit = true)), 0.75, 0.02);
    view_close(view);
}

TEST(a_lit_billboard_takes_the_probes_of_its_level_on_cpu) { check_levels(fixture, LX_DEVICE_CPU); }
TEST(a_lit_billboard_takes_the_probes_of_its_level_on_gpu) { check_levels(fixture, LX_DEVICE_GPU); }

RUN_TESTS(CASE(fog_covers_a_billboard_by_its_formula),
          CASE(a_billboard_and_a_surface_look_alike_in_any_fog_and_exposure),
          CASE(a_lit_billboard_takes_the_mean_light_over_all_normals),
          DEVICE_CASES(a_lit_billboard_takes_the_probes_of_its_level))
