// Sampling a rectangle uniformly in solid angle.
//
// Urena, Fajardo and King, "An Area-Preserving Parametrization for Spherical Rectangles", 2013.
#ifndef SHADERS_SAMPLING_SPHERICAL_RECTANGLE_H
#define SHADERS_SAMPLING_SPHERICAL_RECTANGLE_H

#include "shaders/sampling/sampler.h"

STRUCT(RectangleSample) {
    vec2 at;
    float steradians; // One over its pdf.
};

// The rectangle runs from `low` to `high` in a plane that is `depth` away.
FN RectangleSample sample_rectangle(vec2 low, vec2 high, float depth, vec2 u) {
    vec2 size = high - low;
    RectangleSample point = {low + size * u, 0.0f};
    vec2 middle = (low + high) * 0.5f;
    if (size[0] * size[1] * depth < 0.01f * powf(square(middle[0]) + square(middle[1]) + square(depth), 1.5f)) {
        // So small an angle would be lost to rounding, and sampling by area is as good.
        float distance = length(vec3(point.at[0], point.at[1], depth));
        point.steradians = size[0] * size[1] * depth / (distance * distance * distance);
        return point;
    }
    vec4 edges = vec4(-low[1], high[0], high[1], -low[0]), tilts = edges;
    for (int i = 0; i < 4; i++) tilts[i] /= sqrtf(square(edges[i]) + square(depth));
    vec4 angles = tilts;
    for (int i = 0; i < 4; i++) angles[i] = acosf(clampf(-tilts[i] * tilts[(i + 1) & 3], -1.0f, 1.0f));
    float rest = 2.0f * PI - angles[2] - angles[3];
    point.steradians = maxf(angles[0] + angles[1] - rest, 0.0f);

    float swept = u[0] * point.steradians + rest, sine = sinf(swept);
    float f = (cosf(swept) * tilts[0] - tilts[2]) / (fabsf(sine) > 1e-9f ? sine : 1e-9f);
    float c =
        clampf((f > 0.0f ? 1.0f : -1.0f) / sqrtf(f * f + square(tilts[0])), -ONE_MINUS_EPSILON, ONE_MINUS_EPSILON);
    float x = clampf(c * depth / sine_from(c), low[0], high[0]), d = sqrtf(x * x + square(depth));
    float h = lerp(low[1] / sqrtf(d * d + square(low[1])), high[1] / sqrtf(d * d + square(high[1])), u[1]);
    point.at = vec2(x, clampf(h * d / maxf(sine_from(h), 1e-6f), low[1], high[1]));
    return point;
}

#endif
