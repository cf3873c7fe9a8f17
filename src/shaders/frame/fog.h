// Distance fog and height fog.
#ifndef SHADERS_FRAME_FOG_H
#define SHADERS_FRAME_FOG_H

#include "shaders/layout/math.h"

#define FOG_NONE 0u
#define FOG_LINEAR 1u
#define FOG_EXP 2u
#define FOG_EXP2 3u

STRUCT(Fog) {
    uint mode;
    Float3 nits;
    float density, start, end;
    float falloff;
};

// At a distance from the camera.
FN float fog_opacity(Fog fog, float meters) {
    if (fog.mode == FOG_LINEAR) return saturate((meters - fog.start) / maxf(fog.end - fog.start, 1e-20f));
    float depth = minf(fog.density * meters, 80.0f);
    return 1.0f - expf(fog.mode == FOG_EXP2 ? -square(depth) : -depth);
}

// The same along a ray that starts at `height` and rises by `slope` a metre, where the fog may thin with height.
FN float fog_along(Fog fog, float height, float slope, float meters) {
    if (fog.mode == FOG_NONE) return 0.0f;
    if (fog.falloff > 0.0f) {
        float thinning = maxf(fog.falloff * slope * meters, -30.0f);
        float mean = fabsf(thinning) < 1e-3f ? 1.0f : (1.0f - expf(-thinning)) / thinning;
        meters *= mean * expf(minf(-fog.falloff * height, 30.0f));
    }
    return fog_opacity(fog, meters);
}

#endif
