// Daylight: a physical sky with its sun, and a stylised time of day. See docs/sky.md.
//
// Units: angles are degrees, and a phase is a fraction of a day. Lux and nits are as in lx_environment.
// Ownership: the environment is your own struct. Nothing changes in the world until you set it.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_SKY_H
#define LUXEL_SKY_H

#include <luxel/components.h>

// The weather of a physical sky.
typedef enum lx_weather LX_32_BITS {
    LX_WEATHER_CLEAR = 0,    // A cloudless atmosphere, and the sun.
    LX_WEATHER_OVERCAST = 1, // The CIE standard overcast sky, with no sun.
} lx_weather;

// What a physical sky is made from.
typedef struct lx_daylight {
    uint32_t struct_size; // Set by LX_DESC.
    lx_weather weather;   // Default: LX_WEATHER_CLEAR.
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

#endif
