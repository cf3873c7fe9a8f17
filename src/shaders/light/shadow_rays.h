// Shadow rays: how much of a light sample reaches a point, through cut-outs, blended surfaces and glass.
#ifndef SHADERS_LIGHT_SHADOW_RAYS_H
#define SHADERS_LIGHT_SHADOW_RAYS_H

#include "shaders/geometry/shading_point.h"
#include "shaders/geometry/shadow_terminator.h"
#include "shaders/light/light_sample.h"
#include "shaders/material/transparency.h"

// The share of light that gets from `origin` to `distance` along `direction`.
FN vec3 transmittance(SceneAddress scene, vec3 origin, vec3 direction, float distance) {
    Ray ray = {origin, direction, 0.0f, minf(distance, THE(scene).ray_max), MASK_SHADOW, RAY_ANY_HIT};
    TransparentHit traced = trace_transparent(scene, ray, STOP_AT_OPAQUE);
    return traced.hit.instance == NONE ? traced.transmittance : splat3(0.0f);
}

// `terminator_offset` is from terminator_offset_at(), or 0. Adds to `rays` if it traces one.
FN vec3 trace_shadow(SceneAddress scene, ShadingPoint sp, float terminator_offset, LightSample light,
                     INOUT(uint) rays) {
    if (light.distance == 0.0f) return splat3(1.0f);
    float cosine = dot(light.direction, sp.geometric_normal);
    if (cosine <= 0.0f && terminator_offset <= 0.0f) return splat3(0.0f);
    float lift = light.pdf == 0.0f ? terminator_lift(terminator_offset, cosine) : 0.0f;
    DEREF(rays) += 1u;
    return transmittance(scene, sp.origin + sp.geometric_normal * lift, light.direction, light.distance - lift);
}

#endif
