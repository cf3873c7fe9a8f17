// Kernel: adds up one of a probe's sums over its parts, in order.
#ifndef SHADERS_BAKE_JOIN_PROBE_PARTS_H
#define SHADERS_BAKE_JOIN_PROBE_PARTS_H

#include "shaders/layout/math.h"

STRUCT(JoinProbeArgs) {
    Float4s part_sums, sums;
    uint parts, sums_a_part;
};

FN void join_probe_parts(JoinProbeArgs args, uint index) {
    uint first = (index - index % args.sums_a_part) * args.parts + index % args.sums_a_part;
    vec4 sum = unpack4(AT(args.part_sums, first));
    for (uint part = 1u; part < args.parts; part++) sum += unpack4(AT(args.part_sums, first + part * args.sums_a_part));
    AT(args.sums, index) = pack4(sum);
}

#endif
