// Kernel: adds some paths to a texel's sums, in order, so that they do not depend on how samples are shared out.
#ifndef KERNELS_GATHER_PATHS_H
#define KERNELS_GATHER_PATHS_H

#include "kernels/path.h"
#include "kernels/texel.h"

#define KERNEL_IS_HOT
FN void gather_paths(TexelArgs args, uint index) {
    SceneAddress scene = args.scene;
    if (has(AT(args.guides, index).flags, TEXEL_IDLE)) return;
    uint at = LAYERS * index, rays = 0u;
    vec4 glow = unpack4(AT(args.sums, at + LAYER_GLOW)), bounced = unpack4(AT(args.sums, at + LAYER_BOUNCED));
    vec4 toward = unpack4(AT(args.sums, at + LAYER_OTHER_TOWARD));
    Dice first = texel_dice(args, index, 1u);

    // A texel or a patch samples emitters and the sky itself, before its path sets out.
    bool looks_first = light_slots(scene, LAMPS_IN_BOUNCE) > lamp_slots(scene, LAMPS_IN_BOUNCE);

    // One loop over vertices, not one over paths round another: a GPU lane whose path ends starts its next at once.
    Spot nowhere = {splat3(0.0f), splat3(0.0f), splat3(0.0f), NONE};
    Path path = path_from(nowhere, first, 0u, false);
    path.alive = false;
    vec3 first_direction = splat3(0.0f);
    Gathered sum = nothing_gathered();
    uint begun = args.first_sample;
    WHILE_IN_STEP(path.alive || begun < args.end_sample) {
        bool stays = !path.alive && looks_first;
        if (!path.alive) {
            Dice dice = dice_of_sample(first, begun++);
            rays += path.rays;
            path = path_from(args.of_patches != 0u ? sample_patch(args, index, dice)
                                                   : sample_start(args, index, dice).spot,
                             dice, args.bounces, false);
            path.patches = args.patches;
            sum = nothing_gathered();
        }
        if (!stays) {
            bool setting_out = path.bounces_left == args.bounces;
            Bounce bounce = matt_bounce(path.spot, path.dice);
            if (setting_out) first_direction = bounce.direction;
            sum = gathered_with(sum, path_advance(scene, REF(path), bounce.direction, bounce.density, MASK_BLOCKS),
                                first_direction);
            if (setting_out) {
                glow += layer_term(sum.light);
                sum.light = splat3(0.0f);
            }
        }
        if (path.alive) {
            Gathered found = path_look(scene, REF(path), !stays);
            sum = stays ? found : gathered_with(sum, found.light, first_direction);
        }
        if (path.alive) continue;
        bounced += layer_term(sum.light);
        toward += layer_term(sum.toward);
    }
    AT(args.sums, at + LAYER_GLOW) = pack4(glow);
    AT(args.sums, at + LAYER_BOUNCED) = pack4(bounced);
    AT(args.sums, at + LAYER_OTHER_TOWARD) = pack4(toward);
    count_rays(scene, index, rays + path.rays);
}

#endif
