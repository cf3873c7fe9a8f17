// Sampling analytic lights: directional, point, spot, rectangle, disk and hemisphere lights. No ray ever hits one.
#ifndef SHADERS_LIGHT_ANALYTIC_LIGHTS_H
#define SHADERS_LIGHT_ANALYTIC_LIGHTS_H

#include "shaders/light/light_sample.h"
#include "shaders/light/photometric_web.h"
#include "shaders/sampling/spherical_rectangle.h"
#include "shaders/sampling/warps.h"

// KHR_lights_punctual's smooth cut-off at a light's range.
FN float range_window(GpuLight light, float distance) {
    return square(saturate(1.0f - square(square(distance * light.inverse_range))));
}

// What a light that has a profile multiplies its `strength` by, in the unit direction `outward`. For an area light
// that is a radiance, which gives the profile's intensity once it is multiplied by the projected area.
FN float profile_factor(GpuLight light, vec3 outward) {
    vec3 right = unpack3(light.right), forward = unpack3(light.forward);
    Basis basis = {-right, cross(forward, right), forward};
    vec3 local = into_basis(basis, outward);
    return web_value(light.profile, local) / (light.kind == LIGHT_POINT ? 1.0f : maxf(local[2], 1e-6f));
}

// `softness` and `height` are 1 - cos of an angular radius.
FN LightSample sample_directional_light(GpuLight light, float softness, vec2 u) {
    float height = maxf(light.half_size.x, softness);
    vec3 toward = -unpack3(light.forward);
    // Dividing by the cone's mean cosine keeps the lux on a surface that faces the light.
    return light_sample(height > 0.0f ? sample_cone(toward, height, u) : toward, FAR_AWAY,
                        unpack3(light.strength) * (1.0f / (1.0f - 0.5f * height)), 0.0f);
}

// A point or spot light is a disk that faces the shaded point, so it falls off as 1 / (distance^2 + radius^2).
FN LightSample sample_point_light(GpuLight light, vec3 position, float softness, vec2 u) {
    vec3 to_light = unpack3(light.position) - position;
    float distance = maxf(length(to_light), 1e-6f), hypotenuse_squared = square(distance) + square(light.half_size.x);
    vec3 toward = to_light * (1.0f / distance);
    float cone = saturate(light.cone_offset - dot(toward, unpack3(light.forward)) * light.cone_scale);
    float height = maxf(light.half_size.x > 0.0f ? 1.0f - distance / sqrtf(hypotenuse_squared) : 0.0f, softness);
    float falloff = square(cone) * range_window(light, distance) / (hypotenuse_squared * (1.0f - 0.5f * height));
    // The shadow ray stops short of the light, so that a ceiling on which the light lies does not shadow it.
    float shadow_distance = distance * (0.9995f - minf(sine_from(1.0f - height), 0.5f));
    return light_sample(height > 0.0f ? sample_cone(toward, height, u) : toward, shadow_distance,
                        unpack3(light.strength) * falloff, 0.0f);
}

// A disk is sampled as its enclosing square, with black corners.
FN LightSample sample_area_light(GpuLight light, vec3 position, vec2 u) {
    vec3 right = unpack3(light.right), forward = unpack3(light.forward);
    Basis basis = {right, cross(forward, right), -forward};
    vec3 center = into_basis(basis, unpack3(light.position) - position);
    if (center[2] < 1e-6f) return no_light_sample();
    vec2 middle = vec2(center[0], center[1]), half_size = unpack2(light.half_size);
    RectangleSample point = sample_rectangle(middle - half_size, middle + half_size, center[2], u);
    vec2 within = (point.at - middle) / half_size;
    if (light.kind == LIGHT_DISK && square(within[0]) + square(within[1]) > 1.0f) return no_light_sample();

    vec3 to_point = from_basis(basis, vec3(point.at[0], point.at[1], center[2]));
    float distance = length(to_point);
    return light_sample(to_point * (1.0f / distance), 0.9995f * distance,
                        unpack3(light.strength) * (point.steradians * range_window(light, distance)), 0.0f);
}

// Cosine-weighted about the normal. Without shadows the integral has a closed form, which every sample returns.
FN LightSample sample_hemisphere_light(GpuLight light, vec3 normal, vec2 u) {
    vec3 local = sample_cosine_hemisphere(u);
    vec3 direction = from_basis(basis_about(normal), local), up = unpack3(light.forward);
    float sky = !has(light.flags, LIGHT_CASTS_SHADOWS) ? 0.5f + 0.5f * dot(normal, up)
                : dot(direction, up) > 0.0f            ? 1.0f
                                                       : 0.0f;
    return light_sample(direction, FAR_AWAY,
                        lerp3(unpack3(light.position), unpack3(light.strength), sky) * (1.0f / local[2]), 0.0f);
}

FN LightSample sample_analytic_light(GpuLight light, vec3 position, vec3 normal, float softness, vec2 u) {
    LightSample sampled;
    if (light.kind == LIGHT_DIRECTIONAL)
        sampled = sample_directional_light(light, softness, u);
    else if (light.kind == LIGHT_POINT)
        sampled = sample_point_light(light, position, softness, u);
    else if (light.kind == LIGHT_HEMISPHERE || !WITH_SHAPED_LIGHTS)
        sampled = sample_hemisphere_light(light, normal, u);
    else
        sampled = sample_area_light(light, position, u);
    // As with a cone, a point light's radius softens its shadows and not its beam.
    if (WITH_SHAPED_LIGHTS && !is_null(light.profile)) {
        vec3 outward = light.kind == LIGHT_POINT ? position - unpack3(light.position) : -sampled.direction;
        sampled.lux *= profile_factor(light, unit_or(outward, unpack3(light.forward)));
    }
    if (!has(light.flags, LIGHT_CASTS_SHADOWS)) sampled.distance = 0.0f;
    return sampled;
}

#endif
