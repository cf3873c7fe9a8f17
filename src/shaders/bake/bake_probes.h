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

// Adds `weight` times a sample's light to the probe, and likewise its group sums to their groups.
FN void add_sample(ProbeArgs args, uint index, vec3 direction, float distance, vec3 light, vec3 weight) {
    add_to_probe(args, index, direction, distance, weight * light);
    if (!WITH_GROUPS || args.groups == 0u) return;
    FOR_EACH_LIT_GROUP add_to_probe(args, (1u + group) * args.layer_size + index, direction, distance,
                                    weight * group_sums[group].light);
    clear_group_sums();
}

// A surface whose diffuse lobe could have sampled the direction.
FN ShadingPoint facing_toward(vec3 position, vec3 direction, Sampler rng) {
    vec3 normal = lambert_sample(direction, sample_2d(rng, DIM_POSITION));
    ShadingPoint sp = {position, normal, normal, NONE};
    return sp;
}

// Turns a uniform direction into a guided one. Each face of a cube of directions follows the cell that faces that way.
FN BsdfSample guided_direction(PathGuideAddress guide, vec3 position, vec3 direction, Sampler rng) {
    uint facing = facing_of(direction), cell = guide_cell(guide, position, facing);
    BsdfSample sampled = {direction, splat3(1.0f), to_float(FACINGS) / (4.0f * PI)};
    if (cell == NONE) return sampled;
    GuideSample guided = guide_sample(guide, cell, position, sample_2d(rng, DIM_GUIDE));
    if (guided.guided) sampled.direction = guided.direction;
    float pdf = guided_pdf(guide, cell, position, sampled.direction, sampled.pdf);
    sampled.weight = splat3(facing_of(sampled.direction) == facing ? sampled.pdf / pdf : 0.0f);
    return sampled;
}

FN void bake_probes(ProbeArgs args, uint index) {
    SceneAddress scene = args.scene;
    uint probe = index / args.parts, first = index % args.parts * args.part_samples;
    vec3 position = xyz(unpack4(AT(args.places, probe)));
    uint rays = 0u, light_samples = light_sample_count(scene, LIGHT_SAMPLES_INDIRECT);
    if (WITH_GROUPS) clear_group_sums();
    for (uint number = first + args.first_sample; number < first + args.end_sample; number++) {
        Sampler rng = sampler_for(hash32(hash32(args.seed) ^ ~AT(args.numbers, probe)), 0u, 0u, number, 0u);
        // The path's direction is drawn first, so that those are evenly spread, and then a normal that could give it.
        vec3 direction = sample_sphere(sample_2d(rng, DIM_DIRECTION));
        ShadingPoint sp = facing_toward(position, direction, rng);
        for (uint i = analytic_sample_count(scene, LIGHT_SAMPLES_INDIRECT); i < light_samples; i++) {
            LightSample light = sample_light(scene, sp, i, LIGHT_SAMPLES_INDIRECT, rng);
            vec3 reflected = light.lux * diffuse_response(sp, light);
            if (!(largest(reflected) > 0.0f)) continue;
            if (WITH_GROUPS && args.groups != 0u) add_to_group(light.group, reflected, light.direction);
            add_sample(args, index, light.direction, light.distance, reflected,
                       trace_shadow(scene, sp, 0.0f, light, REF(rays)));
        }

        BsdfSample bounce = guided_direction(args.guide, position, direction, rng);
        Path path = path_from(facing_toward(position, bounce.direction, rng), rng, args.bounces);
        path.cache = args.cache;
        path.guide = args.guide;
        path.groups = args.groups;
        bounce.pdf = maxf(lambert_pdf(path.sp.normal, bounce.direction), MIN_BSDF_PDF);
        add_sample(args, index, bounce.direction, FAR_AWAY, path_trace(scene, REF(path), bounce), bounce.weight);
        rays += path.rays;
    }
    count_rays(scene, index, rays);
}

#endif
