// Halos: a Gaussian glow round a point or spot light, which lets a camera see it.
#ifndef SHADERS_FRAME_LIGHT_HALOS_H
#define SHADERS_FRAME_LIGHT_HALOS_H

#include "shaders/frame/fog.h"
#include "shaders/light/weathered_sky.h"

#define HALO_REACH 3.0f // In radii. A halo has faded to a ten-thousandth there.

// What they add along a ray that ends at `ray.far`. Its start is `height` above the world's origin.
FN vec3 halos_along(SceneAddress scene, Ray ray, Fog fog, float height) {
    BoxNodes tree = THE(scene).halo_tree;
    if (is_null(tree)) return splat3(0.0f); // As a `?:` below, lavapipe 26 would read through the null.
    vec3 sum = splat3(0.0f), inverse = inverse_direction(ray.direction);
    for (uint at = 0u; at != NONE;) {
        BoxNode node = AT(tree, at);
        bool crossed = box_is_crossed(node, ray.origin, inverse, 0.0f, ray.far);
        at = next_box(node, crossed);
        if (!crossed || !is_leaf_box(node)) continue;
        vec3 to_light = unpack3(AT(THE(scene).lights, node.item).position) - ray.origin;
        float along = dot(to_light, ray.direction), radius = AT(THE(scene).lights, node.item).halo_radius;
        if (along < 0.0f || along > ray.far + radius) continue;
        float gap = length(to_light - ray.direction * minf(along, ray.far));
        float fog_transmittance = 1.0f - fog_along(fog, height, ray.direction[1], along);
        if (has_weather_fog(scene)) fog_transmittance *= 1.0f - weather_fog_opacity(scene, along);
        sum += unpack3(AT(THE(scene).lights, node.item).strength) * (expf(-square(gap / radius)) * fog_transmittance);
    }
    return sum * (0.25f / PI);
}

#endif
