// The presets, and the way in which one gives way to another, are those of the Voxolith voxel engine.
#include "sky/weather.h"

#include "base/transform.h"

#include "shaders/layout/math.h"
#include "shaders/layout/weather.h"

// In seconds: from dry to soaked in the heaviest rain, and so on.
#define WETTING_SECONDS 15.0f
#define DRYING_SECONDS 120.0f
#define SNOWING_SECONDS 45.0f
#define MELTING_SECONDS 120.0f

#define WIND_ALOFT 6.0f // Times that near the ground.
#define SMALL_CHANGE \
    0.05f               // One that is under way takes this in, so that gusts in every frame do not keep restarting it.
#define CHANGE_STEPS 64 // A change is followed in at least so many.

lx_weather_desc weather_preset(lx_weather kind) {
    switch (kind) {
    case LX_WEATHER_CLEAR: break;
    case LX_WEATHER_CLOUDY: return LX_DESC(lx_weather_desc, .cloud = 0.45f, .wind = 0.3f);
    case LX_WEATHER_OVERCAST: return LX_DESC(lx_weather_desc, .cloud = 0.85f, .fog = 0.05f, .wind = 0.3f);
    case LX_WEATHER_RAIN: return LX_DESC(lx_weather_desc, .cloud = 0.9f, .rain = 0.6f, .fog = 0.12f, .wind = 0.35f);
    case LX_WEATHER_STORM: return LX_DESC(lx_weather_desc, .cloud = 1, .rain = 1, .fog = 0.2f, .wind = 0.85f);
    case LX_WEATHER_SNOW: return LX_DESC(lx_weather_desc, .cloud = 0.8f, .snow = 0.6f, .fog = 0.12f, .wind = 0.2f);
    case LX_WEATHER_BLIZZARD: return LX_DESC(lx_weather_desc, .cloud = 1, .snow = 1, .fog = 0.45f, .wind = 0.9f);
    case LX_WEATHER_FOG: return LX_DESC(lx_weather_desc, .cloud = 0.5f, .fog = 0.8f, .wind = 0.05f);
    }
    return LX_DESC(lx_weather_desc, .wind = 0.15f);
}

vec2 wind_velocity(const lx_weather_desc *weather) {
    float radians = radians_from(weather->wind_degrees);
    return vec2(sinf(radians), -cosf(radians)) * (STRONGEST_WIND * weather->wind);
}

float fog_veil(const lx_weather_desc *weather) { return smooth_step(0.2f, 0.8f, weather->fog); }

// ---- Changes ----

static float eased(float from, float to, float progress) {
    return progress >= 1 ? to : lerp(from, to, smooth_step(0, 1, progress));
}

static void ease_to(Weather *weather, float progress) {
    const lx_weather_desc *from = &weather->from, *to = &weather->asked;
    lx_weather_desc *now = &weather->now;
    // Where one kind of fall gives way to the other, it has the first half of the change to end in.
    bool to_snow = from->rain > to->rain && from->snow < to->snow;
    bool to_rain = from->snow > to->snow && from->rain < to->rain;
    float early = 2 * progress, late = early - 1;
    now->rain = eased(from->rain, to->rain, to_snow ? early : to_rain ? late : progress);
    now->snow = eased(from->snow, to->snow, to_rain ? early : to_snow ? late : progress);
    now->cloud = eased(from->cloud, to->cloud, progress);
    now->cloud_height = eased(from->cloud_height, to->cloud_height, progress);
    now->fog = eased(from->fog, to->fog, progress);
    now->wind = eased(from->wind, to->wind, progress);
    now->wind_degrees = remainderf(
        eased(to->wind_degrees - remainderf(to->wind_degrees - from->wind_degrees, 360), to->wind_degrees, progress),
        360);
    if (now->wind_degrees < 0) now->wind_degrees += 360;
    if (to->wetness != LX_ACCUMULATE) now->wetness = eased(from->wetness, to->wetness, progress);
    if (to->snow_cover != LX_ACCUMULATE) now->snow_cover = eased(from->snow_cover, to->snow_cover, progress);
}

// ---- The ground ----

static float approach(float value, float target, float rise, float fall) {
    return clampf(target, value - fall, value + rise);
}

// A light fall leaves the ground damp or dusted, however long it lasts. Snow that melts wets it.
static void accumulate(Weather *weather, float seconds) {
    lx_weather_desc *now = &weather->now;
    float thawing_seconds = 0;
    if (weather->asked.snow_cover == LX_ACCUMULATE) {
        float before = now->snow_cover, melts = now->snow > 0 ? 0 : (1 + 3 * now->rain) / MELTING_SECONDS;
        now->snow_cover =
            approach(before, minf(2 * now->snow, 1), seconds * now->snow / SNOWING_SECONDS, seconds * melts);
        if (now->snow_cover < before) thawing_seconds = minf((before - now->snow_cover) / melts, seconds);
    }
    for (int thaws = 1; thaws >= 0 && weather->asked.wetness == LX_ACCUMULATE; thaws--) {
        float water = maxf(now->rain, thaws ? 0.25f : 0), span = thaws ? thawing_seconds : seconds - thawing_seconds;
        now->wetness =
            approach(now->wetness, minf(2 * water, 1), span * water / WETTING_SECONDS, span / DRYING_SECONDS);
    }

    // A dry patch moves only as fast as new rain wets the ground. Snow is carried into the lee of things, and lies as
    // if it had fallen straight.
    vec2 slope = wind_velocity(now) * ((1 - now->snow_cover) * SHELTERED_WIND / RAIN_SPEED),
         before = unpack2(weather->fall_slope);
    if (now->snow > now->rain) slope = vec2(0, 0);
    float kept = expf(-seconds * (now->rain + now->snow) / WETTING_SECONDS);
    weather->fall_slope = pack2(slope + (before - slope) * kept);
}

// ---- Time ----

static void step(Weather *weather, double seconds) {
    vec2 wind = wind_velocity(&weather->now);
    for (int axis = 0; axis < 2; axis++) {
        weather->blown[axis] += wind[axis] * seconds;
        weather->cloud_drift[axis] += wind[axis] * WIND_ALOFT * seconds / weather->now.cloud_height;
    }
    accumulate(weather, (float)seconds);
    weather->seconds += seconds;
}

void weather_advance(Weather *weather, double seconds) {
    double whole = weather->asked.change_seconds;
    while (seconds > 0 && weather_is_changing(weather)) {
        double span = fmin(seconds, whole / CHANGE_STEPS);
        weather->changed_seconds += span;
        ease_to(weather, (float)(weather->changed_seconds / whole));
        step(weather, span);
        seconds -= span;
    }
    weather->changed_seconds += seconds;
    step(weather, seconds);
}

void weather_settle(Weather *weather) {
    weather->changed_seconds = weather->asked.change_seconds;
    ease_to(weather, 1);
    if (weather->asked.snow_cover == LX_ACCUMULATE) weather->now.snow_cover = 0;
    weather->fall_slope = (Float2){0};
    accumulate(weather, 1e20f);
}

static bool is_near(const lx_weather_desc *a, const lx_weather_desc *b) {
    const float gaps[] = {a->cloud - b->cloud,
                          a->rain - b->rain,
                          a->snow - b->snow,
                          a->fog - b->fog,
                          a->wind - b->wind,
                          a->wetness - b->wetness,
                          a->snow_cover - b->snow_cover,
                          a->cloud_height / b->cloud_height - 1,
                          remainderf(a->wind_degrees - b->wind_degrees, 360) / 180};
    for (size_t i = 0; i < sizeof gaps / sizeof *gaps; i++)
        if (fabsf(gaps[i]) > SMALL_CHANGE) return false;
    return a->change_seconds == b->change_seconds;
}

void weather_set(Weather *weather, const lx_weather_desc *asked) {
    if (weather_is_changing(weather) && is_near(asked, &weather->asked)) {
        weather->asked = *asked;
        return;
    }
    if (!weather->exists) {
        weather->now = *asked;
        weather->now.cloud = weather->now.rain = weather->now.snow = weather->now.fog = 0;
        weather->now.wetness = weather->now.snow_cover = 0;
    }
    weather->exists = true;
    weather->asked = *asked;
    weather->now.change_seconds = asked->change_seconds;
    weather->from = weather->now;
    weather->changed_seconds = 0;
    if (asked->change_seconds == 0) weather_settle(weather);
}
