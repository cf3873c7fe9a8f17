// The sky that a ray finds, under whatever weather there is.
#ifndef SHADERS_LIGHT_SKY_H
#define SHADERS_LIGHT_SKY_H

#include "shaders/light/environment.h"
#include "shaders/light/procedural_background.h"
#include "shaders/light/weathered_sky.h"

// How many steps a ray takes through the clouds.
#define CAMERA_CLOUD_STEPS 20
#define MIRROR_CLOUD_STEPS 4

// For a path's ray, times its MIS weight. A reflection shows the background without its sun, since the directional
// light has a highlight of its own.
FN vec3 sky_radiance(SceneAddress scene, Ray ray, float pdf) {
    bool is_seen = ray.mask == MASK_VISIBLE;
    vec4 clear = is_seen && THE(scene).background.shown != 0u && is_null(THE(scene).environment.cdf)
                     ? with_w(background_gradient(THE(scene).background, ray.direction), 1.0f)
                     : environment_with_mis(THE(scene).environment, ray.direction, pdf);
    if (!has_weather(scene) || !is_seen) return clouded(scene, ray.direction, xyz(clear), clear[3]);
    return weathered_sky(scene, ray.origin, ray.direction, xyz(clear), splat3(0.0f), clear[3], MIRROR_CLOUD_STEPS);
}

FN vec3 sky_for_camera(SceneAddress scene, Ray ray) {
    vec3 clear = THE(scene).background.shown != 0u ? background_radiance(THE(scene).background, ray.direction)
                                                   : environment_bilinear(THE(scene).environment, ray.direction);
    vec3 disc = sun_disc(THE(scene).environment, ray.direction);
    if (!has_weather(scene)) return clear + disc;
    return weathered_sky(scene, ray.origin, ray.direction, clear, disc, 1.0f, CAMERA_CLOUD_STEPS);
}

// The unshadowed irradiance / pi of a sky that has no image.
FN vec3 constant_sky_irradiance(SceneAddress scene, vec3 normal) {
    if (!has_weather(scene)) return constant_environment_irradiance(THE(scene).environment, normal);
    return lerp3(unpack3(THE(scene).environment.ground) * unpack3(WEATHER(scene).ground_weight),
                 unpack3(WEATHER(scene).sky_nits), 0.5f + 0.5f * normal[1]);
}

#endif
