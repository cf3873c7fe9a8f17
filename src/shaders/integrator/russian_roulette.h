// Russian roulette: a path that carries little light is ended at random, and one that survives is weighted up, so the
// estimate stays unbiased.
//
// Arvo and Kirk, "Particle Transport and Image Synthesis", 1990.
#ifndef SHADERS_INTEGRATOR_RUSSIAN_ROULETTE_H
#define SHADERS_INTEGRATOR_RUSSIAN_ROULETTE_H

#include "shaders/layout/math.h"

#define ROULETTE_THROUGHPUT 0.125f // A path with at least this throughput always survives.

FN float survival_probability(vec3 throughput) {
    return minf(largest(throughput) * (1.0f / ROULETTE_THROUGHPUT), 1.0f);
}

#endif
