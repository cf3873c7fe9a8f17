// What the kernels that bake probes share.
#ifndef SHADERS_BAKE_PROBE_ARGS_H
#define SHADERS_BAKE_PROBE_ARGS_H

#include "shaders/bake/test_rays.h"
#include "shaders/integrator/path.h"

// A probe's sums are its spherical harmonics, and then two for each of the 3 x 3 x 3 bins of directions from which its
// lobes are chosen: the light, and each direction and inverse distance times its luminance.
#define DIRECTION_BINS 27u
#define PROBE_SUMS (to_uint(SH_COEFFICIENTS) + 2u * DIRECTION_BINS)

STRUCT(ProbeArgs) {
    SceneAddress scene;
    Uints numbers;                // Among all of the bake's probes.
    Float4s places;               // Position and spacing.
    Float4s sums;                 // PROBE_SUMS a part. Each light group's follow, `layer_size` parts apart.
    Floats scores;                // PROBE_CANDIDATES a probe.
    IrradianceCacheAddress cache; // These two may be null.
    PathGuideAddress guide;
    uint seed, bounces;
    // bake_probes has `parts` invocations a probe, each with sums of its own and a run of `part_samples` samples.
    uint parts, part_samples;
    uint first_sample, end_sample; // Within that run.
    uint groups, layer_size;
    uint shadowmask_channel;
    uint candidates; // score_probe_positions scores so many of each probe's: first 1, and then all.
};

// A probe may stay at its grid point, or go toward one of the 26 round it.
#define PROBE_CANDIDATES 27u

FN vec3 candidate_place(vec4 place, uint candidate) {
    uint row = candidate / 3u, layer = candidate / 9u;
    vec3 way = vec3(to_float((candidate + 1u) % 3u), to_float((row + 1u) % 3u), to_float((layer + 1u) % 3u)) - 1.0f;
    return xyz(place) + way * (0.37f * place[3]);
}

#endif
