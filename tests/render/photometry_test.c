// Light profiles, colour temperature and the sun's disc, in frames.
#include "support/frame.h"
#include "support/ies.h"

#include "base/color_temperature.h"
#include "base/transform.h"

#include "shaders/layout/math.h"

// Where the top camera's pixel has its middle.
static vec3 ground_at(int row, int column) {
    return vec3(((float)(column - MIDDLE) + 0.5f) / 8, 0, ((float)(row - MIDDLE) + 0.5f) / 8);
}

// Of a white floor under one candela.
static float nits_per_candela(vec3 ground, vec3 light) { return light[1] / powf(length(light - ground), 3) / PI; }

static void add_white_floor(lx_app *app) {
    add_top_camera(app);
    add_plane(app, 8, (lx_vec3){0}, DIFFUSE(app, 1));
}

// A light that add_light() aims down has its +X along +X, and its +Y along +Z.
static float uneven_candela(vec3 ground) {
    float quarters = fmodf(atan2f(ground[2], -ground[0]) * 2 / PI + 4, 4);
    return quarters < 3 ? 10 + 10 * quarters : 40 - 30 * (quarters - 3);
}

FRAME_TEST(a_profile_gives_a_light_its_candela_in_each_direction) {
    add_white_floor(app);
    lx_light light = LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 2, .temperature_kelvin = 2700,
                             .profile = CREATE_PROFILE(app, UNEVEN_IES));
    add_light(app, vec3(0, 1, 0), DOWN, &light);
    assert_done(lx_release_light_profile(app, light.profile));
    SET_OPTIONS(.samples = 1, .coverage_samples = 1);
    Frame frame = render_frame(app);
    for (int row = 1; row < SIDE; row += 5)
        for (int column = 2; column < SIDE; column += 5) {
            vec3 ground = ground_at(row, column), nits = unpack4(frame.radiance[row][column]);
            assert_within(luminance(nits), 2 * uneven_candela(ground) * nits_per_candela(ground, UP), 0.003);
            assert_within(nits[2] / nits[0], rgb_from_kelvin(2700)[2] / rgb_from_kelvin(2700)[0], 1e-4);
        }
}

FRAME_TEST(a_cone_masks_a_profile_and_an_area_light_spreads_it) {
    add_white_floor(app);
    lx_light light = LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .spot_degrees = 90, .spot_inner_degrees = 80,
                             .profile = CREATE_PROFILE(app, UNEVEN_IES), .width = 0.05f, .height = 0.02f);
    lx_entity lamp = add_light(app, vec3(0, 1, 0), DOWN, &light);
    SET_OPTIONS(.samples = 64);
    vec3 near = ground_at(MIDDLE + 2, MIDDLE + 3), far = ground_at(MIDDLE + 12, 4);
    for (int i = 0; i < 2; i++) {
        Frame frame = render_frame(app);
        assert_within(frame.radiance[MIDDLE + 2][MIDDLE + 3].y, uneven_candela(near) * nits_per_candela(near, UP),
                      0.01);
        assert_within(frame.radiance[MIDDLE + 12][4].y, (float)i * uneven_candela(far) * nits_per_candela(far, UP),
                      0.01);
        light.type = LX_LIGHT_RECTANGLE;
        assert_done(lx_set_light(app, lamp, &light));
    }
}

// They are aimed up, and light the floor from behind. The reference chooses among them with the light tree.
FRAME_TEST(many_lights_with_profiles_sum_right) {
    add_white_floor(app);
    lx_light_profile profile = CREATE_PROFILE(app, IES_FILE(1, 3, 1, "0 90 180 0 90 0 45"));
    vec3 places[12];
    for (int i = 0; i < 12; i++) {
        places[i] = vec3(cosf((float)i), 1 + 0.1f * (float)i, sinf(2.5f * (float)i));
        add_light(app, places[i], i % 3 ? UP : DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .profile = profile));
    }
    for (int reference = 0; reference < 2; reference++) {
        SET_OPTIONS(.samples = reference ? 64 : 1, .coverage_samples = 1, .reference = reference);
        Frame frame = render_frame(app);
        double expected = 0;
        for (int pixel = 0; pixel < FRAME_PIXELS; pixel++)
            for (int i = 0; i < 12; i++) {
                vec3 ground = ground_at(pixel / SIDE, pixel % SIDE);
                float degrees_down = asinf(normalize(places[i] - ground)[1]) * 180 / PI;
                expected += degrees_down * (i % 3 ? 0.5 : 1) * nits_per_candela(ground, places[i]) / FRAME_PIXELS;
            }
        double mean = 0;
        for (int pixel = 0; pixel < FRAME_PIXELS; pixel++)
            mean += frame.radiance[pixel / SIDE][pixel % SIDE].y / FRAME_PIXELS;
        assert_within(mean, expected, 0.005);
    }
}

FRAME_TEST(a_camera_sees_the_suns_disc_and_it_adds_no_light) {
    lx_entity camera = lx_spawn(app, "camera");
    assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 4)));
    aim(app, camera, vec3(0, 1, 0), vec3(1, 2, 0));
    add_plane(app, 8, (lx_vec3){0}, PBR(app, .roughness = 0.2f));
    SET_OPTIONS(.samples = 16);
    Frame frames[2][2];
    for (int i = 0; i < 4; i++) {
        if (i == 2) aim(app, camera, vec3(0, 1, 0), vec3(1, 0, 0));
        SET_ENVIRONMENT(app, .toward_sun = {1, 1, 0}, .sun_lux = 100, .sun_radius_degrees = 1, .show_sun = i % 2);
        frames[i / 2][i % 2] = render_frame(app);
    }
    double lux = 0, pixel_steradians = square(2 * tanf(radians_from(2)) / SIDE);
    for (int pixel = 0; pixel < FRAME_PIXELS; pixel++)
        lux += frames[0][1].radiance[pixel / SIDE][pixel % SIDE].x * pixel_steradians;
    assert_within(lux, 100, 0.01);
    assert_near(mean_red(&frames[0][0]), 0, 0);
    assert_true(mean_red(&frames[1][0]) > 1);
    assert_near(largest_difference(&frames[1][0], &frames[1][1]), 0, 0);
}

APP_TEST(a_profile_and_a_temperature_are_checked_and_read_back) {
    lx_entity lamp = lx_spawn(app, "lamp");
    lx_light light = LX_DESC(lx_light, .profile = CREATE_PROFILE(app, DOWNLIGHT_IES), .temperature_kelvin = 500);
    assert_refused(lx_set_light(app, lamp, &light), LX_ERROR_INVALID_ARGUMENT, "light.temperature_kelvin");
    light.temperature_kelvin = 4000;
    assert_refused(lx_set_light(app, lamp, &light), LX_ERROR_INVALID_ARGUMENT, "light.profile needs");
    light.type = LX_LIGHT_POINT;
    assert_done(lx_set_light(app, lamp, &light));
    assert_done(lx_release_light_profile(app, light.profile));
    assert_refused(lx_set_light(app, lamp, &light), LX_ERROR_STALE_ID, "light.profile");

    lx_light_profile_info info = LX_DESC(lx_light_profile_info);
    assert_done(lx_get_light(app, lamp, &light));
    assert_done(lx_get_light_profile(app, light.profile, &info));
    assert_true(light.temperature_kelvin == 4000 && info.peak_candela == 100);
    assert_memory_equal(info.file, DOWNLIGHT_IES, sizeof DOWNLIGHT_IES - 1);
    assert_refused(STATUS_OF(lx_load_light_profile(app, fixture_path(fixture, "no.ies"))), LX_ERROR_NOT_FOUND,
                   "no.ies");
}

RUN_TESTS(DEVICE_CASES(a_profile_gives_a_light_its_candela_in_each_direction),
          DEVICE_CASES(a_cone_masks_a_profile_and_an_area_light_spreads_it),
          DEVICE_CASES(many_lights_with_profiles_sum_right),
          DEVICE_CASES(a_camera_sees_the_suns_disc_and_it_adds_no_light),
          CASE(a_profile_and_a_temperature_are_checked_and_read_back))
