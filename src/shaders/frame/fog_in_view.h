// The environment's fog and the weather's, as a view has them.
#ifndef SHADERS_FRAME_FOG_IN_VIEW_H
#define SHADERS_FRAME_FOG_IN_VIEW_H

#include "shaders/frame/camera.h"
#include "shaders/light/weathered_sky.h"

// Their radiance and their opacity, up to a distance along a camera's ray.
FN vec4 fog_in_view(SceneAddress scene, View view, Ray ray, float distance) {
    float opacity = fog_along(view.fog, view.origin.y + ray.origin[1], ray.direction[1], distance);
    if (!has_weather_fog(scene)) return with_w(unpack3(view.fog.nits), opacity);
    Uints map = WEATHER(scene).shelter_map;
    vec3 nits = unpack3(WEATHER(scene).fog_nits);
    float start;
    if (view.orthographic != 0u) { // It may stand anywhere behind the scene.
        vec3 low = unpack3(WEATHER(scene).low) - ray.origin, high = unpack3(WEATHER(scene).high) - ray.origin;
        start = clampf(dot(min3(low * ray.direction, high * ray.direction), splat3(1.0f)), 0.0f, distance);
    } else {
        start = distance_to_open_air(scene, ray.origin, ray.direction, distance);
        nits *= daylight_in_air(map, distance);
    }
    float added = weather_fog_opacity(scene, distance - start), both = lerp(opacity, 1.0f, added);
    return with_w(lerp3(unpack3(view.fog.nits), nits, added / maxf(both, 1e-20f)), both);
}

// What the weather's fog makes of light that a point in the open reflects, from `distance` away. The sky has had its
// fog.
FN vec3 fogged_reflection(SceneAddress scene, Float3 eye, vec3 point, float distance, vec3 nits) {
    Uints map = WEATHER(scene).shelter_map;
    if (distance >= FAR_AWAY || !is_unsheltered(map, point)) return nits;
    float before = length(point - unpack3(eye));
    float opacity = weather_fog_opacity(scene, sqrtf(distance * (distance + 2.0f * before)));
    return lerp3(nits, unpack3(WEATHER(scene).fog_nits) * daylight_in_air(map, before + distance), opacity);
}

#endif
