// What the denoiser's kernels share. It is an a-trous filter that follows a graph of neighbours, not rows and columns,
// so it crosses charts and objects, and never a wall. At each scale it removes the detail that the variance would
// explain.
//
// Dammertz et al., "Edge-Avoiding A-Trous Wavelet Transform for fast Global Illumination Filtering", 2010.
// Schied et al., "Spatiotemporal Variance-Guided Filtering", 2017, for carrying the variance through it.
#ifndef SHADERS_BAKE_ATROUS_H
#define SHADERS_BAKE_ATROUS_H

#include "shaders/bake/texel.h"

STRUCT(DenoiseArgs) {
    DenoiserFeatureArray features;
    NeighborsArray neighbors, wider_neighbors;
    Float4s pass, smoothed;
    Float4s energies;     // Of the detail along each axis, and then what noise alone would give.
    float rate;           // The most that a neighbour's share can be.
    float tolerance;      // Detail with up to this many times the energy of noise is taken for noise.
    float edge_tolerance; // The same with a neighbour on one side only, where smoothing flattens slopes.
    uint padding;
};

#endif
