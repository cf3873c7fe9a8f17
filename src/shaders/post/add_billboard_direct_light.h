// Kernel: adds to each lit billboard the direct light that no probes hold, with its shadows.
//
// Lights are sampled for a surface, so the upper and the lower half of the sphere take turns. All billboards have the
// same random numbers in every frame, so that they neither flicker nor differ from their neighbours.
#ifndef SHADERS_POST_ADD_BILLBOARD_DIRECT_LIGHT_H
#define SHADERS_POST_ADD_BILLBOARD_DIRECT_LIGHT_H

#include "shaders/light/light_sampling.h"
#include "shaders/light/shadow_rays.h"
#include "shaders/light/sky.h"
#include "shaders/post/billboard_light.h"

#define BILLBOARD_SAMPLE_BITS 4u
#define BILLBOARD_SAMPLES (1u << BILLBOARD_SAMPLE_BITS)

// For a sky that sample_light() leaves out.
FN LightSample sample_sky_evenly(SceneAddress scene, vec2 u) {
    vec3 direction = sample_cone(vec3(0.0f, 1.0f, 0.0f), 2.0f, u);
    vec3 nits = clouded(scene, direction, environment_bilinear(THE(scene).environment, direction), 1.0f);
    return light_sample(direction, FAR_AWAY, nits * (4.0f * PI), 0.0f);
}

// The mean over all normals of what a sample gives. A hemisphere light's is that over the two that face up and down.
FN float mean_response(SceneAddress scene, LightSample light, float side) {
    float cosine = light.direction[1] * side;
    if (is_hemisphere_light(scene, light)) return cosine * (0.5f / PI);
    return (light.direction[1] >= 0.0f) == (side > 0.0f) ? 0.25f / PI : 0.0f;
}

FN void add_billboard_direct_light(BillboardLightArgs args, uint index) {
    SceneAddress scene = args.scene;
    BillboardLight billboard = AT(args.billboards, index);
    bool by_probes = AT(args.view, 0).reads_bake != 0u && !is_null(THE(scene).probe_volumes);
    bool traces_sky = !by_probes && AT(args.view, 0).traces_sky != 0u;
    uint count = traces_sky ? light_sample_count(scene, LIGHT_SAMPLES_PRIMARY)
                            : analytic_sample_count(scene, LIGHT_SAMPLES_PRIMARY);
    uint turns = count + (traces_sky && is_null(THE(scene).environment.cdf) ? 1u : 0u);
    uint samples = traces_sky || has(THE(scene).flags, SCENE_HAS_STOCHASTIC_LIGHTS) ? BILLBOARD_SAMPLES : 1u;

    vec3 sum = unpack3(billboard.light);
    if (!by_probes && !traces_sky) sum += constant_sky_irradiance(scene, ALL_NORMALS);
    for (uint i = 0u; i < 2u * samples * turns; i++) {
        uint number = i / (2u * samples);
        float side = (i & 1u) == 0u ? 1.0f : -1.0f;
        ShadingPoint sp = {unpack3(billboard.position), vec3(0.0f, side, 0.0f), vec3(0.0f, side, 0.0f), NONE};
        Sampler rng = sampler_for(0u, 0u, 0u, (i >> 1) % samples, BILLBOARD_SAMPLE_BITS);
        LightSample light = number < count ? sample_light(scene, sp, number, LIGHT_SAMPLES_PRIMARY, rng)
                                           : sample_sky_evenly(scene, sample_2d(rng, DIM_DIRECTION));
        vec3 added = light.lux * (mean_response(scene, light, side) / to_float(samples));
        if (!(largest(added) > 0.0f)) continue;
        if (light.distance > 0.0f)
            added *= transmittance_to_light(scene, sp.origin, light.direction, light.distance, light.bulb_radius);
        sum += added;
    }
    AT(args.billboards, index).light = pack3(sum);
}

#endif
