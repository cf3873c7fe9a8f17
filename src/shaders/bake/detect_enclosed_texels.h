// Kernel: how roomy the space is in which a blocked texel lies.
//
// The mean step of a random walk in a hollow is four times its volume over its area, wherever the walk starts and
// however the faces are wound: 0.4 m inside a thick wall, 0.7 m in a crate, and 1.3 m in the smallest room.
#ifndef SHADERS_BAKE_DETECT_ENCLOSED_TEXELS_H
#define SHADERS_BAKE_DETECT_ENCLOSED_TEXELS_H

#include "shaders/bake/texel.h"

#define SOUNDING_WALKS 8u
#define SOUNDING_STEPS 6u
#define ROOMY_STRIDE 0.85f // Metres.
#define LONGEST_STRIDE 6.0f

FN bool is_cramped(SceneAddress scene, SurfaceInteraction surface, uint seed, INOUT(uint) rays) {
    float wanted = ROOMY_STRIDE * to_float(SOUNDING_WALKS * SOUNDING_STEPS);
    for (uint number = 0u; number < SOUNDING_WALKS && wanted > 0.0f; number++) {
        Walk walk = walk_from(surface);
        Sampler rng = sampler_for(seed, 0u, 0u, number, 0u);
        // The first step is not counted: next to a wall it is short in any room.
        for (uint taken = 0u; taken <= SOUNDING_STEPS && walk.stride < FAR_AWAY; taken++) {
            walk = walk_on(scene, walk, rng);
            rng = sampler_next_vertex(rng);
            DEREF(rays) += 1u;
            if (walk.stride == FAR_AWAY)
                wanted -= LONGEST_STRIDE + ROOMY_STRIDE * to_float(SOUNDING_STEPS - taken);
            else if (taken > 0u)
                wanted -= minf(walk.stride, LONGEST_STRIDE);
        }
    }
    return wanted > 0.0f;
}

// A texel that was moved from a room into a cramped place was misled by a solid that is wound inside out, and goes
// back.
FN void detect_enclosed_texels(TexelArgs args, uint index) {
    TexelSample texel = AT(args.texels, index);
    uint flags = AT(args.features, index).flags, rays = 0u;
    if (!has(flags & texel.neighbours, TEXEL_BLOCKED) && !has(flags, TEXEL_MOVED)) return;

    uint places = has(flags, TEXEL_MOVED) && !has(texel.flags, TEXEL_COVERED) ? 2u : 1u, cramped = 0u;
    while (cramped < places) {
        SurfaceInteraction surface = surface_of(args.scene, cramped == 0u ? texel.center : texel.first_center, flags);
        if (!is_cramped(args.scene, surface, texel.index, REF(rays))) break;
        cramped++;
    }
    if (cramped == places) {
        AT(args.features, index).flags = flags | TEXEL_CRAMPED;
    } else if (cramped == 1u) {
        AT(args.texels, index).center = texel.first_center;
        AT(args.features, index).flags = texel.flags;
    }
    count_rays(args.scene, index, rays);
}

#endif
