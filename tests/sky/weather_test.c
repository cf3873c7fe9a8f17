// The weather as time passes, and in a saved world.
#include "support/app.h"
#include "support/files.h"

#define SET_WEATHER(preset, ...) set_weather(app, preset, LX_DESC(lx_weather_desc, __VA_ARGS__))

static void set_weather(lx_app *app, lx_weather preset, lx_weather_desc weather) {
    assert_done(lx_weather_preset(app, preset, &weather));
    assert_done(lx_set_weather(app, &weather));
}

static lx_weather_desc after(lx_app *app, double seconds) {
    lx_weather_desc now = LX_DESC(lx_weather_desc);
    assert_done(lx_animate(app, seconds));
    assert_done(lx_get_current_weather(app, &now));
    return now;
}

APP_TEST(the_presets_are_those_of_voxolith) {
    const float expected[][5] = {
        [LX_WEATHER_CLEAR] = {0, 0, 0, 0, 0.15f},           [LX_WEATHER_CLOUDY] = {0.45f, 0, 0, 0, 0.3f},
        [LX_WEATHER_OVERCAST] = {0.85f, 0, 0, 0.05f, 0.3f}, [LX_WEATHER_RAIN] = {0.9f, 0.6f, 0, 0.12f, 0.35f},
        [LX_WEATHER_STORM] = {1, 1, 0, 0.2f, 0.85f},        [LX_WEATHER_SNOW] = {0.8f, 0, 0.6f, 0.12f, 0.2f},
        [LX_WEATHER_BLIZZARD] = {1, 0, 1, 0.45f, 0.9f},     [LX_WEATHER_FOG] = {0.5f, 0, 0, 0.8f, 0.05f}};
    for (lx_weather preset = 0; preset < COUNT_OF(expected); preset++) {
        lx_weather_desc got = LX_DESC(lx_weather_desc);
        SET_WEATHER(preset, .wind_degrees = 17);
        assert_done(lx_get_weather(app, &got));
        assert_memory_equal(((float[]){got.cloud, got.rain, got.snow, got.fog, got.wind}), expected[preset],
                            sizeof *expected);
        assert_true(got.wind_degrees == 17 && got.wetness == LX_ACCUMULATE && got.change_seconds == 4);
    }
}

APP_TEST(bad_weather_is_refused_and_none_is_not_found) {
    lx_weather_desc got = LX_DESC(lx_weather_desc);
    assert_refused(lx_get_weather(app, &got), LX_ERROR_NOT_FOUND, "no weather");
    assert_refused(lx_weather_preset(app, 8, &got), LX_ERROR_INVALID_ARGUMENT, "preset");
    assert_refused(lx_set_weather(app, &LX_DESC(lx_weather_desc, .rain = NAN)), LX_ERROR_INVALID_ARGUMENT, "rain");
    assert_refused(lx_set_weather(app, &LX_DESC(lx_weather_desc, .wetness = -0.5f)), LX_ERROR_INVALID_ARGUMENT,
                   "wetness");
    assert_refused(lx_set_weather(app, &LX_DESC(lx_weather_desc, .cloud_height = 0)), LX_ERROR_INVALID_ARGUMENT,
                   "cloud_height");
    assert_refused(lx_physical_sky(app, &LX_DESC(lx_daylight, .weather = LX_WEATHER_RAIN), &LX_DESC(lx_environment)),
                   LX_ERROR_INVALID_ARGUMENT, "lx_set_weather");
    SET_WEATHER(LX_WEATHER_RAIN, .change_seconds = 4);
    assert_done(lx_set_weather(app, NULL));
    assert_refused(lx_get_current_weather(app, &got), LX_ERROR_NOT_FOUND, "no weather");
}

APP_TEST(rain_ends_before_snow_starts_and_the_wind_turns_the_short_way) {
    SET_WEATHER(LX_WEATHER_STORM, .wind_degrees = 350, .change_seconds = 0);
    lx_weather_desc before = after(app, 0), now = before;
    for (int frame = 1; frame <= 256; frame++, before = now) {
        SET_WEATHER(LX_WEATHER_SNOW, .wind_degrees = 30); // Asking again changes nothing.
        now = after(app, 1.0 / 64);
        assert_true(now.rain == 0 || now.snow == 0);
        assert_true(now.wind_degrees >= 350 || now.wind_degrees <= 30);
        assert_true(now.rain <= before.rain && now.rain > before.rain - 0.02f && now.snow < before.snow + 0.02f);
        if (frame == 1) assert_near(now.cloud, 1, 1e-4);
        if (frame == 128) assert_near(now.cloud, 0.9, 1e-6);
    }
    assert_true(now.rain == 0 && now.snow == 0.6f && now.cloud == 0.8f && now.wind_degrees == 30);
}

APP_TEST(an_interrupted_change_goes_on_from_where_it_was) {
    SET_WEATHER(LX_WEATHER_STORM, .change_seconds = 4);
    assert_near(after(app, 2).rain, 0.5, 1e-6);
    SET_WEATHER(LX_WEATHER_CLEAR, .change_seconds = 4);
    assert_near(after(app, 0.01).rain, 0.5, 1e-4);
    assert_near(after(app, 1.99).rain, 0.25, 1e-6);
}

APP_TEST(gusts_in_every_frame_do_not_hold_a_change_up) {
    SET_WEATHER(LX_WEATHER_RAIN, .change_seconds = 0);
    for (int frame = 0; frame < 256; frame++) {
        SET_WEATHER(LX_WEATHER_SNOW, .wind_degrees = 90 + 20 * sinf(0.1f * (float)frame));
        after(app, 1.0 / 64);
    }
    assert_true(after(app, 0).snow == 0.6f);
}

APP_TEST(the_ground_gathers_and_loses_water_and_snow_unless_it_is_held) {
    SET_WEATHER(LX_WEATHER_STORM, .change_seconds = 1e-3f);
    assert_near(after(app, 7.5).wetness, 0.5, 1e-3);
    assert_true(after(app, 100).wetness == 1);
    SET_WEATHER(LX_WEATHER_BLIZZARD, .change_seconds = 1e-3f);
    assert_near(after(app, 22.5).snow_cover, 0.5, 1e-3);
    lx_weather_desc now = after(app, 1000);
    assert_true(now.snow_cover == 1 && now.wetness == 0);
    SET_WEATHER(LX_WEATHER_CLEAR, .change_seconds = 1e-3f);
    now = after(app, 60);
    assert_near(now.snow_cover, 0.5, 1e-3);
    assert_near(now.wetness, 0.5, 1e-3); // From the thaw.
    now = after(app, 1e12);
    assert_true(now.snow_cover == 0 && now.wetness == 0);

    SET_WEATHER(LX_WEATHER_STORM, .wetness = 0.2f, .snow_cover = 0.7f);
    now = after(app, 1000);
    assert_true(now.wetness == 0.2f && now.snow_cover == 0.7f);
    SET_WEATHER(LX_WEATHER_RAIN, .change_seconds = 0);
    now = after(app, 0);
    assert_true(now.wetness == 1 && now.snow_cover == 0);
}

APP_TEST(a_saved_world_goes_on_with_its_change_of_weather) {
    SET_WEATHER(LX_WEATHER_STORM, .change_seconds = 0);
    SET_WEATHER(LX_WEATHER_SNOW, .wind_degrees = -40, .cloud_height = 300, .wetness = 0.25f);
    after(app, 1);
    const char *path = fixture_path(fixture, "world.glb");
    assert_done(lx_save_world(app, path));
    lx_weather_desc asked = LX_DESC(lx_weather_desc), loaded = asked, later = after(app, 2);
    assert_done(lx_get_weather(app, &asked));

    assert_done(lx_set_weather(app, NULL));
    assert_done(lx_load_world(app, path));
    assert_done(lx_get_weather(app, &loaded));
    assert_memory_equal(&loaded, &asked, sizeof asked);
    loaded = after(app, 2);
    assert_memory_equal(&loaded, &later, sizeof later);
}

RUN_TESTS(CASE(the_presets_are_those_of_voxolith), CASE(bad_weather_is_refused_and_none_is_not_found),
          CASE(rain_ends_before_snow_starts_and_the_wind_turns_the_short_way),
          CASE(an_interrupted_change_goes_on_from_where_it_was), CASE(gusts_in_every_frame_do_not_hold_a_change_up),
          CASE(the_ground_gathers_and_loses_water_and_snow_unless_it_is_held),
          CASE(a_saved_world_goes_on_with_its_change_of_weather))
