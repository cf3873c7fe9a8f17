// Shadow rays: how much of a light sample reaches a point, through cut-outs, blended surfaces and glass.
#ifndef SHADERS_LIGHT_SHADOW_RAYS_H
#define SHADERS_LIGHT_SHADOW_RAYS_H

#include "shaders/geometry/shading_point.h"
#include "shaders/geometry/shadow_terminator.h"
#include "shaders/light/light_sample.h"
#include "shaders/material/transparency.h"

// The share of light that gets from `origin` to `distance` along `direction`. Glowing surfaces within `bulb_radius` of
// that end are a light's bulb, and do not count.
FN vec3 transmittance_to_light(SceneAddress scene, vec3 origin, vec3 direction, float distance, float bulb_radius) {
    bool in_bulb = bulb_radius > 0.0f;
    Ray ray = {
        origin, direction, 0.0f, minf(distance, THE(scene).ray_max), MASK_SHADOW_RAY, in_bulb ? 0u : RAY_ANY_HIT};
    TransparentHit traced = trace_past_bulb(scene, ray, STOP_AT_OPAQUE, in_bulb ? distance - bulb_radius : FAR_AWAY);
    return traced.hit.instance == NONE ? traced.transmittance : splat3(0.0f);
}

FN vec3 transmittance(SceneAddress scene, vec3 origin, vec3 direction, float distance) {
    return transmittance_to_light(scene, origin, direction, distance, 0.0f);
}

// `terminator_offset` is from terminator_offset_at(), or 0. Adds to `rays` if it traces one.
FN vec3 trace_shadow(SceneAddress scene, ShadingPoint sp, float terminator_offset, LightSample light,
                     INOUT(uint) rays) {
    if (light.distance == 0.0f) return splat3(1.0f);
    float cosine = dot(light.direction, sp.geometric_normal);
    if (cosine <= 0.0f && terminator_offset == 0.0f) return splat3(0.0f);
    float lift = terminator_lift(terminator_offset, cosine);
    if (lift != 0.0f) { // The ray still ends where it did.
        vec3 aimed = light.direction - sp.geometric_normal * (lift / light.distance);
        light.distance *= length(aimed);
        light.direction = unit_or(aimed, light.direction);
    }
    DEREF(rays) += 1u;
    return transmittance_to_light(scene, sp.origin + sp.geometric_normal * lift, light.direction, light.distance,
                                  light.bulb_radius);
}

// Light may pass through a foliage card, but not through a wall whose normals happen to point up. A surface with alpha
// is taken for a card. An opaque one must have open sky above it, as no wall of a closed room has.
// This gives the light sample whose shadow ray must be clear.
FN LightSample card_test(SceneAddress scene, ShadingPoint sp) {
    uint flags = AT(THE(scene).materials, INSTANCE(scene, sp.instance).material).flags;
    vec3 up = vec3(0.0f, 1.0f, 0.0f), along_card = unit_or(up - sp.geometric_normal * sp.geometric_normal[1], up);
    // It leans away a little, to clear the card's own rounding errors.
    return light_sample(normalize(along_card + sp.geometric_normal * 1e-3f),
                        has(flags, MATERIAL_ALPHA_MASK | MATERIAL_ALPHA_BLEND) ? 0.0f : FAR_AWAY, splat3(1.0f), 0.0f);
}

FN bool is_free_standing_card(SceneAddress scene, ShadingPoint sp) {
    uint rays = 0u;
    return largest(trace_shadow(scene, sp, 0.0f, card_test(scene, sp), REF(rays))) > 0.0f;
}

#endif
