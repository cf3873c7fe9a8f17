// Short rays that test the geometry round a point, for the kernels that prepare a bake.
#ifndef SHADERS_BAKE_TEST_RAYS_H
#define SHADERS_BAKE_TEST_RAYS_H

#include "shaders/integrator/path.h"

// What lies between a point and `span` from it.
FN Hit trace_segment(SceneAddress scene, vec3 origin, vec3 span) {
    Ray ray = {origin, unit_or(span, vec3(0.0f, 1.0f, 0.0f)), 0.0f, length(span), MASK_SHADOW, 0u};
    return trace_transparent(scene, ray, STOP_AT_MOSTLY_OPAQUE).hit;
}

// The first surface beneath a point, whether it casts shadows or not.
FN Hit trace_down(SceneAddress scene, vec3 origin, vec3 up, float depth) {
    Ray ray = {origin, -up, 0.0f, depth, MASK_VISIBLE, 0u};
    return trace_transparent(scene, ray, STOP_AT_ANY).hit;
}

FN bool has_texels(SceneAddress scene, SurfaceInteraction surface) { return page_of(scene, surface) != NONE; }

// Whether nobody is meant to see this side: it is not drawn and lets no light through, or no light reaches it.
FN bool is_inner_side(SceneAddress scene, SurfaceInteraction surface) {
    bool translucent = WITH_LAYERS && MATERIAL_AT(scene, surface.at).diffuse_transmission > 0.0f;
    return !(translucent || is_drawn_side(scene, surface)) ||
           (INSTANCE(scene, surface.at.instance).bake != NONE && !has_texels(scene, surface));
}

#endif
