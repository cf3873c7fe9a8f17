// Next-event estimation: sampling the lights from a point, weighted by MIS against the BSDF samples that may find the
// same light.
#ifndef SHADERS_INTEGRATOR_NEXT_EVENT_ESTIMATION_H
#define SHADERS_INTEGRATOR_NEXT_EVENT_ESTIMATION_H

#include "shaders/light/light_sampling.h"
#include "shaders/light/lightmap.h"
#include "shaders/light/shadow_rays.h"
#include "shaders/material/bsdf.h"
#include "shaders/sampling/mis.h"

// The BSDF times the cosine and the MIS weight: the radiance that each lux of a light sample sends along `wo`.
HOT_FN vec3 light_response(Bsdf bsdf, vec3 wo, LightSample light, uint lobes) {
    BsdfEval eval = bsdf_evaluate(bsdf, wo, light.direction, lobes);
    return light.pdf == 0.0f ? eval.value : eval.value * mis_weight(light.pdf, eval.pdf);
}

// The same for a white diffuse surface, in any colour channel.
HOT_FN float diffuse_response(ShadingPoint sp, LightSample light) {
    return light_response(white_bsdf(sp), sp.normal, light, LOBE_DIFFUSE)[0];
}

// Light, with what a directional lightmap needs to know of where it came from.
STRUCT(LightSum) {
    vec3 light;
    vec3 direction; // The sum of its directions, each times its luminance.
};

FN LightSum no_light_sum(void) {
    LightSum sum = {splat3(0.0f), splat3(0.0f)};
    return sum;
}

FN LightSum light_sum_add(LightSum sum, vec3 light, vec3 direction) {
    sum.light += light;
    sum.direction += direction * luminance(light);
    return sum;
}

#endif
