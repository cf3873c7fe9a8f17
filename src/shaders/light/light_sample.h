// The result of sampling a light of any kind from a point.
#ifndef SHADERS_LIGHT_LIGHT_SAMPLE_H
#define SHADERS_LIGHT_LIGHT_SAMPLE_H

#include "shaders/layout/scene.h"
#include "shaders/sampling/sampler.h"

STRUCT(LightSample) {
    vec3 direction;    // Toward the light.
    float distance;    // The length of its shadow ray. 0 if it needs none.
    vec3 lux;          // Irradiance on a surface that faces it, already divided by the pdf and the pmf of its light.
    float pdf;         // Per steradian, for MIS. 0 for a light that BSDF sampling cannot find.
    uint index;        // Among the scene's analytic lights. NONE for an emitter or the environment.
    float bulb_radius; // As in GpuLight.
    uint group;        // Its source's light group.
};

FN LightSample light_sample(vec3 direction, float distance, vec3 lux, float pdf) {
    LightSample light = {direction, distance, lux, pdf, NONE, 0.0f, NONE};
    return light;
}

FN LightSample no_light_sample(void) { return light_sample(vec3(0.0f, 1.0f, 0.0f), 0.0f, splat3(0.0f), 0.0f); }

#endif
