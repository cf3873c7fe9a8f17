// Implements the weather of include/luxel/sky.h.
#include "api/app.h"

#include "world/weather.h"

lx_status lx_weather_preset(lx_app *app, lx_weather preset, lx_weather_desc *weather) {
    if (!app || !CHECK_ENUM(&app->cx, preset, LX_WEATHER_FOG)) return status_of(app, false);
    lx_weather_desc made = weather_preset(preset), whole;
    if (!CHECK_RESULT(&app->cx, lx_weather_desc, weather) ||
        !READ_DESCRIPTOR(&app->cx, lx_weather_desc, weather, &whole))
        return status_of(app, false);
    whole.cloud = made.cloud, whole.rain = made.rain, whole.snow = made.snow;
    whole.fog = made.fog, whole.wind = made.wind;
    return status_of(app, WRITE_RESULT(&app->cx, lx_weather_desc, &whole, weather));
}

static bool check_weather(Context *cx, lx_weather_desc weather) {
    return CHECK_RANGE(cx, weather.cloud, 0, 1) && CHECK_RANGE(cx, weather.rain, 0, 1) &&
           CHECK_RANGE(cx, weather.snow, 0, 1) && CHECK_RANGE(cx, weather.fog, 0, 1) &&
           CHECK_RANGE(cx, weather.wind, 0, 1) && CHECK_RANGE(cx, weather.wind_degrees, -360, 360) &&
           CHECK_RANGE(cx, weather.cloud_height, LOWEST_CLOUDS, HIGHEST_CLOUDS) &&
           (weather.wetness == LX_ACCUMULATE || CHECK_RANGE(cx, weather.wetness, 0, 1)) &&
           (weather.snow_cover == LX_ACCUMULATE || CHECK_RANGE(cx, weather.snow_cover, 0, 1)) &&
           CHECK_RANGE(cx, weather.change_seconds, 0, LONGEST_CHANGE);
}

lx_status lx_set_weather(lx_app *app, const lx_weather_desc *given) {
    lx_weather_desc weather;
    if (!app || !READ_DESCRIPTOR(&app->cx, lx_weather_desc, given, &weather) || !check_weather(&app->cx, weather))
        return status_of(app, false);
    world_set_weather(app->world, given ? &weather : NULL);
    if (given && app->device) device_expect(app->device, FEATURE_WEATHER);
    return LX_OK;
}

static lx_status read_weather(lx_app *app, const lx_weather_desc *source, lx_weather_desc *weather) {
    return status_of(app, world_weather(app->world)->exists
                              ? WRITE_RESULT(&app->cx, lx_weather_desc, source, weather)
                              : fail(&app->cx, LX_ERROR_NOT_FOUND, "the world has no weather"));
}

lx_status lx_get_weather(lx_app *app, lx_weather_desc *weather) {
    return app ? read_weather(app, &world_weather(app->world)->asked, weather) : LX_ERROR_INVALID_ARGUMENT;
}

lx_status lx_get_current_weather(lx_app *app, lx_weather_desc *weather) {
    return app ? read_weather(app, &world_weather(app->world)->now, weather) : LX_ERROR_INVALID_ARGUMENT;
}
