// Daylight: the physical sky and the weather that flags ask for, and the default sky of a scene that has no light.
#pragma once

#include "run.h"

// Whether any flag that only a physical sky has was given.
bool asks_for_physical_sky(const Options *options);

// False, with the defaults, unless the environment's sky is a physical one.
bool get_daylight(lx_app *app, const lx_environment *environment, lx_daylight *daylight);

// Sets the sky's rotation. A physical sky's sun turns with it.
void rotate_sky(Run *run, float degrees, lx_environment *environment);

// Sets the sky and sun by the flags of a physical sky, or by --time. What they leave out stays as the sky had it.
bool use_daylight_flags(Run *run, lx_environment *environment);

// At that phase of the day: a physical sky's place and date if it has them, with a new texture, or else the stylised
// one.
bool set_time_of_day(Run *run, float phase, lx_environment *environment);

// Sets that of --weather, as if it had long been so, unless the world has weather already.
bool use_weather_flag(Run *run);

// A clear sky that is about 0.6 nits overhead, over plain ground. Null on failure, with the app's error set.
lx_texture create_clear_sky(lx_app *app, lx_vec3 toward_sun);
