// What sampling any light gives.
#ifndef SHADERS_LIGHT_LIGHT_SAMPLE_H
#define SHADERS_LIGHT_LIGHT_SAMPLE_H

#include "shaders/layout/scene.h"
#include "shaders/sampling/sampler.h"

STRUCT(Beam) {
    vec3 direction; // Toward the light.
    float reach;    // How far a shadow ray must be clear. 0 needs none.
    vec3 lux;       // On a surface that faces it, over the chance of its choice.
    float pdf;      // Per steradian, where a path could also find the light by chance; else 0.
};

FN Beam no_beam(void) {
    Beam beam = {vec3(0.0f, 1.0f, 0.0f), 0.0f, splat3(0.0f), 0.0f};
    return beam;
}

#endif
