// What the denoiser's kernels share. It is an a-trous filter that follows a graph of neighbours, not rows and columns,
// so it crosses charts and objects, and never a wall. At each scale it removes the detail that the variance would
// explain.
//
// Every device gives the same bits, so the memory budget may decide which of them runs it. For that the kernels only
// add and multiply, in a fixed order, and take no decision from a number so small that a GPU would flush it to zero.
//
// Dammertz et al., "Edge-Avoiding A-Trous Wavelet Transform for fast Global Illumination Filtering", 2010.
// Schied et al., "Spatiotemporal Variance-Guided Filtering", 2017, for carrying the variance through it.
#ifndef SHADERS_BAKE_ATROUS_H
#define SHADERS_BAKE_ATROUS_H

#include "shaders/bake/texel.h"

// On a variable: the operations that give it are not fused or reordered, as they never are in C.
#ifdef VULKAN
#define PRECISE precise
#else
#define PRECISE
#endif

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

FN float precise_dot(vec3 a, vec3 b) {
    PRECISE float sum = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    return sum;
}

#endif
