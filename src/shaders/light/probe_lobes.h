// A probe's lobes: the narrow sources among its light, each taken for a cone of even radiance at a known distance.
//
// Spherical harmonics ring round such a source, and blending probes blurs its direction. So a reader takes each lobe's
// own harmonics out again, and adds its exact light as seen from the shaded point. engines/ has the same function.
#ifndef SHADERS_LIGHT_PROBE_LOBES_H
#define SHADERS_LIGHT_PROBE_LOBES_H

#include "shaders/layout/math.h"

#define MAX_LOBE_GAIN 4.0f // For a point that is much nearer to the source than the probe is.

// What to add to the harmonics, as a share of the lobe's light head on at the probe. `mean` is the mean of its
// directions, and `offset` runs from the probe to the shaded point, in units of the lobe's distance.
FN float lobe_correction(vec3 mean, vec3 offset, vec3 normal) {
    // Bands 0 to 2 make max(cos, 0) into 3/32 + cos / 2 + 15/32 cos^2. This is the mean of that over the cone.
    float sharpness = clampf(length(mean), 0.5f, 1.0f), spread = 1.0f - sharpness;
    float cosine = dot(mean, normal), cos_angle = 2.0f * sharpness - 1.0f;
    float mean_square = square(cosine) * cos_angle / sharpness + (1.0f - sharpness * cos_angle) * (1.0f / 3.0f);
    float in_harmonics = 3.0f / 32.0f + 0.5f * cosine + 15.0f / 32.0f * mean_square;

    // max(cos, 0) is (cos + |cos|) / 2, and a parabola rounds |cos| where the horizon cuts the cone. The source falls
    // off as a disk does, and the square of its angular radius is about 4 `spread`.
    vec3 aimed = mean * (1.0f / sharpness) - offset;
    float squared = dot(aimed, aimed) + 1e-6f, penumbra = 1.7f * sqrtf(spread);
    cosine = dot(aimed, normal) * sharpness / sqrtf(squared);
    float absolute = fabsf(cosine) < penumbra ? 0.5f * (square(cosine) / penumbra + penumbra) : fabsf(cosine);
    float gain = minf((1.0f + 4.0f * spread) / (squared + 4.0f * spread), MAX_LOBE_GAIN);
    return gain * 0.5f * (cosine + absolute) - in_harmonics;
}

#endif
