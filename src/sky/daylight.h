// A physical sky and its sun, from an lx_daylight.
#pragma once

#include "asset/image.h"
#include "base/vector.h"

#include <luxel/sky.h>

#define MAX_TURBIDITY 10
#define FIRST_YEAR 1600
#define LAST_YEAR 2400
#define MAX_UTC_OFFSET 14

#define SUN_RADIUS_DEGREES 0.2666f

typedef struct Sun {
    vec3 toward;
    vec3 lux; // On a surface that faces it.
} Sun;

// An equirectangular image in nits, without the sun's disc. It records `daylight`, whose fields must be in range.
Image *daylight_create(Context *cx, const lx_daylight *daylight, Sun *sun);
