// The physical sky, against published figures.
#include "support/scene.h"

#include "base/transform.h"
#include "sky/solar_position.h"

#include "shaders/layout/math.h"

#define SKY(...) measure(app, &LX_DESC(lx_daylight, __VA_ARGS__))

typedef struct Measured {
    lx_environment environment;
    vec3 sky_lux, ground_lux; // On a surface that faces up, and one that faces down.
    vec3 zenith, horizon;     // The second is toward -X.
    vec3 toward_brightest;
} Measured;

static Measured measure(lx_app *app, const lx_daylight *daylight) {
    Measured sky = {.environment = LX_DESC(lx_environment)};
    lx_texture_desc image = LX_DESC(lx_texture_desc);
    assert_done(lx_physical_sky(app, daylight, &sky.environment));
    assert_done(lx_get_texture(app, sky.environment.sky_texture, &image));
    const Float4 *pixels = image.pixels;
    float brightest = 0, step = PI / (float)image.height;
    for (uint32_t y = 0; y < image.height; y++) {
        float polar = step * ((float)y + 0.5f);
        vec3 sum = splat3(0);
        for (uint32_t x = 0; x < image.width; x++) {
            vec3 nits = xyz(unpack4(pixels[y * image.width + x]));
            assert_true(nits[0] >= 0 && nits[1] >= 0 && nits[2] >= 0 && largest(nits) < 1e7f);
            sum += nits;
            if (nits[1] <= brightest) continue;
            float around = step * ((float)x + 0.5f) - PI;
            brightest = nits[1];
            sky.toward_brightest = vec3(cosf(around) * sinf(polar), cosf(polar), sinf(around) * sinf(polar));
        }
        *(polar < PI / 2 ? &sky.sky_lux : &sky.ground_lux) += sum * (fabsf(cosf(polar)) * sinf(polar) * step * step);
    }
    sky.zenith = unpack4(pixels[0]);
    sky.horizon = unpack4(pixels[(size_t)(image.height / 2 - 1) * image.width]);
    assert_done(lx_release_texture(app, sky.environment.sky_texture));
    return sky;
}

#define GOLDEN                                                                                                     \
    .has_place = true, .latitude_degrees = 39.742476f, .longitude_degrees = -105.1786f, .year = 2003, .month = 10, \
    .day = 17, .hour = 12.508333f, .utc_offset_hours = -7

// The worked example of NREL's Solar Position Algorithm, and the first row of NOAA's spreadsheet.
TEST(the_sun_is_where_it_was_published_to_be) {
    SolarPosition golden = solar_position(&LX_DESC(lx_daylight, GOLDEN));
    assert_near(golden.azimuth_degrees, 194.34024, 0.01);
    assert_near(golden.elevation_degrees, 90 - 50.11162, 0.01);
    assert_near(golden.distance, 0.996542, 1e-4);
    SolarPosition night =
        solar_position(&LX_DESC(lx_daylight, .latitude_degrees = 40, .longitude_degrees = -105, .year = 2010,
                                .month = 6, .day = 21, .hour = 0.1f, .utc_offset_hours = -7));
    assert_near(night.azimuth_degrees, 1.09867, 0.01);
    assert_near(night.elevation_degrees, -26.54222, 0.01);
}

TEST(the_solstice_sun_circles_the_south_pole_and_a_leap_day_counts) {
    for (int hour = 0; hour < 24; hour += 6) {
        lx_daylight pole = LX_DESC(lx_daylight, .latitude_degrees = -90, .month = 12, .day = 21, .hour = (float)hour);
        assert_near(solar_position(&pole).elevation_degrees, 23.436 + 0.039, 0.01);
    }
    SolarPosition late = solar_position(&LX_DESC(lx_daylight, .year = 2000, .month = 2, .day = 29, .hour = 24));
    SolarPosition early = solar_position(&LX_DESC(lx_daylight, .year = 2000, .month = 3, .day = 1, .hour = 0));
    assert_near(late.elevation_degrees, early.elevation_degrees, 1e-9);
}

// The IES's means for a clear day: 127.5 exp(-0.21 m) klx of sun through m air masses, and 0.8 + 15.5 sqrt(sin h) of
// sky.
APP_TEST(a_clear_day_has_the_illuminance_that_the_ies_gives) {
    static const float heights[][2] = {{90, 1}, {60, 1.154f}, {30, 1.994f}, {10, 5.586f}};
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        Measured sky = SKY(.sun_elevation_degrees = heights[i][0]);
        float sine = sinf(radians_from(heights[i][0]));
        assert_within(sky.environment.sun_lux, 127500 * exp(-0.21 * heights[i][1]), 0.05);
        assert_within(luminance(sky.sky_lux), 800 + 15500 * sqrtf(sine), 0.1);
        assert_within(luminance(sky.ground_lux), 0.2 * (luminance(sky.sky_lux) + sky.environment.sun_lux * sine), 0.02);
        assert_near(luminance(vec3_of(sky.environment.sun_color)), 1, 1e-5);
        assert_true(sky.sky_lux[2] > 1.3f * sky.sky_lux[0]);
    }
}

// The American Meteorological Society's figures, from which real evenings differ by as much as a factor of two.
APP_TEST(twilight_fades_as_it_is_seen_to) {
    static const float dusk[][2] = {{-0.833f, 500}, {-6, 3}, {-12, 0.008f}, {-18, 6e-4f}, {-90, 6e-4f}};
    for (size_t i = 0; i < COUNT_OF(dusk); i++) {
        Measured sky = SKY(.sun_elevation_degrees = dusk[i][0]);
        assert_near(log2f(luminance(sky.sky_lux) / dusk[i][1]), 0, 1);
        assert_near(sky.environment.sun_lux, 0, 0);
    }
    Measured sunset = SKY(.sun_azimuth_degrees = 270, .sun_elevation_degrees = 1);
    assert_true(sunset.horizon[0] > 3 * sunset.horizon[2] && sunset.zenith[2] > 1.5f * sunset.zenith[0]);
    assert_true(sunset.environment.sun_color.x > 3 * sunset.environment.sun_color.y);
}

APP_TEST(haze_moves_light_from_the_sun_to_the_sky_and_snow_adds_to_it) {
    Measured pure = SKY(.turbidity = 1, .ground_albedo = 0), hazy = SKY(.turbidity = 6, .ground_albedo = 0);
    Measured snowy = SKY(.turbidity = 6, .ground_albedo = 0.9f);
    float sine = pure.environment.toward_sun.y;
    assert_within(logf(pure.environment.sun_lux / hazy.environment.sun_lux), 5 * 0.0973 / sine, 0.03);
    float share =
        luminance(hazy.sky_lux - pure.sky_lux) / ((pure.environment.sun_lux - hazy.environment.sun_lux) * sine);
    assert_near(share, 0.7, 0.1); // The rest is absorbed, or goes back to space.
    assert_true(luminance(snowy.sky_lux) > 1.2f * luminance(hazy.sky_lux));
}

APP_TEST(an_overcast_sky_is_the_cie_standard) {
    Measured sky = SKY(.weather = LX_WEATHER_OVERCAST, .sun_elevation_degrees = 30);
    assert_within(sky.sky_lux[1], 10800, 0.002);
    assert_within(sky.zenith[1], 10800 * 9 / (7 * M_PI), 0.002);
    assert_within(sky.zenith[1] / sky.horizon[1], 3, 0.015);
    assert_near(sky.environment.sun_lux, 0, 0);
}

APP_TEST(north_turns_the_sun_and_its_aureole) {
    Measured east = SKY(.sun_azimuth_degrees = 90, .sun_elevation_degrees = 30);
    Measured turned = SKY(.sun_azimuth_degrees = 90, .sun_elevation_degrees = 30, .north_degrees = 90);
    assert_near(length(vec3_of(east.environment.toward_sun) - vec3(sqrtf(0.75f), 0.5f, 0)), 0, 1e-6);
    assert_near(length(vec3_of(turned.environment.toward_sun) - vec3(0, 0.5f, sqrtf(0.75f))), 0, 1e-6);
    assert_near(length(east.toward_brightest - vec3_of(east.environment.toward_sun)), 0, 0.02);
    assert_near(length(turned.toward_brightest - vec3_of(turned.environment.toward_sun)), 0, 0.02);
}

TEST(the_image_is_the_same_on_any_number_of_threads) {
    lx_app *apps[2];
    lx_texture_desc images[2];
    for (uint32_t i = 0; i < 2; i++) {
        lx_app_desc desc = fixture->app_desc;
        desc.device = LX_DEVICE_NONE, desc.threads = 1 + 2 * i;
        lx_app *app = apps[i] = open_app(desc);
        lx_environment sky = LX_DESC(lx_environment);
        images[i] = LX_DESC(lx_texture_desc);
        assert_done(lx_physical_sky(app, NULL, &sky));
        assert_done(lx_get_texture(app, sky.sky_texture, &images[i]));
    }
    assert_true(!memcmp(images[0].pixels, images[1].pixels, sizeof(Float4) * images[0].width * images[0].height));
    for (int i = 0; i < 2; i++) lx_app_destroy(apps[i]);
}

APP_TEST(a_sky_tells_what_it_was_made_from_and_bad_fields_are_named) {
    lx_environment sky = LX_DESC(lx_environment, .exposure = 3);
    lx_daylight read = LX_DESC(lx_daylight);
    assert_done(lx_physical_sky(app, &LX_DESC(lx_daylight, GOLDEN), &sky));
    assert_done(lx_get_daylight(app, sky.sky_texture, &read));
    assert_true(read.has_place && read.year == 2003 && sky.exposure == 3 && sky.show_sun);
    assert_near(read.sun_azimuth_degrees, 194.34, 0.01);
    assert_near(2 * sky.sun_radius_degrees, 0.53, 0.005);

    lx_texture plain = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = "rgba", .width = 1, .height = 1));
    assert_refused(lx_get_daylight(app, plain, &read), LX_ERROR_NOT_FOUND, "not a physical sky");
    assert_refused(lx_physical_sky(app, &LX_DESC(lx_daylight, .year = 2100, .month = 2, .day = 29), &sky),
                   LX_ERROR_INVALID_ARGUMENT, "daylight.day");
    assert_refused(lx_physical_sky(app, &LX_DESC(lx_daylight, .turbidity = NAN), &sky), LX_ERROR_INVALID_ARGUMENT,
                   "daylight.turbidity");
    assert_refused(lx_physical_sky(app, NULL, NULL), LX_ERROR_INVALID_ARGUMENT, "null");
}

RUN_TESTS(CASE(the_sun_is_where_it_was_published_to_be),
          CASE(the_solstice_sun_circles_the_south_pole_and_a_leap_day_counts),
          CASE(a_clear_day_has_the_illuminance_that_the_ies_gives), CASE(twilight_fades_as_it_is_seen_to),
          CASE(haze_moves_light_from_the_sun_to_the_sky_and_snow_adds_to_it), CASE(an_overcast_sky_is_the_cie_standard),
          CASE(north_turns_the_sun_and_its_aureole), CASE(the_image_is_the_same_on_any_number_of_threads),
          CASE(a_sky_tells_what_it_was_made_from_and_bad_fields_are_named))
