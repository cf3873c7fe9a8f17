#include "daylight.h"

#include "vector.h"

// ---- The physical sky ----

bool asks_for_physical_sky(const Options *options) {
    return GIVEN(options, daylight.weather) || GIVEN(options, sun_direction) || GIVEN(options, place) ||
           GIVEN(options, date) || GIVEN(options, daylight.utc_offset_hours) ||
           GIVEN(options, daylight.north_degrees) || GIVEN(options, daylight.turbidity) ||
           GIVEN(options, daylight.ground_albedo);
}

bool get_daylight(lx_app *app, const lx_environment *environment, lx_daylight *daylight) {
    *daylight = LX_DESC(lx_daylight);
    return !LX_IS_NULL(environment->sky_texture) && lx_get_daylight(app, environment->sky_texture, daylight) == LX_OK;
}

void rotate_sky(Run *run, float degrees, lx_environment *environment) {
    float turn = fmodf(degrees - environment->sky_rotation_degrees, 360) * RADIANS_PER_DEGREE;
    lx_vec3 sun = environment->toward_sun;
    environment->sky_rotation_degrees = degrees;
    if (turn != 0 && get_daylight(run->app, environment, &LX_DESC(lx_daylight)))
        environment->toward_sun =
            (lx_vec3){sun.x * cosf(turn) + sun.z * sinf(turn), sun.y, sun.z * cosf(turn) - sun.x * sinf(turn)};
}

// One that replaces a physical sky keeps its intensity and rotation.
static bool make_physical_sky(Run *run, const lx_daylight *daylight, lx_environment *environment) {
    const lx_environment former = *environment;
    if (!succeeded(run, lx_physical_sky(run->app, daylight, environment))) return false;
    if (!get_daylight(run->app, &former, &LX_DESC(lx_daylight))) return true;
    environment->sky_intensity = former.sky_intensity;
    rotate_sky(run, former.sky_rotation_degrees, environment);
    return true;
}

static void aim_sun(SunDirection direction, lx_daylight *daylight) {
    lx_vec3 v = direction.values;
    daylight->has_place = false;
    daylight->sun_azimuth_degrees = v.x;
    daylight->sun_elevation_degrees = v.y;
    if (!direction.is_vector) return;
    daylight->sun_azimuth_degrees = fmodf(atan2f(v.x, -v.z) / RADIANS_PER_DEGREE - daylight->north_degrees + 720, 360);
    daylight->sun_elevation_degrees = clampf(atan2f(v.y, hypotf(v.x, v.z)) / RADIANS_PER_DEGREE, -90, 90);
}

static void take_flags(const Options *options, lx_daylight *daylight) {
#define TAKE_FLAG(field) (GIVEN(options, daylight.field) ? daylight->field = options->daylight.field : 0)
    if (GIVEN(options, place)) {
        bool moved = !daylight->has_place || daylight->longitude_degrees != options->place.y;
        if (moved) daylight->utc_offset_hours = (float)lroundf(options->place.y / 15);
        daylight->has_place = true;
        daylight->latitude_degrees = options->place.x;
        daylight->longitude_degrees = options->place.y;
    }
    TAKE_FLAG(weather), TAKE_FLAG(turbidity), TAKE_FLAG(ground_albedo), TAKE_FLAG(north_degrees),
        TAKE_FLAG(utc_offset_hours);
    if (GIVEN(options, date))
        daylight->year = options->date.year, daylight->month = options->date.month, daylight->day = options->date.day;
    if (GIVEN(options, time)) daylight->hour = 24 * options->time;
    if (GIVEN(options, sun_direction)) aim_sun(options->sun_direction, daylight);
    if (GIVEN(options, sun)) aim_sun((SunDirection){true, options->sun.toward}, daylight);
}

// A time zone is a matter of law, so the line says which one was taken.
static void note_sun(Run *run, const lx_daylight *sky) {
    int minutes = (int)lroundf(sky->hour * 60);
    note(run, "At %02d:%02d on %u-%02u-%02u, UTC%+g, the sun is at azimuth %.1f and elevation %.1f degrees%s",
         minutes / 60, minutes % 60, sky->year, sky->month, sky->day, sky->utc_offset_hours, sky->sun_azimuth_degrees,
         sky->sun_elevation_degrees,
         GIVEN(run->options, daylight.utc_offset_hours) ? ""
                                                        : "; --utc-offset gives another time zone, or daylight saving");
}

bool use_daylight_flags(Run *run, lx_environment *environment) {
    const Options *options = run->options;
    lx_daylight daylight;
    get_daylight(run->app, environment, &daylight);
    if (!asks_for_physical_sky(options) && !GIVEN(options, time)) return true;
    if (!asks_for_physical_sky(options) && (!daylight.has_place || GIVEN(options, sun)))
        return succeeded(run, lx_time_of_day(run->app, options->time, NULL, environment));

    take_flags(options, &daylight);
    if (!daylight.has_place &&
        (GIVEN(options, time) || GIVEN(options, date) || GIVEN(options, daylight.utc_offset_hours)))
        return fail_with("a physical sky needs --place LATITUDE,LONGITUDE to follow --time, --date or --utc-offset");
    if (!make_physical_sky(run, &daylight, environment)) return false;
    if (GIVEN(options, sun)) environment->sun_lux = options->sun.lux;
    if (daylight.has_place && get_daylight(run->app, environment, &daylight)) note_sun(run, &daylight);
    return true;
}

bool set_time_of_day(Run *run, float phase, lx_environment *environment) {
    lx_daylight daylight;
    get_daylight(run->app, environment, &daylight);
    daylight.hour = 24 * phase;
    return daylight.has_place ? make_physical_sky(run, &daylight, environment)
                              : succeeded(run, lx_time_of_day(run->app, phase, NULL, environment));
}

// ---- The weather ----

bool use_weather_flag(Run *run) {
    lx_weather_desc weather = LX_DESC(lx_weather_desc, .change_seconds = 0);
    if (!GIVEN(run->options, weather) || lx_get_weather(run->app, &LX_DESC(lx_weather_desc)) == LX_OK) return true;
    return succeeded(run, lx_weather_preset(run->app, run->options->weather, &weather)) &&
           succeeded(run, lx_set_weather(run->app, &weather));
}

// ---- The default sky ----

static vec3 clear_sky_nits(vec3 direction, vec3 toward_sun) {
    const vec3 zenith = {0.2f, 0.38f, 0.8f}, horizon = {0.74f, 0.82f, 0.92f}, ground = {0.3f, 0.29f, 0.27f};
    const vec3 aureole = {0.9f, 0.75f, 0.5f};
    vec3 sky = mix(zenith, horizon, expf(-4 * fmaxf(direction[1], 0)));
    sky += aureole * expf(8 * (dot(direction, toward_sun) - 1));
    return mix(sky, ground, 1 - expf(12 * fminf(direction[1], 0)));
}

lx_texture create_clear_sky(lx_app *app, lx_vec3 toward_sun) {
    enum { WIDTH = 64, HEIGHT = 128 }; // It changes fastest across the horizon.
    lx_vec4 pixels[HEIGHT][WIDTH];
    for (int row = 0; row < HEIGHT; row++)
        for (int column = 0; column < WIDTH; column++) {
            float down = 180 * RADIANS_PER_DEGREE * ((float)row + 0.5f) / HEIGHT;
            float round = 360 * RADIANS_PER_DEGREE * (((float)column + 0.5f) / WIDTH - 0.5f);
            vec3 direction = {sinf(down) * cosf(round), cosf(down), sinf(down) * sinf(round)};
            vec3 nits = clear_sky_nits(direction, normalize(from_public(toward_sun)));
            pixels[row][column] = (lx_vec4){nits[0], nits[1], nits[2], 1};
        }
    return lx_create_texture(app, &LX_DESC(lx_texture_desc, .name = "clear sky", .format = LX_PIXELS_RGBA32F,
                                           .pixels = pixels, .width = WIDTH, .height = HEIGHT));
}
