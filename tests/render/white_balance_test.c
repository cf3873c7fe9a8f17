// White balance, the metering of light apart from paint, and AgX.
#include "support/frame.h"

#include "base/white_point.h"
#include "shaders/post/tonemap.h"

#define assert_color(color, r, g, b, tolerance) assert_near(largest(abs3((color)-vec3(r, g, b))), 0, tolerance)

static vec3 shown_at(const Frame *frame, int row, int column) {
    vec3 color = {0};
    for (int i = 0; i < 3; i++) color[i] = linear_from_srgb((float)frame->bytes[row][column][i] / 255);
    return color;
}

// The CIE's figures for D65 and A, and the published Bradford matrix from A to D65, whose first column is that of X.
TEST(white_points_and_adaptation_match_published_values) {
    WhitePoint d65 = white_point_of(splat3(1)), a = white_point_of(rgb_from_xyz(vec3(1.0985f, 1, 0.35585f)));
    assert_near(1e6 / d65.mired, 6504, 20);
    assert_near(d65.tint / 3000, 0.0032, 1e-4);
    assert_near(1e6 / a.mired, 2856, 10);
    assert_near(a.tint, 0, 0.5);
    vec3 column = rgb_from_xyz(vec3(0.8446965f, -0.1366303f, 0.0798489f));
    assert_near(length(adapt_to_white(a, rgb_from_xyz(vec3(1, 0, 0))) - column), 0, 0.005);
    assert_color(adapt_to_white(d65, vec3(0.9f, 0.2f, 0.4f)), 0.9f, 0.2f, 0.4f, 1e-4);
    vec3 greenish = {0.8f, 1, 0.6f};
    assert_color(adapt_to_white(white_point_of(greenish), greenish) / luminance(greenish), 1, 1, 1, 1e-3);
}

FRAME_TEST(a_light_of_the_given_temperature_looks_white_and_the_radiance_stays) {
    add_top_camera(app);
    static const float temperatures[] = {2000, 2700, 6504, 20000};
    for (size_t i = 0; i < COUNT_OF(temperatures); i++) {
        vec3 nits = rgb_from_kelvin(temperatures[i]) / 2;
        SET_ENVIRONMENT(app, .sky_nits = lx_vec3_of(nits), .white_balance_kelvin = temperatures[i]);
        Frame frame = render_frame(app);
        assert_color(shown_at(&frame, 5, 5), 0.5f, 0.5f, 0.5f, 0.008);
        assert_near(frame.radiance[5][5].z, nits[2], 1e-6);
        assert_true(frame.report.white_balance_kelvin == temperatures[i]);
    }
}

APP_TEST(a_white_point_out_of_range_is_refused) {
    lx_entity sky = lx_spawn(app, "sky");
    assert_refused(lx_set_environment(app, sky, &LX_DESC(lx_environment, .white_balance_kelvin = 65)),
                   LX_ERROR_INVALID_ARGUMENT, "white_balance_kelvin");
    assert_refused(lx_set_environment(app, sky, &LX_DESC(lx_environment, .white_balance_tint = NAN)),
                   LX_ERROR_INVALID_ARGUMENT, "white_balance_tint");
}

#define BALANCED(...) (SET_ENVIRONMENT(app, .auto_white_balance = true, __VA_ARGS__), render_frame(app))

// How far it adapted, in mired.
static float shift_of(Frame frame) {
    float kelvin = frame.report.white_balance_kelvin;
    return kelvin > 0 ? 1e6f / kelvin - white_point_of(splat3(1)).mired : 0;
}

static void set_lamp(lx_app *app, lx_entity lamp, vec3 color) {
    assert_done(lx_set_light(app, lamp, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .color = lx_vec3_of(color))));
}

FRAME_TEST(lamplight_is_mostly_neutralised_whatever_the_paint) {
    add_top_camera(app);
    set_lamp(app, add_point_light(app, "lamp", (lx_vec3){0, 1, 0}, 1), rgb_from_kelvin(2700));
    static const lx_vec3 paints[] = {{0.5f, 0.5f, 0.5f}, {0.2f, 0.4f, 0.8f}, {0.8f, 0.45f, 0.2f}};
    for (size_t i = 0; i < COUNT_OF(paints); i++) {
        lx_entity floor = add_floor(app, splat3(0), 4, DIFFUSE(app, 1, .base_color = paints[i]));
        assert_near(shift_of(BALANCED(.sky_nits = {0})), 0.8 * (1e6 / 2700 - 1e6 / 6504), 12);
        assert_done(lx_despawn(app, floor));
    }
}

// The light in it is as orange as a lamp's, by its bounces alone.
TEST(a_painted_room_under_white_light_is_left_alone) {
    APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    add_top_camera(app);
    add_point_light(app, "lamp", (lx_vec3){0, 5, 0}, 30);
    SET_OPTIONS(.reference = true, .samples = 4, .bounces = 8);
    static const lx_vec3 paints[] = {{0.8f, 0.1f, 0.1f}, {0.8f, 0.6f, 0.3f}};
    for (size_t i = 0; i < COUNT_OF(paints); i++) {
        lx_entity room = add_box(app, "room", vec3(0, 6, 0), splat3(6), true, DIFFUSE(app, 1, .base_color = paints[i]));
        Frame frame = BALANCED(.sky_nits = {0});
        assert_true(frame.radiance[5][5].x > 3 * frame.radiance[5][5].z);
        assert_true(frame.report.white_balance_kelvin == 0);
        frame = BALANCED(.sky_nits = {1, 1, 1});
        assert_true(frame.report.white_balance_kelvin == 0);
        assert_done(lx_despawn(app, room));
    }
}

TEST(coloured_light_that_is_meant_keeps_its_character) {
    APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    add_top_camera(app);
    add_floor(app, splat3(0), 4, DIFFUSE(app, 0.5f));
    assert_true(shift_of(BALANCED(.sky_nits = {1, 1, 1})) == 0);
    float sunset = shift_of(BALANCED(.sun_lux = 3, .sun_color = lx_vec3_of(rgb_from_kelvin(2700))));
    assert_true(sunset > 0 && sunset < 0.15f * (1e6f / 2700 - 1e6f / 6504));

    lx_entity lamp = add_point_light(app, "lamp", (lx_vec3){0, 1, 0}, 1);
    static const vec3 neon[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0.1f, 0.8f}, {0, 1, 1}, {1, 0.1f, 0}};
    for (size_t i = 0; i < COUNT_OF(neon); i++) {
        set_lamp(app, lamp, neon[i]);
        assert_near(shift_of(BALANCED(.sky_nits = {0})), 0, 1);
    }
}

TEST(a_white_room_is_exposed_brighter_than_a_grey_one) {
    APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    add_top_camera(app);
    SET_ENVIRONMENT(app, .sun_lux = 100, .auto_exposure = true);
    add_floor(app, splat3(0), 4, DIFFUSE(app, 0.3f));
    Frame grey = render_frame(app);
    add_floor(app, UP, 4, DIFFUSE(app, 0.8f));
    Frame white = render_frame(app);
    assert_near(output_green(&grey, 5, 5), 0.2, 0.015);
    assert_near(output_green(&white, 5, 5), 0.2 * pow(2, 0.8), 0.025);
}

// The values are those of three.js's AgXToneMapping, evaluated in doubles.
FRAME_TEST(agx_matches_three_js) {
    static const vec3 cases[][2] = {{{0, 0, 0}, {0, 0, 0}},
                                    {{0.18f, 0.18f, 0.18f}, {0.21455f, 0.2145f, 0.2145f}},
                                    {{1, 1, 1}, {0.59023f, 0.59014f, 0.5901f}},
                                    {{1, 0, 0}, {0.72328f, 0.10585f, 0.06674f}},
                                    {{0.02f, 0.3f, 0.05f}, {0.07776f, 0.29982f, 0.08192f}},
                                    {{0, 0, 12}, {0.49418f, 0.6553f, 1}},
                                    {{99, 99, 99}, {0.99698f, 0.99688f, 0.99678f}}};
    add_top_camera(app);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vec3 wanted = cases[i][1];
        assert_near(length(min3(tone_map_agx(cases[i][0]), splat3(1)) - wanted), 0, 2e-4);
        SET_ENVIRONMENT(app, .sky_nits = lx_vec3_of(cases[i][0]), .tone_map = LX_TONE_MAP_AGX);
        Frame frame = render_frame(app);
        assert_color(shown_at(&frame, 5, 5), wanted[0], wanted[1], wanted[2], 0.01);
    }
}

RUN_TESTS(CASE(white_points_and_adaptation_match_published_values),
          DEVICE_CASES(a_light_of_the_given_temperature_looks_white_and_the_radiance_stays),
          CASE(a_white_point_out_of_range_is_refused), DEVICE_CASES(lamplight_is_mostly_neutralised_whatever_the_paint),
          CASE(a_painted_room_under_white_light_is_left_alone), CASE(coloured_light_that_is_meant_keeps_its_character),
          CASE(a_white_room_is_exposed_brighter_than_a_grey_one), DEVICE_CASES(agx_matches_three_js))
