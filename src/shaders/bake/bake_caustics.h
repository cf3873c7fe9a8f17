// Kernel: adds the caustics at a texel to the sums of its paths, once those are complete.
#ifndef SHADERS_BAKE_BAKE_CAUSTICS_H
#define SHADERS_BAKE_BAKE_CAUSTICS_H

#include "shaders/bake/texel.h"

// What `paths` sums become when an independent estimate is added to their mean. `estimates` has CAUSTIC_SAMPLES terms.
FN vec4 add_estimate(vec4 sums, float paths, vec4 estimates) {
    vec4 means = estimates * (1.0f / to_float(CAUSTIC_SAMPLES));
    vec3 mean = xyz(means);
    float variance = maxf(means[3] - dot(mean, mean), 0.0f) / to_float(CAUSTIC_SAMPLES - 1u);
    return sums +
           with_w(mean * paths, 2.0f * dot(xyz(sums), mean) + paths * (dot(mean, mean) + (paths - 1.0f) * variance));
}

#define KERNEL_IS_HOT
FN void bake_caustics(TexelArgs args, uint index) {
    Sampler first = texel_sampler(args, index, 2u);
    ShadingPoint middle = sample_origin(args, index, first).sp;
    middle.origin = splat3(0.0f);
    for (uint i = 0u; i < 4u; i++) middle.origin += unpack3(AT(args.disks, 4u * index + i).origin) * 0.25f;
    GatheredBeams gathered =
        gather_beams(args.caustics, middle, AT(args.texels, index).size, sample_2d(first, DIM_LIGHT_CHOICE)[0]);
    if (gathered.light == 0.0f) return;

    uint at = BAKE_PASSES * index, rays = 0u;
    vec4 light = pass_term(splat3(0.0f)), toward = light;
    for (uint i = 0u; i < CAUSTIC_SAMPLES; i++) {
        ShadingPoint sp = sample_origin(args, index, sampler_at_index(first, i)).sp;
        CausticSample found =
            sample_caustic(args.scene, args.caustics, sp, gathered.light, gathered.chosen[i], REF(rays));
        light += pass_term(found.light);
        toward += pass_term(found.direction * luminance(found.light));
    }
    float paths = to_float(AT(args.texels, index).paths);
    AT(args.sums, at + PASS_INDIRECT) = pack4(add_estimate(unpack4(AT(args.sums, at + PASS_INDIRECT)), paths, light));
    AT(args.sums, at + PASS_OTHER_DIRECTION) =
        pack4(add_estimate(unpack4(AT(args.sums, at + PASS_OTHER_DIRECTION)), paths, toward));
    count_rays(args.scene, index, rays);
}

#endif
