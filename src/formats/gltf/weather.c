#include "formats/gltf/weather.h"

#define FARTHEST 1e30 // Of times and distances, which only grow.

#define WEATHER_FIELD(key, member, ...) \
    { key, offsetof(lx_weather_desc, member), .type = FIELD_FLOAT, __VA_ARGS__ }
static const Field WEATHER_FIELDS[] = {WEATHER_FIELD("cloud", cloud, 0, 1),
                                       WEATHER_FIELD("rain", rain, 0, 1),
                                       WEATHER_FIELD("snow", snow, 0, 1),
                                       WEATHER_FIELD("fog", fog, 0, 1),
                                       WEATHER_FIELD("wind", wind, 0, 1),
                                       WEATHER_FIELD("windDegrees", wind_degrees, -360, 360),
                                       WEATHER_FIELD("cloudHeight", cloud_height, LOWEST_CLOUDS, HIGHEST_CLOUDS),
                                       WEATHER_FIELD("wetness", wetness, LX_ACCUMULATE, 1),
                                       WEATHER_FIELD("snowCover", snow_cover, LX_ACCUMULATE, 1),
                                       WEATHER_FIELD("changeSeconds", change_seconds, 0, LONGEST_CHANGE),
                                       {0}};

#define PROGRESS(key, member, ...) \
    { key, offsetof(Weather, member), __VA_ARGS__ }
static const Field PROGRESS_FIELDS[] = {
    PROGRESS("changedSeconds", changed_seconds, .type = FIELD_DOUBLE, 0, FARTHEST),
    PROGRESS("seconds", seconds, .type = FIELD_DOUBLE, 0, FARTHEST),
    PROGRESS("blownX", blown[0], .type = FIELD_DOUBLE, -FARTHEST, FARTHEST),
    PROGRESS("blownZ", blown[1], .type = FIELD_DOUBLE, -FARTHEST, FARTHEST),
    PROGRESS("cloudDriftX", cloud_drift[0], .type = FIELD_DOUBLE, -FARTHEST, FARTHEST),
    PROGRESS("cloudDriftZ", cloud_drift[1], .type = FIELD_DOUBLE, -FARTHEST, FARTHEST),
    PROGRESS("fallSlopeX", fall_slope.x, .type = FIELD_FLOAT, -1, 1),
    PROGRESS("fallSlopeZ", fall_slope.y, .type = FIELD_FLOAT, -1, 1),
    {0}};

void write_weather(Writer *writer, json_t *extension, const Weather *weather) {
    if (!weather->exists) return;
    json_t *object = object_in(writer, extension, "weather");
    write_fields(writer, object, WEATHER_FIELDS, &weather->asked);
    write_fields(writer, object, PROGRESS_FIELDS, weather);
    write_fields(writer, object_in(writer, object, "from"), WEATHER_FIELDS, &weather->from);
    write_fields(writer, object_in(writer, object, "now"), WEATHER_FIELDS, &weather->now);
}

// A wetness or a snow cover below 0 becomes `least`.
static bool read_state(Context *cx, Json object, float least, lx_weather_desc *state) {
    if (object.value && !read_fields(cx, object, WEATHER_FIELDS, state)) return false;
    if (state->wetness < 0) state->wetness = least;
    if (state->snow_cover < 0) state->snow_cover = least;
    return true;
}

bool read_weather(Context *cx, Json extension, Weather *weather) {
    *weather = (Weather){0};
    Json object, from, now;
    lx_weather_desc asked = LX_DESC(lx_weather_desc);
    if (!field_object(cx, extension, "weather", &object)) return false;
    if (!object.value) return true;
    if (!read_state(cx, object, LX_ACCUMULATE, &asked)) return false;
    weather_set(weather, &asked);
    weather_settle(weather);
    return read_fields(cx, object, PROGRESS_FIELDS, weather) && field_object(cx, object, "from", &from) &&
           field_object(cx, object, "now", &now) && read_state(cx, from, 0, &weather->from) &&
           read_state(cx, now, 0, &weather->now);
}
