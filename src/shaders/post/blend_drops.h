// Kernel: lays each pixel's drop over its radiance.
#ifndef SHADERS_POST_BLEND_DROPS_H
#define SHADERS_POST_BLEND_DROPS_H

#include "shaders/post/draw_drops.h"

STRUCT(BlendDropsArgs) {
    Drops drops;
    UintTable strongest;
    Float4s source, target; // They may be the same.
};

FN void blend_drops(BlendDropsArgs args, uint pixel) {
    uint strongest = AT(args.strongest, pixel);
    vec4 radiance = unpack4(AT(args.source, pixel));
    if (strongest != 0u) {
        vec3 nits = unpack3(AT(args.drops, strongest & ((1u << DROP_BITS) - 1u)).nits);
        radiance += (with_w(nits, 1.0f) - radiance) * (to_float(strongest >> DROP_BITS) / OPAQUE_DROP);
    }
    AT(args.target, pixel) = pack4(radiance);
}

#endif
