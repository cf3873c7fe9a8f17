// Kernel: adds some samples of ambient occlusion to a texel's first sum. That is the cosine-weighted share of its
// hemisphere in which nothing stands within a distance.
#ifndef SHADERS_BAKE_BAKE_OCCLUSION_H
#define SHADERS_BAKE_BAKE_OCCLUSION_H

#include "shaders/bake/texel.h"

FN void bake_occlusion(TexelArgs args, uint index) {
    vec4 sums = unpack4(AT(args.sums, BAKE_PASSES * index));
    Sampler first = texel_sampler(args, index, 3u);
    for (uint number = args.first_sample; number < args.end_sample; number++) {
        Sampler rng = sampler_at_index(first, number);
        ShadingPoint sp = sample_origin(args, index, rng).sp;
        vec3 direction = lambert_sample(sp.normal, sample_2d(rng, DIM_DIRECTION));
        if (dot(direction, sp.geometric_normal) < 0.0f) direction = mirrored(direction, sp.geometric_normal);
        sums += pass_term(splat3(luminance(transmittance(args.scene, sp.origin, direction, args.occlusion_distance))));
    }
    AT(args.sums, BAKE_PASSES * index) = pack4(sums);
    count_rays(args.scene, index, args.end_sample - args.first_sample);
}

#endif
