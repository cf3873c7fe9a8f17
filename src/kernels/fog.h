// Fog by distance from the camera.
#ifndef KERNELS_FOG_H
#define KERNELS_FOG_H

#include "kernels/maths.h"

#define FOG_NONE 0u
#define FOG_LINEAR 1u
#define FOG_EXP 2u
#define FOG_EXP2 3u

STRUCT(Fog) {
    uint mode;
    Float3 nits;
    float density, start, end;
};

// How much of what lies that far off the fog hides.
FN float fog_share(Fog fog, float meters) {
    if (fog.mode == FOG_LINEAR) return saturate((meters - fog.start) / maxf(fog.end - fog.start, 1e-20f));
    float depth = minf(fog.density * meters, 80.0f);
    return 1.0f - expf(fog.mode == FOG_EXP2 ? -square(depth) : -depth);
}

#endif
