// The time of day. See docs/sky.md.
//
// Units: a phase is a fraction of a day. Lux and nits are as in lx_environment.
// Ownership: the environment is your own struct. Nothing changes in the world until you set it.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_SKY_H
#define LUXEL_SKY_H

#include <luxel/components.h>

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
