// Kernel: how good one candidate place for a probe is. It should be clear of surfaces, and not inside anything.
#ifndef KERNELS_JUDGE_PROBE_PLACES_H
#define KERNELS_JUDGE_PROBE_PLACES_H

#include "kernels/probe_work.h"

#define JUDGING_RAYS 24u
#define PROBE_CLEARANCE 0.12f // Of the spacing.

FN void judge_probe_places(ProbeArgs args, uint index) {
    uint candidate = index % PROBE_CANDIDATES;
    vec4 place = unpack4(AT(args.places, index / PROBE_CANDIDATES));
    vec3 position = candidate_place(place, candidate);
    float wanted = PROBE_CLEARANCE * place[3], clearance = wanted, inside = 0.0f;
    for (uint i = 0u; i < JUDGING_RAYS; i++) {
        vec3 direction = on_sphere(draw(dice_for(0u, 0u, 0u, i, 0u), DRAW_DIRECTION));
        float run_up = 0.1f * wanted; // So that a surface right through the place is found.
        Hit hit = feel(args.scene, position - direction * run_up, direction * (4.0f * place[3]));
        if (hit.part == NONE) continue;
        clearance = minf(clearance, hit.distance);
        if (is_inner_side(args.scene, surface_hit(args.scene, hit, direction))) inside += 1.0f / to_float(JUDGING_RAYS);
    }
    float strayed = length(position - xyz(place)) / place[3];
    AT(args.merits, index) = clearance / wanted - 4.0f * maxf(inside - 0.1f, 0.0f) - 0.3f * strayed;
    count_rays(args.scene, index, JUDGING_RAYS);
}

#endif
