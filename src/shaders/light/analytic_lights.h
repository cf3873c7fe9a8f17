// Sampling lamps: suns, points, spots, rectangles, discs and hemispheres. No ray ever hits one.
#ifndef SHADERS_LIGHT_ANALYTIC_LIGHTS_H
#define SHADERS_LIGHT_ANALYTIC_LIGHTS_H

#include "shaders/light/light_sample.h"
#include "shaders/sampling/warps.h"

FN float range_fade(GpuLight lamp, float apart) {
    return square(saturate(1.0f - square(square(apart * lamp.inverse_range))));
}

FN Beam sample_directional_light(GpuLight lamp, float softness, vec2 u) {
    float height = maxf(lamp.half_size.x, softness);
    vec3 toward = -unpack3(lamp.forward);
    // Dividing by the cone's mean cosine keeps the lux on a surface that faces the sun.
    Beam beam = {height > 0.0f ? sample_cone(toward, height, u) : toward, FAR_AWAY,
                 unpack3(lamp.strength) * (1.0f / (1.0f - 0.5f * height)), 0.0f};
    return beam;
}

// A disc that faces the point: its light falls off as 1 / (distance^2 + radius^2).
FN Beam sample_point_light(GpuLight lamp, vec3 position, float softness, vec2 u) {
    vec3 to_light = unpack3(lamp.position) - position;
    float apart = maxf(length(to_light), 1e-6f), hypotenuse_squared = square(apart) + square(lamp.half_size.x);
    vec3 toward = to_light * (1.0f / apart);
    float cone = saturate(lamp.cone_offset - dot(toward, unpack3(lamp.forward)) * lamp.cone_scale);
    float height = maxf(lamp.half_size.x > 0.0f ? 1.0f - apart / sqrtf(hypotenuse_squared) : 0.0f, softness);
    float falloff = square(cone) * range_fade(lamp, apart) / (hypotenuse_squared * (1.0f - 0.5f * height));
    // The ray stops at the lamp's near side, or just short, so that a ceiling on which it lies does not shadow it.
    float reach = apart * (0.9995f - minf(sine_from(1.0f - height), 0.5f));
    Beam beam = {height > 0.0f ? sample_cone(toward, height, u) : toward, reach, unpack3(lamp.strength) * falloff,
                 0.0f};
    return beam;
}

STRUCT(RectanglePoint) {
    vec2 at;
    float steradians; // The inverse of its density.
};

// A point of the rectangle from `low` to `high` in a plane `depth` away, uniform in solid angle.
// Urena, Fajardo and King, "An Area-Preserving Parametrization for Spherical Rectangles", 2013.
FN RectanglePoint sample_rectangle(vec2 low, vec2 high, float depth, vec2 u) {
    vec2 size = high - low;
    RectanglePoint point = {low + size * u, 0.0f};
    vec2 middle = (low + high) * 0.5f;
    if (size[0] * size[1] * depth < 0.01f * powf(square(middle[0]) + square(middle[1]) + square(depth), 1.5f)) {
        // So small an angle would be lost to rounding, and sampling by area is as good.
        float apart = length(vec3(point.at[0], point.at[1], depth));
        point.steradians = size[0] * size[1] * depth / (apart * apart * apart);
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

// A disc is its enclosing square, dark in the corners.
FN Beam sample_area_light(GpuLight lamp, vec3 position, vec2 u) {
    vec3 right = unpack3(lamp.right), forward = unpack3(lamp.forward);
    Basis basis = {right, cross(forward, right), -forward};
    vec3 centre = into_basis(basis, unpack3(lamp.position) - position);
    if (centre[2] < 1e-6f) return no_beam();
    vec2 middle = vec2(centre[0], centre[1]), half_size = unpack2(lamp.half_size);
    RectanglePoint point = sample_rectangle(middle - half_size, middle + half_size, centre[2], u);
    vec2 within = (point.at - middle) / half_size;
    if (lamp.kind == LIGHT_DISK && square(within[0]) + square(within[1]) > 1.0f) return no_beam();

    vec3 to_point = from_basis(basis, vec3(point.at[0], point.at[1], centre[2]));
    float apart = length(to_point);
    Beam beam = {to_point * (1.0f / apart), 0.9995f * apart,
                 unpack3(lamp.strength) * (point.steradians * range_fade(lamp, apart)), 0.0f};
    return beam;
}

// A direction by its cosine to the normal. Without shadows the mean over them is known, and is given for each.
FN Beam sample_hemisphere_light(GpuLight lamp, vec3 normal, vec2 u) {
    float cosine = sqrtf(1.0f - u[0]);
    vec3 direction = from_basis(basis_about(normal), sample_disk(u) + vec3(0.0f, 0.0f, cosine)),
         up = unpack3(lamp.forward);
    float sky = !has(lamp.flags, LIGHT_CASTS_SHADOWS) ? 0.5f + 0.5f * dot(normal, up)
                : dot(direction, up) > 0.0f           ? 1.0f
                                                      : 0.0f;
    Beam beam = {direction, FAR_AWAY, lerp3(unpack3(lamp.position), unpack3(lamp.strength), sky) * (1.0f / cosine),
                 0.0f};
    return beam;
}

FN Beam sample_analytic_light(GpuLight lamp, vec3 position, vec3 normal, float softness, vec2 u) {
    Beam beam;
    if (lamp.kind == LIGHT_DIRECTIONAL)
        beam = sample_directional_light(lamp, softness, u);
    else if (lamp.kind == LIGHT_POINT)
        beam = sample_point_light(lamp, position, softness, u);
    else if (lamp.kind == LIGHT_HEMISPHERE)
        beam = sample_hemisphere_light(lamp, normal, u);
    else
        beam = sample_area_light(lamp, position, u);
    if (!has(lamp.flags, LIGHT_CASTS_SHADOWS)) beam.reach = 0.0f;
    return beam;
}

#endif
