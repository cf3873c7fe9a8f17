// The environment, by its pixels: the sky's light, fog, and the way from radiance to an image.
#include "support/frame.h"

// A sky that brightens upward, with a window of 100 nits about +Z.
static lx_texture create_sky(lx_app *app) {
    static Float4 pixels[32][64];
    for (int y = 0; y < 32; y++) {
        for (int x = 0; x < 64; x++) {
            float nits = y >= 14 && y < 18 && x >= 46 && x < 50 ? 100 : 1 - (float)y / 40;
            pixels[y][x] = (Float4){nits, nits, nits, 1};
        }
    }
    return lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .format = LX_PIXELS_RGBA32F, .pixels = pixels, .width = 64, .height = 32));
}

static double mean_of_quarter(const FrontView *view, int quarter) {
    double sum = 0;
    FOR_PIXELS if (y / 32 * 2 + x / 32 == quarter) sum += view->frame.radiance[y][x].y;
    return sum / (32 * 32);
}

VIEW_TEST(the_light_of_an_image_is_within_5_percent_of_the_reference) {
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .sky_texture = create_sky(app), .sky_rotation_degrees = 40,
                    .show_sky = false);
    assert_done(lx_set_position(app, view->camera, (lx_vec3){0, 0, 200}));
    const float finishes[][2] = {{0, 1}, {0, 0.3f}, {1, 0.2f}, {1, 0.5f}, {1, 1}};
    for (size_t i = 0; i < COUNT_OF(finishes); i++) {
        lx_entity ball = add_sphere(
            app, (lx_vec3){0}, 62,
            PBR(app, .base_color = {0.8f, 0.6f, 0.4f}, .metallic = finishes[i][0], .roughness = finishes[i][1]));
        double truth[4];
        view_set_samples(view, 32, true);
        view_render(view);
        for (int quarter = 0; quarter < 4; quarter++) truth[quarter] = mean_of_quarter(view, quarter);
        view_set_samples(view, 16, false);
        view_render(view);
        for (int quarter = 0; quarter < 4; quarter++)
            assert_near(mean_of_quarter(view, quarter) / truth[quarter], 1, 0.05);
        assert_done(lx_despawn(app, ball));
    }
}

VIEW_TEST(the_sky_turns_hides_and_blurs_without_losing_light) {
    lx_texture sky = create_sky(app);
    add_card(app, (lx_vec3){-16, 16, 0}, 32, 32, 0, PBR(app, .metallic = 0, .specular = 0));
    add_card(app, (lx_vec3){16, 16, 0}, 32, 32, 0, PBR(app, .roughness = 0));
    view_set_samples(view, 4, false);
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .sky_texture = sky);
    view_render(view);
    double diffuse = mean_of_quarter(view, 0), mirror = mean_of_quarter(view, 1);
    assert_near(mirror, 100, 1);
    assert_near(mean_of_quarter(view, 2), 0.61, 0.01);
    const float blurs[] = {0.52f, 0.6f};
    for (size_t i = 0; i < COUNT_OF(blurs); i++) {
        SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .sky_texture = sky, .sky_blur = blurs[i]);
        view_render(view);
        assert_near(mean_of_quarter(view, 0) / diffuse, 1, 0.05);
        assert_true(mean_of_quarter(view, 1) < 0.9 * mirror);
        mirror = mean_of_quarter(view, 1);
    }
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .sky_texture = sky, .sky_rotation_degrees = 180);
    view_render(view);
    assert_near(mean_of_quarter(view, 2), 100, 0.01);
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .sky_texture = sky, .show_sky = false);
    view_render(view);
    assert_true(mean_of_quarter(view, 2) == 0 && mean_of_quarter(view, 0) == diffuse);
}

VIEW_TEST(fog_hides_what_its_formula_says_at_a_known_distance) {
    add_card(app, (lx_vec3){0, 0, -30}, 40, 40, 0, UNLIT(app, 1, 0, 0));
    add_card(app, (lx_vec3){10, 0, -10}, 10, 10, 0,
             PBR(app, .unlit = true, .base_color = {0}, .alpha = 0.5f, .alpha_mode = LX_ALPHA_BLEND));
    const double at_40[] = {0, 30.0 / 90, 1 - exp(-0.8), 1 - exp(-0.64)},
                 at_20[] = {0, 10.0 / 90, 1 - exp(-0.4), 1 - exp(-0.16)};
    for (lx_fog_mode mode = LX_FOG_NONE; mode <= LX_FOG_EXP2; mode++) {
        SET_ENVIRONMENT(app, .fog_mode = mode, .fog_nits = {0, 2, 0}, .fog_density = 0.02f);
        view_render(view);
        assert_near(view->frame.radiance[32][20].x, 1 - at_40[mode], 1e-4);
        assert_near(view->frame.radiance[32][20].y, 2 * at_40[mode], 1e-4);
        assert_near(view->frame.radiance[32][42].y, at_20[mode] + at_40[mode], 1e-4);
        assert_true(view->frame.radiance[0][0].y == 0);
    }
    assert_refused(lx_set_environment(app, view->sky, &LX_DESC(lx_environment, .fog_end = 5)),
                   LX_ERROR_INVALID_ARGUMENT, "fog_end");
}

VIEW_TEST(exposure_contrast_and_the_tone_maps_follow_their_curves) {
    const struct {
        lx_tone_map tone_map;
        float nits, contrast, shown;
    } cases[] = {{LX_TONE_MAP_NONE, 0.5f, 1, 0.5f},      {LX_TONE_MAP_NONE, 0.36f, 2, 0.72f},
                 {LX_TONE_MAP_NONE, 9, 0, 0.18f},        {LX_TONE_MAP_NEUTRAL, 0.54f, 1, 0.5f},
                 {LX_TONE_MAP_NEUTRAL, 1.04f, 1, 0.88f}, {LX_TONE_MAP_ACES, 1, 1, 0.8038f},
                 {LX_TONE_MAP_STANDARD, 1, 1, 0.668f}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .sky_intensity = cases[i].nits * 4, .exposure = 0.25f,
                        .tone_map = cases[i].tone_map, .contrast = cases[i].contrast);
        view_render(view);
        assert_near(output_green(&view->frame, 5, 5), cases[i].shown, 0.008);
    }
    assert_done(lx_set_environment(app, view->sky, NULL));
}

static void check_recovery(Fixture *fixture, lx_device_kind kind) {
    FrontView *view = view_open(fixture, kind, 0);
    lx_app *app = view->app;
    add_card(app, (lx_vec3){0}, 64, 64, 0, EMISSIVE(app, 1, 1, 1));
    add_card(app, (lx_vec3){0, 0, 1}, 18, 18, 0, EMISSIVE(app, 60, 60, 60));
    add_card(app, (lx_vec3){0, 0, 2}, 2, 18, 0, EMISSIVE(app, 45, 45, 45));
    SET_ENVIRONMENT(app, .auto_exposure = true, .highlight_recovery = 0);
    view_render(view);
    assert_true(output_green(&view->frame, 32, 32) == 1);

    SET_ENVIRONMENT(app, .auto_exposure = true);
    view_render(view);
    assert_true(output_green(&view->frame, 32, 35) < 0.95);
    assert_near(output_green(&view->frame, 32, 32) / output_green(&view->frame, 32, 35), 0.75,
                0.04); // Its detail is kept.
    assert_near(output_green(&view->frame, 2, 2), 0.18, 0.04);
    assert_near(output_green(&view->frame, 32, 22), output_green(&view->frame, 2, 2), 0.005); // There is no halo.
    assert_true(view->frame.radiance[32][35].y == 60);
    view_close(view);
}

TEST(a_sunlit_yard_seen_from_the_shade_does_not_clip_on_cpu) { check_recovery(fixture, LX_DEVICE_CPU); }
TEST(a_sunlit_yard_seen_from_the_shade_does_not_clip_on_gpu) { check_recovery(fixture, LX_DEVICE_GPU); }

VIEW_TEST(a_thing_against_a_bright_sky_is_exposed_for_itself) {
    add_card(app, (lx_vec3){0}, 16, 16, 0, EMISSIVE(app, 50, 50, 50));
    assert_done(lx_set_environment(app, view->sky,
                                   &LX_DESC(lx_environment, .sky_nits = {100, 100, 100}, .auto_exposure = true)));
    view_render(view);
    assert_near(output_green(&view->frame, 32, 32), 0.3, 0.04);
    assert_true(output_green(&view->frame, 0, 0) < 0.9);
}

VIEW_TEST(the_newest_environment_is_used_and_the_log_says_so_once) {
    assert_done(lx_set_environment(app, lx_spawn(app, "dusk"), &LX_DESC(lx_environment, .sky_nits = {0, 3, 0})));
    view_render(view);
    view_render(view);
    assert_true(view->frame.radiance[0][0].y == 3);
    assert_string_equal(fixture->log,
                        "warning: several environments are enabled, and only the newest is used: that of \"dusk\"\n");
}

RUN_TESTS(CASE(the_light_of_an_image_is_within_5_percent_of_the_reference),
          CASE(the_sky_turns_hides_and_blurs_without_losing_light),
          CASE(fog_hides_what_its_formula_says_at_a_known_distance),
          CASE(exposure_contrast_and_the_tone_maps_follow_their_curves),
          CASE(a_sunlit_yard_seen_from_the_shade_does_not_clip_on_cpu),
          CASE(a_sunlit_yard_seen_from_the_shade_does_not_clip_on_gpu),
          CASE(a_thing_against_a_bright_sky_is_exposed_for_itself),
          CASE(the_newest_environment_is_used_and_the_log_says_so_once))
