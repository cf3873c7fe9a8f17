// A physical sky with its sun, a stylised time of day, and the weather. See docs/sky.md and docs/weather.md.
//
// Units: angles are degrees, and a phase is a fraction of a day. Lux and nits are as in lx_environment.
// Ownership: the environment is your own struct. Nothing changes in the world until you set it.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_SKY_H
#define LUXEL_SKY_H

#include <luxel/components.h>

// The kinds of weather that lx_weather_preset() knows. A physical sky can be made for the first two.
typedef enum lx_weather LX_32_BITS {
    LX_WEATHER_CLEAR = 0,    // No clouds.
    LX_WEATHER_OVERCAST = 1, // Clouds that hide the sun. As a physical sky, the CIE standard overcast sky.
    LX_WEATHER_CLOUDY = 2,   // Clouds with gaps between them.
    LX_WEATHER_RAIN = 3,     // Steady rain.
    LX_WEATHER_STORM = 4,    // Heavy rain, in a strong wind.
    LX_WEATHER_SNOW = 5,     // Steady snow.
    LX_WEATHER_BLIZZARD = 6, // Heavy snow, in a strong wind.
    LX_WEATHER_FOG = 7,      // Thick fog, in still air.
} lx_weather;

// What a physical sky is made from.
typedef struct lx_daylight {
    uint32_t struct_size; // Set by LX_DESC.
    lx_weather weather;   // LX_WEATHER_CLEAR, the default, or LX_WEATHER_OVERCAST.
    float turbidity;      // Of a clear sky, from 1 for pure air to 10 for thick haze. Default: 2.
    float ground_albedo;  // Of the land out to the horizon, from 0 to 1. Default: 0.2.
    float north_degrees;  // Where north lies, clockwise from -Z as seen from above. At 90 it is +X.
    // The sun's bearing, clockwise from north, and its height above the horizon. Default: 200 and 50.
    float sun_azimuth_degrees, sun_elevation_degrees;
    bool has_place;                            // The next fields decide the sun's position, in place of those two.
    float latitude_degrees, longitude_degrees; // North and east are positive.
    uint32_t year, month, day;                 // A Gregorian date, from 1600 to 2400. Default: 2025, 3 and 20.
    float hour;                                // On the local clock, from 0 to 24. Default: 12.
    float utc_offset_hours;                    // How far that clock is ahead of UTC, with any daylight saving.
} lx_daylight;
#define lx_daylight_DEFAULTS                                                                  \
    LX_SIZED(lx_daylight), .turbidity = 2, .ground_albedo = 0.2f, .sun_azimuth_degrees = 200, \
                           .sun_elevation_degrees = 50, .year = 2025, .month = 3, .day = 20, .hour = 12

// Sets the sky and the sun of `environment`, in real nits and lux, and leaves the rest of it. Its `sky_texture` is a
// new texture, which is yours to release once the environment has been set. `daylight` may be null.
LX_API lx_status lx_physical_sky(lx_app *app, const lx_daylight *daylight, lx_environment *environment);

// Reads what lx_physical_sky() made a texture from, with the azimuth and elevation that the sun then had. Saved files
// keep this. LX_ERROR_NOT_FOUND for any other texture.
LX_API lx_status lx_get_daylight(lx_app *app, lx_texture sky, lx_daylight *daylight);

// How bright a day and its night are.
typedef struct lx_day_options {
    uint32_t struct_size; // Set by LX_DESC.
    float night_ambient;  // How bright the light of the sky and the ground is at night. Default: 0.12.
    float moonlight;      // How bright the key light is at night. Default: 0.35.
    float brightness;     // Multiplies all. At 1, noon has about pi lux of sun and half a nit of sky light. Default: 1.
} lx_day_options;
#define lx_day_options_DEFAULTS LX_SIZED(lx_day_options), .night_ambient = 0.12f, .moonlight = 0.35f, .brightness = 1

// Sets the key light, the sky's and the ground's light and the procedural background of `environment`, and leaves the
// rest of it. `phase` wraps: 0 is midnight, 0.25 sunrise toward +X, 0.5 noon and 0.75 sunset. `options` may be null.
LX_API lx_status lx_time_of_day(lx_app *app, float phase, const lx_day_options *options, lx_environment *environment);

// In place of a wetness or a snow cover: it builds up and goes with the weather.
#define LX_ACCUMULATE (-1.0f)

// The weather, which lies between the environment's sky and sun and the scene. Amounts run from 0 to 1.
typedef struct lx_weather_desc {
    uint32_t struct_size; // Set by LX_DESC.
    float cloud;          // About the share of the sky that clouds fill. From 0.8 there are no gaps.
    float rain, snow;     // How hard each falls.
    float fog;            // At 1, one sees for 25 m, and at 0.5 for 100.
    float wind;           // Tilts the fall and moves the clouds. At 1, it blows at 6 m/s near the ground.
    float wind_degrees;   // Where it blows to, clockwise from -Z as seen from above. Default: 90, which is +X.
    float cloud_height;   // In metres above y = 0, from 1. Clouds are about as wide as they are high. Default: 1500.
    // Holds the ground so wet, and so much of it under snow. Default: LX_ACCUMULATE for both.
    float wetness, snow_cover;
    // How long the change to this weather takes. At 0, it is as if it had been made long ago. Default: 4.
    float change_seconds;
} lx_weather_desc;
#define lx_weather_desc_DEFAULTS                                                                   \
    LX_SIZED(lx_weather_desc), .wind_degrees = 90, .cloud_height = 1500, .wetness = LX_ACCUMULATE, \
                               .snow_cover = LX_ACCUMULATE, .change_seconds = 4

// Sets the cloud, rain, snow, fog and wind of `weather`, and leaves the rest of it.
LX_API lx_status lx_weather_preset(lx_app *app, lx_weather preset, lx_weather_desc *weather);

// Begins a change from the weather as it is now, which lx_animate() carries on. Null removes the weather at once.
LX_API lx_status lx_set_weather(lx_app *app, const lx_weather_desc *weather);

// Reads the weather as it was set. LX_ERROR_NOT_FOUND if the world has none.
LX_API lx_status lx_get_weather(lx_app *app, lx_weather_desc *weather);

// Reads it as it is now, part of the way through a change, with the wetness and the snow cover that there are.
LX_API lx_status lx_get_current_weather(lx_app *app, lx_weather_desc *weather);

#endif
