// What the kernels that bake probes share.
#ifndef SHADERS_BAKE_PROBE_ARGS_H
#define SHADERS_BAKE_PROBE_ARGS_H

#include "shaders/bake/test_rays.h"
#include "shaders/integrator/path.h"

STRUCT(ProbeArgs) {
    SceneAddress scene;
    Uints numbers;                // Among all of the bake's probes.
    Float4s places;               // Position and spacing.
    Float4s sums;                 // SH_COEFFICIENTS a probe.
    Floats scores;                // PROBE_CANDIDATES a probe.
    IrradianceCacheAddress cache; // Or null.
    uint seed, bounces;
    uint first_sample, end_sample;
};

// A probe may stay at its grid point, or go toward one of the 26 round it.
#define PROBE_CANDIDATES 27u

FN vec3 candidate_place(vec4 place, uint candidate) {
    uint row = candidate / 3u, pass = candidate / 9u;
    vec3 way = vec3(to_float((candidate + 1u) % 3u), to_float((row + 1u) % 3u), to_float((pass + 1u) % 3u)) - 1.0f;
    return xyz(place) + way * (0.37f * place[3]);
}

#endif
