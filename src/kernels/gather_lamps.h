// Kernel: adds some samples of the direct light of lamps and suns to a texel's sums.
#ifndef KERNELS_GATHER_LAMPS_H
#define KERNELS_GATHER_LAMPS_H

#include "kernels/texel.h"

FN void gather_lamps(TexelArgs args, uint index) {
    SceneAddress scene = args.scene;
    if (has(AT(args.guides, index).flags, TEXEL_IDLE)) return;
    uint at = LAYERS * index, slots = lamp_slots(scene, LAMPS_IN_VIEW), rays = 0u;
    vec4 lamps = unpack4(AT(args.sums, at + LAYER_LAMPS)), toward = unpack4(AT(args.sums, at + LAYER_LAMPS_TOWARD));
    Dice first = texel_dice(args, index, 0u);
    for (uint number = args.first_sample; number < args.end_sample; number++) {
        Dice dice = dice_of_sample(first, number);
        Start start = sample_start(args, index, dice);
        Gathered sum = nothing_gathered();
        for (uint slot = 0u; slot < slots; slot++) {
            LightSample light = sample_light(scene, start.spot, slot, LAMPS_IN_VIEW, dice);
            vec3 sent = light.beam.lux * matt_response(start.spot, light.beam);
            if (!(largest(sent) > 0.0f) || has(AT(THE(scene).lamps, light.lamp).flags, LAMP_MIXED)) continue;
            sent *= unshadowed(scene, start.spot, start.bulge, light.beam, REF(rays));
            sum = gathered_with(sum, sent, light.beam.direction);
        }
        lamps += layer_term(sum.light);
        toward += layer_term(sum.toward);
    }
    AT(args.sums, at + LAYER_LAMPS) = pack4(lamps);
    AT(args.sums, at + LAYER_LAMPS_TOWARD) = pack4(toward);
    count_rays(scene, index, rays);
}

#endif
