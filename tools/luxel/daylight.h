// The default sky, for a scene that has no light.
#pragma once

#include <luxel/assets.h>

// A clear sky that is about 0.6 nits overhead, over plain ground. Null on failure, with the app's error set.
lx_texture create_clear_sky(lx_app *app, lx_vec3 toward_sun);
