// Kernel: adds some paths to a probe's sums. A probe holds all light but that which comes straight from lamps.
//
// Each sample is that of a small matt surface with a random normal. Over all normals, such a surface takes light from
// every direction alike; and it can sample emitters and the sky as any other surface does.
#ifndef KERNELS_GATHER_PROBES_H
#define KERNELS_GATHER_PROBES_H

#include "kernels/probe_work.h"

FN void add_to_probe(ProbeArgs args, uint index, vec3 direction, vec3 light) {
    Harmonics harmonics = harmonics_at(direction);
    for (uint i = 0u; i < to_uint(HARMONICS); i++) {
        uint at = to_uint(HARMONICS) * index + i;
        AT(args.sums, at) = pack4(unpack4(AT(args.sums, at)) + with_w(light * harmonics.of[i], 0.0f));
    }
}

FN void gather_probes(ProbeArgs args, uint index) {
    SceneAddress scene = args.scene;
    vec3 position = xyz(unpack4(AT(args.places, index)));
    uint rays = 0u, slots = light_slots(scene, LAMPS_IN_BOUNCE);
    for (uint number = args.first_sample; number < args.end_sample; number++) {
        Dice dice = dice_for(hash32(hash32(args.seed) ^ ~AT(args.numbers, index)), 0u, 0u, number, 0u);
        // The path's direction is drawn first, so that those are evenly spread, and then a normal that could give it.
        vec3 direction = on_sphere(draw(dice, DRAW_DIRECTION));
        Spot spot = {position, direction, direction, NONE};
        spot.normal = sample_matt(spot, draw(dice, DRAW_POSITION));
        spot.face = spot.normal;

        for (uint slot = lamp_slots(scene, LAMPS_IN_BOUNCE); slot < slots; slot++) {
            Beam beam = sample_light(scene, spot, slot, LAMPS_IN_BOUNCE, dice).beam;
            vec3 sent = beam.lux * matt_response(spot, beam);
            if (largest(sent) > 0.0f)
                add_to_probe(args, index, beam.direction, sent * unshadowed(scene, spot, 0.0f, beam, REF(rays)));
        }
        Path path = path_from(spot, dice, args.bounces, false);
        path.patches = args.patches;
        Bounce bounce = {direction, maxf(matt_density(spot, direction), 1e-6f)};
        add_to_probe(args, index, direction, path_gather(scene, REF(path), bounce, MASK_BLOCKS));
        rays += path.rays;
    }
    count_rays(scene, index, rays);
}

#endif
