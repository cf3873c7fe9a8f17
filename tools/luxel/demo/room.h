// The demo: a furnished room with sun through its window, made with the public API and no assets.
#pragma once

#include <luxel/luxel.h>

// Adds the room, its light and a camera to the app's world.
bool build_room(lx_app *app, lx_error *error);
