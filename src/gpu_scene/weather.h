// The weather's part of a GPU scene.
#pragma once

#include "gpu_scene/gpu_scene.h"

typedef struct WeatherStore {
    Buffer noise, shelter_map;
    const Image *measured_sky; // Held, or null.
    uint32_t measured_edits;
    Float3 sky_above, sky_horizon; // Its irradiance / pi from above, and its mean radiance round the horizon.
} WeatherStore;

void weather_store_free(WeatherStore *store);

// After the lights, the sky and all that has bounds. It takes no time to speak of, and may run in every frame.
bool scene_set_weather(Context *cx, GpuScene *scene, const SceneDesc *desc);

// Centres the map of shaders/geometry/shelter_map.h on a camera, for trace_shelter_map. The scene has weather.
bool gpu_scene_begin_shelter_map(Context *cx, GpuScene *scene, Float3 eye);

uint32_t daylight_of_group(const char *name); // A DAYLIGHT_ constant.
