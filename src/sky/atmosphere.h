// The light of a cloudless atmosphere, as it is seen from the ground. Colours are linear sRGB, for one lux of sunlight
// above the atmosphere.
#pragma once

#include "base/context.h"
#include "base/vector.h"

typedef struct Atmosphere {
    float turbidity; // The optical depth of air and haze together, over that of air alone, at 550 nm.
    float ground_albedo;
    float sun_cosine; // Of its angle from the zenith.
} Atmosphere;

#define SKY_ROWS 128 // From the zenith to the horizon.

static inline float sky_row_elevation(uint32_t row) { return PI / 2 * (1 - ((float)row + 0.5f) / SKY_ROWS); }

typedef struct SkyView SkyView;

SkyView *sky_view_create(Context *cx, const Atmosphere *atmosphere); // One block, for mem_free().

// Nits, from a unit direction at that row's elevation.
vec3 sky_view_radiance(const SkyView *view, uint32_t row, vec3 direction, vec3 toward_sun);

// Lux on a surface that faces the sun. Once that has set, it is what it was at the horizon.
vec3 sky_view_sunlight(const SkyView *view);

// Of green light, along the ground.
float ground_transmittance(const Atmosphere *atmosphere, float kilometers);
