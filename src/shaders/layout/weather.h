// The weather, as kernels see it. gpu_scene/weather.c works it out.
#ifndef SHADERS_LAYOUT_WEATHER_H
#define SHADERS_LAYOUT_WEATHER_H

#include "shaders/layout/dialect.h"

// The groups of a bake that clouds dim or brighten.
#define DAYLIGHT_NONE 0u
#define DAYLIGHT_SUN 1u
#define DAYLIGHT_SKY 2u

#define SHELTERED_WIND 0.33f // The share of the wind that is left to drive rain and snow under a roof.

STRUCT(GpuWeather) {
    Float4Table noise; // Of sampling/tiled_noise.h. Null in a scene that has no weather.
    Uints shelter_map; // Of geometry/shelter_map.h.

    float cloud;                        // The share of the sky that clouds fill. Past 1, they only thicken.
    float cloud_base;                   // Its height in the scene,
    float cloud_height;                 // and above the world's zero. A cloud is about as wide as that.
    Float2 cloud_offset, detail_offset; // Where the scene's zero lies in their two layers of noise.
    float veil;                         // The share of the sun and the sky that fog hides.
    float overcast;                     // And of the sky, that which fog and clouds do.
    Float3 cloud_nits;                  // The mean radiance of what hides it.
    Float3 sky_weight, ground_weight;   // The light from above and from below, over that of a clear day.
    Float3 sky_nits;                    // The irradiance / pi from above, without the sun.
    Float3 toward_sun, sun_lux;         // Of the strongest directional light, above the clouds.

    float fog_density; // For each metre.
    Float3 fog_nits;

    float wetness, snow_cover, rain;
    float seconds;        // Wraps every minute.
    Float3 fell_from;     // Toward where what lies on the ground came from.
    Float2 ground_offset; // Where the scene's zero lies in the noise of puddles and snow.
    Float3 low, high;     // The scene's bounds.
    uint padding;
};

#endif
