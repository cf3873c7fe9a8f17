// The weather as time passes: changes from one kind to another, the wind's travel, and what gathers on the ground.
#pragma once

#include "base/vector.h"

#include <luxel/sky.h>

// In metres a second.
#define RAIN_SPEED 7.0f
#define SNOW_SPEED 0.8f
#define STRONGEST_WIND 6.0f // Near the ground.

#define LOWEST_CLOUDS 1 // In metres.
#define HIGHEST_CLOUDS 1e6
#define LONGEST_CHANGE 1e6 // In seconds.

// Where there is none, it is all zeros but for `is_animated`.
typedef struct Weather {
    bool exists;
    bool is_animated;          // Time has passed in its world.
    lx_weather_desc asked;     // As it was set.
    lx_weather_desc from, now; // Their ground is never LX_ACCUMULATE.
    double changed_seconds;    // Since it was set.
    double seconds;
    double blown[2];       // How far the wind has gone along x and z, in metres,
    double cloud_drift[2]; // and the clouds, in their heights.
    Float2 fall_slope;     // Along x and z, for each metre of the fall that lies on the ground.
} Weather;

lx_weather_desc weather_preset(lx_weather kind);

void weather_set(Weather *weather, const lx_weather_desc *asked);
void weather_advance(Weather *weather, double seconds);
void weather_settle(Weather *weather); // Makes it as if the latest change had been made long ago.

static inline bool weather_is_changing(const Weather *weather) {
    return weather->changed_seconds < weather->asked.change_seconds;
}

vec2 wind_velocity(const lx_weather_desc *weather); // Along x and z.

// The share of the sun and the sky that fog hides.
float fog_veil(const lx_weather_desc *weather);
