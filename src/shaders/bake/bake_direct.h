// Kernel: adds some samples of the direct light of analytic lights to a texel's sums.
#ifndef SHADERS_BAKE_BAKE_DIRECT_H
#define SHADERS_BAKE_BAKE_DIRECT_H

#include "shaders/bake/texel.h"

FN void bake_direct(TexelArgs args, uint index) {
    SceneAddress scene = args.scene;
    TexelWork work = texel_work(args, index, 0u);
    uint at = BAKE_PASSES * index, slots = analytic_sample_count(scene, LIGHT_SAMPLES_PRIMARY), rays = 0u;
    vec4 lights = unpack4(AT(args.sums, at + PASS_DIRECT)), toward = unpack4(AT(args.sums, at + PASS_DIRECT_DIRECTION));
    if (bakes_groups(args)) clear_group_sums();
    for (uint number = args.first_sample; number < args.end_sample; number++) {
        Sampler rng = sampler_at_index(work.first, number);
        SampleOrigin start = sample_origin(args, work.texel, rng);
        LightSum sum = no_light_sum();
        for (uint slot = 0u; slot < slots; slot++) {
            LightSample light = sample_light(scene, start.sp, slot, LIGHT_SAMPLES_PRIMARY, rng);
            vec3 sent = light.lux * diffuse_response(start.sp, light);
            if (!(largest(sent) > 0.0f) || has(AT(THE(scene).lights, light.index).flags, LIGHT_MIXED)) continue;
            sent *= trace_shadow(scene, start.sp, start.terminator_offset, light, REF(rays));
            sum = light_sum_add(sum, sent, light.direction);
            if (bakes_groups(args)) add_to_group(light.group, sent, light.direction);
        }
        if (bakes_groups(args)) end_group_sample(args, index, PASS_DIRECT, PASS_DIRECT_DIRECTION);
        lights += pass_term(sum.light);
        toward += pass_term(sum.direction);
    }
    AT(args.sums, at + PASS_DIRECT) = pack4(lights);
    AT(args.sums, at + PASS_DIRECT_DIRECTION) = pack4(toward);
    count_rays(scene, index, rays);
}

#endif
