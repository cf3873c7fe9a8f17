// The member "weather" of a saved world.
#pragma once

#include "formats/gltf/fields.h"
#include "sky/weather.h"

void write_weather(Writer *writer, json_t *extension, const Weather *weather);
bool read_weather(Context *cx, Json extension, Weather *weather); // All zeros if there is none.
