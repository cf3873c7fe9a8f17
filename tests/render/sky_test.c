// The time of day, many lights, and still views.
#include "support/frame.h"

#include "shaders/layout/math.h"

#define assert_rounds_to(v, r, g, b) assert_near(largest(abs3(vec3_of(v) - vec3(r, g, b))), 0, 1e-3)

static lx_environment at_time(lx_app *app, float phase) {
    lx_environment sky = LX_DESC(lx_environment);
    assert_done(lx_time_of_day(app, phase, NULL, &sky));
    return sky;
}

static void set_options(FrontView *view, lx_quality quality, bool temporal) {
    lx_app *app = view->app;
    assert_done(lx_set_render_options(
        app, &LX_DESC(lx_render_options, .coverage_samples = 1, .quality = quality, .temporal = temporal)));
}

static uint64_t rays_of_a_frame(FrontView *view) {
    view_render(view);
    return view->frame.report.rays;
}

APP_TEST(the_day_has_its_colours_and_no_jump) {
    lx_environment midnight = at_time(app, 1), dawn = at_time(app, 0.26f), noon = at_time(app, -0.5f);
    assert_rounds_to(midnight.toward_sun, -0.322f, 0.828f, -0.460f);
    assert_rounds_to(midnight.sun_color, 0.193f, 0.231f, 0.350f);
    assert_rounds_to(midnight.ground_nits, 0.030f, 0.032f, 0.050f);
    assert_rounds_to(dawn.toward_sun, 0.910f, 0.243f, 0.337f);
    assert_rounds_to(dawn.sun_color, 0.346f, 0.231f, 0.159f);
    assert_rounds_to(dawn.sky_nits, 0.323f, 0.345f, 0.404f);
    assert_rounds_to(dawn.painted_horizon, 0.596f, 0.387f, 0.313f);
    assert_rounds_to(noon.painted_top, 0.350f, 0.550f, 0.900f);
    vec3 former = {0};
    for (int i = 0; i <= 50000; i++) {
        lx_environment sky = at_time(app, (float)i / 50000);
        vec3 key = vec3_of(sky.toward_sun) * luminance(vec3_of(sky.sun_color));
        assert_true(i == 0 || length(key - former) < 0.005f);
        former = key;
    }
    assert_refused(lx_time_of_day(app, NAN, NULL, &noon), LX_ERROR_INVALID_ARGUMENT, "phase");
}

VIEW_TEST(the_painted_sky_is_seen_and_sky_and_ground_light) {
    lx_environment sky = at_time(app, 0.5f);
    sky.sun_lux = 0;
    sky.toward_painted_sun = (lx_vec3){0, 0, 1};
    assert_done(lx_set_environment(app, view->sky, &sky));
    add_card(app, (lx_vec3){0}, 8, 8, 0, DIFFUSE(app, 1));
    view_set_samples(view, 16, false);
    view_render(view);
    assert_near(view->frame.radiance[0][0].z, 0.92, 1e-4);
    assert_near(view->frame.radiance[VIEW_MIDDLE][VIEW_MIDDLE].z, (0.6 + 0.27) / 2, 0.03);
    set_options(view, LX_QUALITY_MEDIUM, false);
    assert_int_equal(rays_of_a_frame(view), VIEW_PIXELS);
    assert_near(view->frame.radiance[VIEW_MIDDLE][VIEW_MIDDLE].z, (0.6 + 0.27) / 2, 1e-5);
}

VIEW_TEST(fog_thins_with_height) {
    lx_environment fog = LX_DESC(lx_environment, .fog_mode = LX_FOG_EXP, .fog_nits = {1, 1, 1}, .fog_density = 0.1f,
                                 .fog_falloff = 0.2f);
    assert_done(lx_set_environment(app, view->sky, &fog));
    add_card(app, (lx_vec3){0}, 99, 99, 0, UNLIT(app, 0, 0, 0));
    view_render(view);
    for (int y = -5; y <= 15; y += 5)
        assert_near(view->frame.radiance[VIEW_MIDDLE - 1 - y][0].x, 1 - exp(-exp(-0.2 * (y + 0.5))), 1e-4);
}

VIEW_TEST(a_halo_shows_against_the_sky_but_not_through_a_wall) {
    lx_point_light light =
        LX_DESC(lx_point_light, .position = {0.5f, 0.5f, -9}, .intensity = 8 * PI, .range = 1, .glow = 4);
    assert_done(lx_set_point_lights(app, &light, 1, sizeof light));
    add_card(app, (lx_vec3){-11, 0, 0}, 20, 20, 0, DIFFUSE(app, 1));
    view_render(view);
    assert_near(view->frame.radiance[VIEW_MIDDLE - 1][VIEW_MIDDLE].x, 2, 1e-4);
    assert_near(view->frame.radiance[VIEW_MIDDLE - 1][VIEW_MIDDLE + 4].x, 2 * exp(-1), 1e-4);
    assert_near(view->frame.radiance[VIEW_MIDDLE - 1][VIEW_MIDDLE - 4].x, 0, 0);
    light.range = -1;
    assert_refused(lx_set_point_lights(app, &light, 1, sizeof light), LX_ERROR_INVALID_ARGUMENT,
                   "lights[0]: light.range");
    assert_done(lx_get_point_light(app, 0, &light));
    assert_near(light.range, 1, 0);
    assert_refused(lx_get_point_light(app, 1, &light), LX_ERROR_NOT_FOUND, "no entry 1");
}

VIEW_TEST(a_thousand_lights_take_few_rays_and_sum_right) {
    static lx_point_light lights[1024];
    for (int i = 0; i < 1024; i++) {
        int column = i % 32, row = i / 32;
        lights[i] = LX_DESC(lx_point_light, .position = {3 * (float)column - 47, 3 * (float)row - 47, 2},
                            .color = {(float)(i % 7), 1, (float)(i % 3)}, .range = 9);
    }
    assert_done(lx_set_point_lights(app, lights, 1024, sizeof *lights));
    add_card(app, (lx_vec3){0}, 99, 99, 0, DIFFUSE(app, 1));
    set_options(view, LX_QUALITY_MEDIUM, false);
    assert_in_range(rays_of_a_frame(view), 2.9 * VIEW_PIXELS, (1 + 2) * VIEW_PIXELS);
    for (int x = -30; x < 30; x += 7) {
        double red = 0;
        for (int i = 0; i < 1024; i++) {
            float apart = length(vec3_of(lights[i].position) - vec3((float)x + 0.5f, 0.5f, 0));
            red +=
                lights[i].color.x * square(saturate(1 - square(square(apart / 9)))) * 2 / (PI * apart * apart * apart);
        }
        assert_near(view->frame.radiance[VIEW_MIDDLE - 1][VIEW_MIDDLE + x].x, red, 1e-3 * red);
    }
}

VIEW_TEST(a_still_view_converges_and_rests_until_something_changes) {
    lx_environment sky = LX_DESC(lx_environment, .toward_sun = {1, 0, 1}, .sun_lux = PI, .sun_radius_degrees = 20);
    assert_done(lx_set_environment(app, view->sky, &sky));
    add_card(app, (lx_vec3){0, 0, -10}, 99, 99, 0, DIFFUSE(app, 1));
    lx_entity blocker = add_card(app, (lx_vec3){20, 0, 0}, 20, 999, 0, DIFFUSE(app, 1));
    lx_voxels voxels = lx_create_voxels(app);
    assert_done(lx_set_volume(app, blocker, &LX_DESC(lx_volume, .voxels = voxels, .voxel_size = 4)));
    set_options(view, LX_QUALITY_MEDIUM, true);
    int frames = 0;
    for (; !lx_is_settled(app) && frames < 99; frames++) view_render(view);
    assert_int_equal(frames, 33);
    assert_int_equal(rays_of_a_frame(view), 0);
    for (int row = 1; row < VIEW_SIDE; row++) // Along the middle of a penumbra.
        assert_near(view->frame.radiance[row][VIEW_MIDDLE].x, 0.36, 0.09);

    for (int change = 0; change < 4; change++) {
        assert_done(change == 0   ? lx_set_position(app, blocker, (lx_vec3){5, 0, 0})
                    : change == 1 ? lx_set_position(app, view->camera, (lx_vec3){3, 0, 10})
                    : change == 2 ? lx_set_voxel(app, voxels, (lx_cell){-5, 0, 0}, 1)
                                  : lx_set_point_lights(app, &LX_DESC(lx_point_light, .position = {0, 0, 2}), 1,
                                                        sizeof(lx_point_light)));
        assert_false(lx_is_settled(app));
        for (frames = 0; !lx_is_settled(app) && frames < 99; frames++) view_render(view);
        assert_int_equal(frames, 33);
    }
}

VIEW_TEST(low_quality_keeps_lights_and_drops_shadows) {
    assert_done(lx_set_environment(app, view->sky, &LX_DESC(lx_environment, .toward_sun = {1, 0, 1}, .sun_lux = PI)));
    add_card(app, (lx_vec3){0, 0, -10}, 99, 99, 0, DIFFUSE(app, 1));
    add_card(app, (lx_vec3){10, 0, 0}, 8, 8, 0, DIFFUSE(app, 1));
    for (int turn = 0; turn < 3; turn++) {
        set_options(view, turn == 1 ? LX_QUALITY_LOW : LX_QUALITY_MEDIUM, false);
        assert_int_equal(rays_of_a_frame(view) == (uint64_t)VIEW_PIXELS, turn == 1);
        assert_near(view->frame.radiance[VIEW_MIDDLE][VIEW_MIDDLE].x, turn == 1 ? sqrt(0.5) : 0, 1e-5);
        assert_true(lx_is_settled(app));
    }
}

// At the foot of a wall a face has one neighbour across an edge, and two across corners.
VIEW_TEST(a_voxel_is_darker_beside_its_neighbours) {
    lx_voxels voxels = lx_create_voxels(app);
    assert_done(lx_fill_voxels(app, voxels, (lx_cell){-9, -9, -2}, (lx_cell){9, 9, -2}, 1));
    assert_done(lx_fill_voxels(app, voxels, (lx_cell){1, -9, -1}, (lx_cell){9, 9, -1}, 1));
    assert_done(lx_set_volume(app, view->sky, &LX_DESC(lx_volume, .voxels = voxels, .voxel_size = 1)));
    assert_done(lx_set_environment(app, view->sky, &LX_DESC(lx_environment, .sky_nits = {1, 1, 1})));
    for (lx_quality quality = LX_QUALITY_LOW; quality <= LX_QUALITY_MEDIUM; quality++) {
        set_options(view, quality, false);
        view_render(view);
        assert_near(view->frame.radiance[VIEW_MIDDLE][VIEW_MIDDLE - 1].x, 0.8, 1e-4);
        assert_near(view->frame.radiance[VIEW_MIDDLE][VIEW_MIDDLE].x, quality == LX_QUALITY_LOW ? 0.8 : 0.8 * 0.8,
                    1e-4);
    }
}

RUN_TESTS(CASE(the_day_has_its_colours_and_no_jump), CASE(the_painted_sky_is_seen_and_sky_and_ground_light),
          CASE(fog_thins_with_height), CASE(a_halo_shows_against_the_sky_but_not_through_a_wall),
          CASE(a_thousand_lights_take_few_rays_and_sum_right),
          CASE(a_still_view_converges_and_rests_until_something_changes),
          CASE(low_quality_keeps_lights_and_drops_shadows), CASE(a_voxel_is_darker_beside_its_neighbours))
