// Russian roulette: a path that carries little light is ended at random, and one that survives is weighted up, so the
// estimate stays unbiased.
//
// Arvo and Kirk, "Particle Transport and Image Synthesis", 1990.
#ifndef SHADERS_INTEGRATOR_RUSSIAN_ROULETTE_H
#define SHADERS_INTEGRATOR_RUSSIAN_ROULETTE_H

#include "shaders/layout/math.h"

// A path survives if it has this much throughput for each bounce that it has made, or else in proportion. So the first
// bounces, which carry most of the light, get little noise, and the later ones cost little.
#define THROUGHPUT_A_BOUNCE 0.25f

// Even between white walls, a path ends.
#define LONG_PATH 8u
#define MOST_SURVIVAL 0.97f

FN float survival_probability(vec3 throughput, uint bounces) {
    float survival = largest(throughput) / minf(THROUGHPUT_A_BOUNCE * to_float(bounces), 1.0f);
    return minf(survival, bounces > LONG_PATH ? MOST_SURVIVAL : 1.0f);
}

#endif
