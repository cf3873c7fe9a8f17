// A probe's lobes: the few narrow cones from which most of its light comes, if there are any. Nine spherical harmonics
// ring round such a cone, and shaders/light/probe_lobes.h takes that ringing out.
#pragma once

#include "shaders/bake/probe_args.h"

typedef struct LobeSums {
    Float4 light;
    Float4 direction; // With one over the distance, and times luminance.
} LobeSums;

// The brightest come first, and those that are left over are zeros.
void find_probe_lobes(const LobeSums bins[DIRECTION_BINS], LobeSums lobes[PROBE_LOBES]);

// The mean of its directions, which is of unit length for a single one, and of one over their distances.
vec4 lobe_mean_direction(LobeSums lobe);
