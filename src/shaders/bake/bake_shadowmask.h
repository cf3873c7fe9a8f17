// Kernel: adds some samples to one channel of a texel's shadowmask. Its sums take the place of the first four passes.
#ifndef SHADERS_BAKE_BAKE_SHADOWMASK_H
#define SHADERS_BAKE_BAKE_SHADOWMASK_H

#include "shaders/bake/shadowmask.h"
#include "shaders/bake/texel.h"

#define FETCH_REACH 2.0f // A point reads no texel that is more than this many away.

FN void bake_shadowmask(TexelArgs args, uint index) {
    SceneAddress scene = args.scene;
    SampleDisk disk = AT(args.disks, 4u * index);
    uint chosen = light_of_channel(scene, args.shadowmask_channel, unpack3(disk.origin),
                                   FETCH_REACH * AT(args.texels, index).size);
    if (chosen == NONE || !is_linked(scene, AT(THE(scene).lights, chosen), disk.instance)) return;

    uint at = BAKE_PASSES * index + (args.shadowmask_channel - 1u) % 4u, rays = 0u;
    vec4 sums = unpack4(AT(args.sums, at));
    Sampler first = texel_sampler(args, index, 3u);
    for (uint number = args.first_sample; number < args.end_sample; number++) {
        Sampler rng = sampler_at_index(first, number);
        SampleOrigin start = sample_origin(args, index, rng);
        LightSample light = sample_chosen_light(scene, start.sp, chosen, 1.0f, sample_2d(rng, DIM_LIGHT));
        if (!has(INSTANCE(scene, start.sp.instance).flags, INSTANCE_RECEIVES_SHADOWS)) light.distance = 0.0f;
        sums += mask_term(luminance(light.lux) * diffuse_response(start.sp, light),
                          trace_shadow(scene, start.sp, start.terminator_offset, light, REF(rays)));
    }
    AT(args.sums, at) = pack4(sums);
    count_rays(scene, index, rays);
}

#endif
