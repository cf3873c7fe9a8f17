// Kernel: adds the sums of a texel's parts to its own, in order, and clears them. Its first part does that for all.
#ifndef SHADERS_BAKE_JOIN_PARTS_H
#define SHADERS_BAKE_JOIN_PARTS_H

#include "shaders/bake/texel.h"

STRUCT(JoinArgs) {
    TexelParts parts;
    Float4s part_sums, sums;
    TexelSamples texels;
    uint part_count, texel_count, layers;
    uint of_paths; // Or else of the analytic lights.
};

FN void join_parts(JoinArgs args, uint index) {
    TexelPart part = AT(args.parts, index);
    if (first_sample_of(part) != 0u) return;
    uint end = index + 1u;
    while (end < args.part_count && AT(args.parts, end).texel == part.texel) end++;
    if (args.of_paths != 0u) AT(args.texels, part.texel).paths = part.samples;

    for (uint layer = 0u; layer < args.layers; layer++) {
        for (uint pass = 0u; pass < BAKE_PASSES; pass++) {
            if (is_of_lights(pass) == (args.of_paths != 0u)) continue;
            vec4 sum = pass_term(splat3(0.0f));
            for (uint i = index; i < end; i++) {
                uint at = BAKE_PASSES * (layer * args.part_count + i) + pass;
                sum += unpack4(AT(args.part_sums, at));
                AT(args.part_sums, at) = pack4(pass_term(splat3(0.0f)));
            }
            AT(args.sums, BAKE_PASSES * (layer * args.texel_count + part.texel) + pass) = pack4(sum);
        }
    }
}

#endif
