// Kernel: adds some paths to a probe's spherical harmonics. A probe holds all light but the direct light of analytic
// lights.
//
// Each sample is that of a small diffuse surface with a random normal. Over all normals, such a surface takes light
// from every direction alike, and it samples emitters and the environment as any other surface does.
#ifndef SHADERS_BAKE_BAKE_PROBES_H
#define SHADERS_BAKE_BAKE_PROBES_H

#include "shaders/bake/probe_args.h"
#include "shaders/sampling/warps.h"

FN void add_to_sum(ProbeArgs args, uint at, vec4 value) {
    AT(args.sums, at) = pack4(unpack4(AT(args.sums, at)) + value);
}

FN uint direction_bin(vec3 direction) {
    uint bin = 0u;
    for (int axis = 0; axis < 3; axis++)
        bin = 3u * bin + (direction[axis] < -0.35f ? 0u : direction[axis] > 0.35f ? 2u : 1u);
    return bin;
}

FN void add_to_probe(ProbeArgs args, uint index, vec3 direction, float distance, vec3 light) {
    ShBasis basis = sh_basis(direction);
    for (uint i = 0u; i < to_uint(SH_COEFFICIENTS); i++)
        add_to_sum(args, PROBE_SUMS * index + i, with_w(light * basis.of[i], 0.0f));
    uint bin = PROBE_SUMS * index + to_uint(SH_COEFFICIENTS) + 2u * direction_bin(direction);
    add_to_sum(args, bin, with_w(light, 0.0f));
    add_to_sum(args, bin + 1u, with_w(direction, 1.0f / distance) * luminance(light));
}

FN void bake_probes(ProbeArgs args, uint index) {
    SceneAddress scene = args.scene;
    vec3 position = xyz(unpack4(AT(args.places, index)));
    uint rays = 0u, light_samples = light_sample_count(scene, LIGHT_SAMPLES_INDIRECT);
    for (uint number = args.first_sample; number < args.end_sample; number++) {
        Sampler rng = sampler_for(hash32(hash32(args.seed) ^ ~AT(args.numbers, index)), 0u, 0u, number, 0u);
        // The path's direction is drawn first, so that those are evenly spread, and then a normal that could give it.
        vec3 direction = sample_sphere(sample_2d(rng, DIM_DIRECTION));
        ShadingPoint sp = {position, direction, direction, NONE};
        sp.normal = bsdf_sample(white_bsdf(sp), direction, sample_2d(rng, DIM_POSITION), LOBE_DIFFUSE).direction;
        sp.geometric_normal = sp.normal;

        for (uint i = analytic_sample_count(scene, LIGHT_SAMPLES_INDIRECT); i < light_samples; i++) {
            LightSample light = sample_light(scene, sp, i, LIGHT_SAMPLES_INDIRECT, rng);
            vec3 reflected = light.lux * diffuse_response(sp, light);
            if (largest(reflected) > 0.0f)
                add_to_probe(args, index, light.direction, light.distance,
                             reflected * trace_shadow(scene, sp, 0.0f, light, REF(rays)));
        }
        Path path = path_from(sp, rng, args.bounces, false);
        path.cache = args.cache;
        float pdf = bsdf_pdf(white_bsdf(sp), sp.normal, direction, LOBE_DIFFUSE);
        BsdfSample bounce = {direction, splat3(1.0f), maxf(pdf, MIN_BSDF_PDF)};
        add_to_probe(args, index, direction, FAR_AWAY, path_trace(scene, REF(path), bounce, MASK_SHADOW));
        rays += path.rays;
    }
    count_rays(scene, index, rays);
}

#endif
