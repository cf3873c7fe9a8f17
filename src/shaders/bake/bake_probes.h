// Kernel: adds some paths to a probe's sums. A probe holds all light but that which comes straight from analytic
// lights.
//
// Each sample is that of a small diffuse surface with a random normal. Over all normals, such a surface takes light
// from every direction alike; and it can sample emitters and the sky as any other surface does.
#ifndef SHADERS_BAKE_BAKE_PROBES_H
#define SHADERS_BAKE_BAKE_PROBES_H

#include "shaders/bake/probe_args.h"
#include "shaders/sampling/warps.h"

FN void add_to_probe(ProbeArgs args, uint index, vec3 direction, vec3 light) {
    Harmonics harmonics = harmonics_at(direction);
    for (uint i = 0u; i < to_uint(HARMONICS); i++) {
        uint at = to_uint(HARMONICS) * index + i;
        AT(args.sums, at) = pack4(unpack4(AT(args.sums, at)) + with_w(light * harmonics.of[i], 0.0f));
    }
}

FN void bake_probes(ProbeArgs args, uint index) {
    SceneAddress scene = args.scene;
    vec3 position = xyz(unpack4(AT(args.places, index)));
    uint rays = 0u, slots = light_slots(scene, LIGHT_SAMPLES_INDIRECT);
    for (uint number = args.first_sample; number < args.end_sample; number++) {
        Sampler rng = sampler_for(hash32(hash32(args.seed) ^ ~AT(args.numbers, index)), 0u, 0u, number, 0u);
        // The path's direction is drawn first, so that those are evenly spread, and then a normal that could give it.
        vec3 direction = sample_sphere(sample_2d(rng, DIM_DIRECTION));
        ShadingPoint sp = {position, direction, direction, NONE};
        sp.normal = sample_diffuse(sp, sample_2d(rng, DIM_POSITION));
        sp.geometric_normal = sp.normal;

        for (uint slot = analytic_light_slots(scene, LIGHT_SAMPLES_INDIRECT); slot < slots; slot++) {
            Beam beam = sample_light(scene, sp, slot, LIGHT_SAMPLES_INDIRECT, rng).beam;
            vec3 sent = beam.lux * diffuse_response(sp, beam);
            if (largest(sent) > 0.0f)
                add_to_probe(args, index, beam.direction, sent * trace_shadow(scene, sp, 0.0f, beam, REF(rays)));
        }
        Path path = path_from(sp, rng, args.bounces, false);
        path.cache = args.cache;
        Bounce bounce = {direction, maxf(diffuse_pdf(sp, direction), 1e-6f)};
        add_to_probe(args, index, direction, path_trace(scene, REF(path), bounce, MASK_SHADOW));
        rays += path.rays;
    }
    count_rays(scene, index, rays);
}

#endif
