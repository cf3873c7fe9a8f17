// Chooses a view of a world's subject.
#pragma once

#include "world/raycast.h"

#include <luxel/framing.h>

// `aspect` is the image's width over its height.
bool world_find_framing(Context *cx, Raycaster *raycaster, World *world, const lx_framing_options *options,
                        float aspect, lx_framing *framing);
