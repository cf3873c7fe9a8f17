// Implements include/luxel/sky.h.
#include "api/app.h"

#include "base/calendar.h"
#include "sky/daylight.h"

#include "shaders/layout/math.h"

// ---- The physical sky ----

static bool check_daylight(Context *cx, lx_daylight daylight) {
    if (daylight.weather > LX_WEATHER_OVERCAST && daylight.weather <= LX_WEATHER_FOG)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                    "daylight.weather must be clear or overcast; lx_set_weather() puts any weather under the sky");
    return CHECK_ENUM(cx, daylight.weather, LX_WEATHER_OVERCAST) &&
           CHECK_RANGE(cx, daylight.turbidity, 1, MAX_TURBIDITY) && CHECK_RANGE(cx, daylight.ground_albedo, 0, 1) &&
           CHECK_RANGE(cx, daylight.north_degrees, -360, 360) &&
           CHECK_RANGE(cx, daylight.sun_azimuth_degrees, -360, 360) &&
           CHECK_RANGE(cx, daylight.sun_elevation_degrees, -90, 90) &&
           CHECK_RANGE(cx, daylight.latitude_degrees, -90, 90) &&
           CHECK_RANGE(cx, daylight.longitude_degrees, -180, 180) &&
           CHECK_RANGE(cx, daylight.year, FIRST_YEAR, LAST_YEAR) && CHECK_RANGE(cx, daylight.month, 1, 12) &&
           CHECK_RANGE(cx, daylight.day, 1, days_in_month(daylight.year, daylight.month)) &&
           CHECK_RANGE(cx, daylight.hour, 0, 24) &&
           CHECK_RANGE(cx, daylight.utc_offset_hours, -MAX_UTC_OFFSET, MAX_UTC_OFFSET);
}

static void set_physical_sky(lx_texture texture, Sun sun, lx_environment *sky) {
    sky->sky_texture = texture;
    sky->sky_nits = (lx_vec3){1, 1, 1};
    sky->sky_intensity = 1;
    sky->sky_rotation_degrees = 0;
    sky->has_ground = sky->painted = false;
    sky->toward_sun = public_from(sun.toward);
    sky->sun_lux = luminance(sun.lux);
    sky->sun_color = public_from(sky->sun_lux > 0 ? sun.lux / sky->sun_lux : splat3(1));
    sky->sun_radius_degrees = SUN_RADIUS_DEGREES;
    sky->show_sun = true;
}

lx_status lx_physical_sky(lx_app *app, const lx_daylight *given, lx_environment *environment) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    Context *cx = &app->cx;
    lx_daylight daylight;
    lx_environment whole;
    if (!READ_DESCRIPTOR(cx, lx_daylight, given, &daylight) || !check_daylight(cx, daylight) ||
        !CHECK_RESULT(cx, lx_environment, environment) || !READ_DESCRIPTOR(cx, lx_environment, environment, &whole))
        return status_of(app, false);
    Sun sun;
    HELD Image *image = daylight_create(cx, &daylight, &sun);
    lx_texture texture = PUBLISH(app, textures, lx_texture, .asset = image);
    if (LX_IS_NULL(texture)) return status_of(app, false);
    set_physical_sky(texture, sun, &whole);
    return status_of(app, WRITE_RESULT(cx, lx_environment, &whole, environment));
}

lx_status lx_get_daylight(lx_app *app, lx_texture sky, lx_daylight *daylight) {
    const RegistryEntry *entry = app ? FIND(app, textures, sky) : NULL;
    if (!entry) return status_of(app, false);
    const Image *image = entry->asset;
    return status_of(app, image->daylight ? WRITE_RESULT(&app->cx, lx_daylight, image->daylight, daylight)
                                          : fail(&app->cx, LX_ERROR_NOT_FOUND, "the texture is not a physical sky"));
}

// ---- The time of day. Its colours and curves are those of Voxolith's timeOfDay(). ----

// The key light's direction, which is kept above the horizon.
static vec3 raised(vec3 direction, float least_height) {
    direction[1] = maxf(direction[1], least_height);
    return normalize(direction);
}

static void set_time(float phase, lx_day_options options, lx_environment *sky) {
    float angle = 2 * PI * (phase - floorf(phase) - 0.25f), height = sinf(angle), brightness = options.brightness;
    float day = smooth_step(-0.12f, 0.2f, height), night = 1 - day, high = saturate(2 * height);
    vec3 toward_sun = normalize(vec3(cosf(angle) + 0.35f, 0.9f * height, 0.5f));

    // The key light switches between the moon and the sun in the middle of twilight, when its intensity is 0.
    vec3 key = lerp3(vec3(1, 0.62f, 0.38f), vec3(1, 0.98f, 0.94f), high) * smooth_step(0.35f, 1, day) +
               vec3(0.55f, 0.66f, 1) * (options.moonlight * smooth_step(0.35f, 1, night));
    sky->toward_sun = public_from(day >= 0.5f ? raised(toward_sun, 0.25f) : raised(-toward_sun, 0.35f));
    sky->sun_color = public_from(key * smooth_step(0, 0.1f, fabsf(day - 0.5f)));
    sky->sun_lux = PI * brightness;
    sky->sun_radius_degrees = 0.02f * 180 / PI;

    sky->sky_nits = public_from(lerp3(vec3(0.42f, 0.5f, 0.85f) * options.night_ambient, vec3(0.5f, 0.53f, 0.6f), day));
    sky->ground_nits =
        public_from(lerp3(vec3(0.25f, 0.27f, 0.42f) * options.night_ambient, vec3(0.3f, 0.29f, 0.27f), day));
    sky->sky_intensity = brightness;
    sky->sky_texture = (lx_texture){0};
    sky->has_ground = sky->painted = true;
    sky->show_sun = false;

    vec3 top = lerp3(vec3(0.28f, 0.3f, 0.6f), vec3(0.35f, 0.55f, 0.9f), high);
    vec3 horizon = lerp3(vec3(0.98f, 0.56f, 0.34f), vec3(0.75f, 0.82f, 0.92f), high);
    sky->painted_top = public_from(lerp3(vec3(0.02f, 0.03f, 0.09f), top, day));
    sky->painted_horizon = public_from(lerp3(vec3(0.05f, 0.07f, 0.16f), horizon, day));
    sky->painted_sun = public_from(lerp3(vec3(1, 0.58f, 0.28f), vec3(1, 0.96f, 0.85f), high) * day);
    sky->painted_moon = public_from(vec3(0.86f, 0.9f, 1) * (0.7f * night));
    sky->painted_stars = night;
    sky->toward_painted_sun = public_from(toward_sun);
    sky->toward_painted_moon = public_from(-toward_sun);
}

lx_status lx_time_of_day(lx_app *app, float phase, const lx_day_options *given, lx_environment *environment) {
    if (!app) return LX_ERROR_INVALID_ARGUMENT;
    Context *cx = &app->cx;
    lx_day_options options;
    lx_environment whole;
    if (!CHECK_RANGE(cx, phase, -LARGEST, LARGEST) || !READ_DESCRIPTOR(cx, lx_day_options, given, &options) ||
        !CHECK_RANGE(cx, options.night_ambient, 0, 1000) || !CHECK_RANGE(cx, options.moonlight, 0, 1000) ||
        !CHECK_RANGE(cx, options.brightness, 0, 1e12) || !READ_DESCRIPTOR(cx, lx_environment, environment, &whole))
        return status_of(app, false);
    set_time(phase, options, &whole);
    return status_of(app, WRITE_RESULT(cx, lx_environment, &whole, environment));
}
