// Kernel: how good one candidate place for a probe is. It should be clear of surfaces, and not inside anything.
#ifndef SHADERS_BAKE_SCORE_PROBE_POSITIONS_H
#define SHADERS_BAKE_SCORE_PROBE_POSITIONS_H

#include "shaders/bake/probe_args.h"
#include "shaders/sampling/warps.h"

#define SCORING_RAYS 24u
#define PROBE_CLEARANCE 0.12f // Of the spacing.

FN void score_probe_positions(ProbeArgs args, uint index) {
    uint candidate = index % args.candidates, probe = index / args.candidates;
    vec4 place = unpack4(AT(args.places, probe));
    vec3 position = candidate_place(place, candidate);
    float penalty = 0.3f * (length(position - xyz(place)) / place[3]);
    // The grid point has its score already, and usually no other place could beat it.
    if (args.candidates > 1u && (candidate == 0u || AT(args.scores, PROBE_CANDIDATES * probe) >= 1.0f - penalty))
        return;

    float wanted = PROBE_CLEARANCE * place[3], clearance = wanted, inside = 0.0f;
    for (uint i = 0u; i < SCORING_RAYS; i++) {
        vec3 direction = sample_sphere(sample_2d(sampler_for(0u, 0u, 0u, i, 0u), DIM_DIRECTION));
        float run_up = 0.1f * wanted; // So that a surface right through the place is found.
        Hit hit = trace_segment(args.scene, position - direction * run_up, direction * (4.0f * place[3]));
        if (hit.instance == NONE) continue;
        clearance = minf(clearance, hit.distance);
        if (is_inner_side(args.scene, surface_hit(args.scene, hit, direction))) inside += 1.0f / to_float(SCORING_RAYS);
    }
    AT(args.scores, PROBE_CANDIDATES * probe + candidate) =
        clearance / wanted - 4.0f * maxf(inside - 0.1f, 0.0f) - penalty;
    count_rays(args.scene, index, SCORING_RAYS);
}

#endif
