// Kernel: how roomy the space is in which a blocked texel lies.
//
// The mean step of a random walk in a hollow is four times its volume over its area, wherever the walk starts and
// however the faces are wound: 0.4 m inside a thick wall, 0.7 m in a crate, and 1.3 m in the smallest room.
#ifndef KERNELS_SOUND_TEXELS_H
#define KERNELS_SOUND_TEXELS_H

#include "kernels/texel.h"

#define SOUNDING_WALKS 8u
#define SOUNDING_STEPS 6u
#define ROOMY_STRIDE 0.85f // Metres.
#define LONGEST_STRIDE 6.0f

FN void sound_texels(TexelArgs args, uint index) {
    Seed seed = AT(args.seeds, index);
    uint flags = AT(args.guides, index).flags, rays = 0u;
    if (!has(flags & seed.neighbours, TEXEL_BLOCKED)) return;

    Walk start = walk_from(surface_of(args.scene, seed.anchor, flags));
    float wanted = ROOMY_STRIDE * to_float(SOUNDING_WALKS * SOUNDING_STEPS);
    for (uint number = 0u; number < SOUNDING_WALKS && wanted > 0.0f; number++) {
        Walk walk = start;
        Dice dice = dice_for(seed.cell, 0u, 0u, number, 0u);
        // The first step is not counted: next to a wall it is short in any room.
        for (uint taken = 0u; taken <= SOUNDING_STEPS && walk.stride < FAR_AWAY; taken++) {
            walk = walk_on(args.scene, walk, dice);
            dice = next_dice(dice);
            rays++;
            if (walk.stride == FAR_AWAY)
                wanted -= LONGEST_STRIDE + ROOMY_STRIDE * to_float(SOUNDING_STEPS - taken);
            else if (taken > 0u)
                wanted -= minf(walk.stride, LONGEST_STRIDE);
        }
    }
    if (wanted > 0.0f) AT(args.guides, index).flags = flags | TEXEL_CRAMPED;
    count_rays(args.scene, index, rays);
}

#endif
