// What the denoiser's kernels share. It is an a-trous filter that follows links, not rows and columns, so it crosses
// charts and objects, and never a wall. At each scale it takes from a texel the detail that noise would explain.
//
// Dammertz et al., "Edge-Avoiding A-Trous Wavelet Transform for fast Global Illumination Filtering", 2010.
// Rousselle et al., "Adaptive Rendering with Non-Local Means Filtering", 2012, for noise from two half estimates.
#ifndef KERNELS_DENOISE_H
#define KERNELS_DENOISE_H

#include "kernels/texel.h"

STRUCT(DenoiseArgs) {
    Guides guides;
    LinksArray links, longer_links;
    Float4s layer, smoothed;
    Float4s energies; // Of the detail along each axis, and then of the noise in it.
    float rate;       // The share that a neighbour gets.
    float tolerance;  // Detail with up to this many times the energy of noise is taken for noise.
};

// The sum of a texel's differences from its two neighbours on an axis. It is zero on an even slope.
FN vec4 detail_along(DenoiseArgs args, uint cell, uint axis) {
    vec4 centre = unpack4(AT(args.layer, cell)), detail = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    for (uint way = 2u * axis; way < 2u * axis + 2u; way++) {
        uint link = AT(args.links, cell).to[way];
        if (link != NONE) detail += unpack4(AT(args.layer, link >> 2)) - centre;
    }
    return detail;
}

#endif
