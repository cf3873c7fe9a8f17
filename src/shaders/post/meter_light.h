// Kernel: reads the light and the paint at a scattering of a view's pixels.
#ifndef SHADERS_POST_METER_LIGHT_H
#define SHADERS_POST_METER_LIGHT_H

#include "shaders/frame/fog_in_view.h"
#include "shaders/light/light_sampling.h"
#include "shaders/light/weathered_ground.h"

// All zeros where the pixel shows no surface that only reflects.
STRUCT(LightReading) {
    Float3 radiance, albedo;
    Float3 lamps, daylight; // The lux that each would give there with nothing in its way. Daylight is sun and sky.
    float distance;
};
DEVICE_ARRAY(LightReadings, LightReading, 4)

STRUCT(MeterLightArgs) {
    SceneAddress scene;
    ViewAddress view;
    VisibilityBuffer visibility;
    Float4s radiance;
    LightReadings readings;
    uint pixels, count; // The view's, and the readings'.
};

FN void meter_light(MeterLightArgs args, uint index) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    float place = (to_float(index) + to_float(hash32(index) >> 24) / 256.0f) / to_float(args.count);
    uint within = minu(to_uint(place * to_float(args.pixels)), args.pixels - 1u);
    uint pixel = (view.top + within / view.width) * view.frame_width + view.left + within % view.width;
    VisibilitySample visible = AT(args.visibility, pixel);
    if (visible.instance == NONE) return;
    Sampler rng = pixel_sampler(view, pixel, 0u);
    Hit hit = {visible.instance, visible.element, visible.distance, unpack2(visible.barycentrics)};
    Ray ray = camera_ray(view, pixel, ALL_POINTS, rng);
    SurfaceInteraction surface = surface_hit(scene, hit, ray.direction);
    TextureValues textures = sample_textures(scene, sharp_lookup(surface.at),
                                             TEXTURE_BIT(TEXTURE_BASE_COLOR) | TEXTURE_BIT(TEXTURE_EMISSION));
    if (has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_UNLIT)) return;
    vec3 radiance = xyz(unpack4(AT(args.radiance, pixel)));
    if (!(luminance(radiance) > 2.0f * luminance(emission_at(scene, surface.at, textures)))) return;

    vec3 lamps = splat3(0.0f), daylight = splat3(0.0f);
    uint count = light_sample_count(scene, LIGHT_SAMPLES_INDIRECT);
    bool samples_sky = !is_null(THE(scene).environment.cdf);
    if (!samples_sky)
        daylight =
            clouded(scene, surface.normal, environment_bilinear(THE(scene).environment, surface.normal), 1.0f) * PI;
    for (uint number = 0u; number < count; number++) {
        vec3 lux = sample_light(scene, shading_point_on(surface), number, LIGHT_SAMPLES_INDIRECT, rng).lux;
        if (number < THE(scene).directional_count || (samples_sky && number + 1u == count))
            daylight += lux;
        else
            lamps += lux;
    }
    // Snow and fog are white paint.
    vec3 albedo = xyz(base_color_at(scene, surface.at, textures));
    if (has_weathered_ground(scene))
        albedo = weathered_roughly(scene, surface, diffuse_bsdf(shading_point_on(surface), albedo)).diffuse_albedo;
    if (has_weather_fog(scene)) albedo = lerp3(albedo, splat3(1.0f), fog_in_view(scene, view, ray, hit.distance)[3]);
    LightReading reading = {pack3(radiance), pack3(albedo), pack3(lamps), pack3(daylight), visible.distance};
    AT(args.readings, index) = reading;
}

#endif
