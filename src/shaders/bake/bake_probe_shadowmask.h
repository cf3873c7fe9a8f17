// Kernel: adds some samples to one channel of a probe's shadowmask. It has one sum for each probe.
#ifndef SHADERS_BAKE_BAKE_PROBE_SHADOWMASK_H
#define SHADERS_BAKE_BAKE_PROBE_SHADOWMASK_H

#include "shaders/bake/probe_args.h"
#include "shaders/bake/shadowmask.h"

FN void bake_probe_shadowmask(ProbeArgs args, uint index) {
    SceneAddress scene = args.scene;
    vec3 up = vec3(0.0f, 1.0f, 0.0f);
    ShadingPoint sp = {xyz(unpack4(AT(args.places, index))), up, up, NONE};
    // A probe that is out of range still lights the points of its cells that are within it.
    uint chosen = light_of_channel(scene, args.shadowmask_channel, sp.origin, FAR_AWAY), rays = 0u;
    if (chosen == NONE) return;

    vec4 sums = unpack4(AT(args.sums, index));
    for (uint number = args.first_sample; number < args.end_sample; number++) {
        Sampler rng = sampler_for(hash32(hash32(args.seed) ^ AT(args.numbers, index)), 0u, 0u, number, 0u);
        LightSample light = sample_chosen_light(scene, sp, chosen, 1.0f, sample_2d(rng, DIM_LIGHT));
        ShadingPoint facing = {sp.origin, light.direction, light.direction, NONE};
        sums += mask_term(luminance(light.lux), trace_shadow(scene, facing, 0.0f, light, REF(rays)));
    }
    AT(args.sums, index) = pack4(sums);
    count_rays(scene, index, rays);
}

#endif
