// The environment, by its pixels: the sky's light, fog, and the way from radiance to a picture.
#include "support/studio.h"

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

static double mean_of_quarter(const Studio *studio, int quarter) {
    double sum = 0;
    FOR_PIXELS if (y / 32 * 2 + x / 32 == quarter) sum += studio->radiance[y][x].y;
    return sum / (32 * 32);
}

STUDIO_TEST(the_light_of_an_image_is_within_5_percent_of_the_reference) {
    SET_SKY(.sky_nits = {1, 1, 1}, .sky_texture = create_sky(app), .sky_rotation_degrees = 40, .show_sky = false);
    assert_done(lx_set_position(app, studio->camera, (lx_vec3){0, 0, 200}));
    const float finishes[][2] = {{0, 1}, {0, 0.3f}, {1, 0.2f}, {1, 0.5f}, {1, 1}};
    for (size_t i = 0; i < COUNT_OF(finishes); i++) {
        lx_entity ball = studio_ball(studio, (lx_vec3){0}, 62,
                                     &LX_DESC(lx_material_desc, .base_color = {0.8f, 0.6f, 0.4f},
                                              .metallic = finishes[i][0], .roughness = finishes[i][1]));
        double truth[4];
        studio_set_samples(studio, 32, true);
        studio_shoot(studio);
        for (int quarter = 0; quarter < 4; quarter++) truth[quarter] = mean_of_quarter(studio, quarter);
        studio_set_samples(studio, 16, false);
        studio_shoot(studio);
        for (int quarter = 0; quarter < 4; quarter++)
            assert_near(mean_of_quarter(studio, quarter) / truth[quarter], 1, 0.05);
        assert_done(lx_despawn(app, ball));
    }
}

STUDIO_TEST(the_sky_turns_hides_and_blurs_without_losing_light) {
    lx_texture sky = create_sky(app);
    studio_card(studio, (lx_vec3){-16, 16, 0}, 32, 32, 0, &LX_DESC(lx_material_desc, .metallic = 0, .specular = 0));
    studio_card(studio, (lx_vec3){16, 16, 0}, 32, 32, 0, &LX_DESC(lx_material_desc, .roughness = 0));
    studio_set_samples(studio, 4, false);
    SET_SKY(.sky_nits = {1, 1, 1}, .sky_texture = sky);
    studio_shoot(studio);
    double matt = mean_of_quarter(studio, 0), mirror = mean_of_quarter(studio, 1);
    assert_near(mirror, 100, 1);
    assert_near(mean_of_quarter(studio, 2), 0.61, 0.01);
    const float blurs[] = {0.52f, 0.6f};
    for (size_t i = 0; i < COUNT_OF(blurs); i++) {
        SET_SKY(.sky_nits = {1, 1, 1}, .sky_texture = sky, .sky_blur = blurs[i]);
        studio_shoot(studio);
        assert_near(mean_of_quarter(studio, 0) / matt, 1, 0.05);
        assert_true(mean_of_quarter(studio, 1) < 0.9 * mirror);
        mirror = mean_of_quarter(studio, 1);
    }
    SET_SKY(.sky_nits = {1, 1, 1}, .sky_texture = sky, .sky_rotation_degrees = 180);
    studio_shoot(studio);
    assert_near(mean_of_quarter(studio, 2), 100, 0.01);
    SET_SKY(.sky_nits = {1, 1, 1}, .sky_texture = sky, .show_sky = false);
    studio_shoot(studio);
    assert_true(mean_of_quarter(studio, 2) == 0 && mean_of_quarter(studio, 0) == matt);
}

STUDIO_TEST(fog_hides_what_its_formula_says_at_a_known_distance) {
    studio_card(studio, (lx_vec3){0, 0, -30}, 40, 40, 0, UNLIT(1, 0, 0));
    studio_card(
        studio, (lx_vec3){10, 0, -10}, 10, 10, 0,
        &LX_DESC(lx_material_desc, .unlit = true, .base_color = {0}, .alpha = 0.5f, .alpha_mode = LX_ALPHA_BLEND));
    const double at_40[] = {0, 30.0 / 90, 1 - exp(-0.8), 1 - exp(-0.64)},
                 at_20[] = {0, 10.0 / 90, 1 - exp(-0.4), 1 - exp(-0.16)};
    for (lx_fog_mode mode = LX_FOG_NONE; mode <= LX_FOG_EXP2; mode++) {
        SET_SKY(.fog_mode = mode, .fog_nits = {0, 2, 0}, .fog_density = 0.02f);
        studio_shoot(studio);
        assert_near(studio->radiance[32][20].x, 1 - at_40[mode], 1e-4);
        assert_near(studio->radiance[32][20].y, 2 * at_40[mode], 1e-4);
        assert_near(studio->radiance[32][42].y, at_20[mode] + at_40[mode], 1e-4);
        assert_true(studio->radiance[0][0].y == 0);
    }
    assert_refused(lx_set_environment(app, studio->sky, &LX_DESC(lx_environment, .fog_end = 5)),
                   LX_ERROR_INVALID_ARGUMENT, "fog_end");
}

STUDIO_TEST(exposure_contrast_and_the_tone_maps_follow_their_curves) {
    const struct {
        lx_tone_map tone_map;
        float nits, contrast, shown;
    } cases[] = {{LX_TONE_MAP_NONE, 0.5f, 1, 0.5f},      {LX_TONE_MAP_NONE, 0.36f, 2, 0.72f},
                 {LX_TONE_MAP_NONE, 9, 0, 0.18f},        {LX_TONE_MAP_NEUTRAL, 0.54f, 1, 0.5f},
                 {LX_TONE_MAP_NEUTRAL, 1.04f, 1, 0.88f}, {LX_TONE_MAP_ACES, 1, 1, 0.8038f},
                 {LX_TONE_MAP_STANDARD, 1, 1, 0.668f}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SET_SKY(.sky_nits = {1, 1, 1}, .sky_intensity = cases[i].nits * 4, .exposure = 0.25f,
                .tone_map = cases[i].tone_map, .contrast = cases[i].contrast);
        studio_shoot(studio);
        assert_near(studio_shown(studio, 5, 5), cases[i].shown, 0.008);
    }
    assert_done(lx_set_environment(app, studio->sky, NULL));
}

static void check_recovery(Fixture *fixture, lx_device_kind kind) {
    Studio *studio = studio_open(fixture, kind, 0);
    studio_card(studio, (lx_vec3){0}, 64, 64, 0, GLOWING(1, 1, 1));
    studio_card(studio, (lx_vec3){0, 0, 1}, 18, 18, 0, GLOWING(60, 60, 60));
    studio_card(studio, (lx_vec3){0, 0, 2}, 2, 18, 0, GLOWING(45, 45, 45));
    SET_SKY(.auto_exposure = true, .highlight_recovery = 0);
    studio_shoot(studio);
    assert_true(studio_shown(studio, 32, 32) == 1);

    SET_SKY(.auto_exposure = true);
    studio_shoot(studio);
    assert_true(studio_shown(studio, 32, 35) < 0.95);
    assert_near(studio_shown(studio, 32, 32) / studio_shown(studio, 32, 35), 0.75, 0.04); // Its detail is kept.
    assert_near(studio_shown(studio, 2, 2), 0.18, 0.04);
    assert_near(studio_shown(studio, 32, 22), studio_shown(studio, 2, 2), 0.005); // There is no halo.
    assert_true(studio->radiance[32][35].y == 60);
    studio_close(studio);
}

TEST(a_sunlit_yard_seen_from_the_shade_does_not_burn_out_on_cpu) { check_recovery(fixture, LX_DEVICE_CPU); }
TEST(a_sunlit_yard_seen_from_the_shade_does_not_burn_out_on_gpu) { check_recovery(fixture, LX_DEVICE_GPU); }

STUDIO_TEST(a_thing_against_a_bright_sky_is_exposed_for_itself) {
    studio_card(studio, (lx_vec3){0}, 16, 16, 0, GLOWING(50, 50, 50));
    assert_done(lx_set_environment(app, studio->sky,
                                   &LX_DESC(lx_environment, .sky_nits = {100, 100, 100}, .auto_exposure = true)));
    studio_shoot(studio);
    assert_near(studio_shown(studio, 32, 32), 0.3, 0.04);
    assert_true(studio_shown(studio, 0, 0) < 0.9);
}

STUDIO_TEST(the_newest_environment_is_used_and_the_log_says_so_once) {
    assert_done(lx_set_environment(app, lx_spawn(app, "dusk"), &LX_DESC(lx_environment, .sky_nits = {0, 3, 0})));
    studio_shoot(studio);
    studio_shoot(studio);
    assert_true(studio->radiance[0][0].y == 3);
    assert_string_equal(fixture->log,
                        "warning: several environments are enabled, and only the newest is used: that of \"dusk\"\n");
}

RUN_TESTS(CASE(the_light_of_an_image_is_within_5_percent_of_the_reference),
          CASE(the_sky_turns_hides_and_blurs_without_losing_light),
          CASE(fog_hides_what_its_formula_says_at_a_known_distance),
          CASE(exposure_contrast_and_the_tone_maps_follow_their_curves),
          CASE(a_sunlit_yard_seen_from_the_shade_does_not_burn_out_on_cpu),
          CASE(a_sunlit_yard_seen_from_the_shade_does_not_burn_out_on_gpu),
          CASE(a_thing_against_a_bright_sky_is_exposed_for_itself),
          CASE(the_newest_environment_is_used_and_the_log_says_so_once))
