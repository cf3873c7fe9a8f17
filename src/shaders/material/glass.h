// Glass, as both straight and refracted rays meet it. Thin glass is one surface. Thick glass is the boundary of a
// solid, which absorbs light by the Beer-Lambert law.
#ifndef SHADERS_MATERIAL_GLASS_H
#define SHADERS_MATERIAL_GLASS_H

#include "shaders/material/ggx.h"
#include "shaders/material/material.h"

FN bool is_thick(SceneAddress scene, uint instance) {
    return WITH_REFRACTION && has(INSTANCE(scene, instance).flags, INSTANCE_THICK);
}

// Whether it is glass that refracts or is frosted.
FN bool bends_light(SceneAddress scene, uint instance) {
    return WITH_REFRACTION && has(INSTANCE(scene, instance).flags, INSTANCE_THICK | INSTANCE_FROSTED);
}

// A facet that leans by a small angle turns a reflection by twice that, and a refraction by ior - 1 times that. A thin
// pane's two faces lean independently. 0 for what is too smooth to blur anything.
FN float transmission_alpha(float roughness, float ior, bool thick) {
    float alpha = square(roughness) * (thick && ior > 1.0f ? 1.0f : 0.7071f * (ior - 1.0f));
    return alpha > MIN_ALPHA ? minf(alpha, 1.0f) : 0.0f;
}

FN vec3 beer_lambert(vec3 absorption, float meters) { return exp3(absorption * -meters); }

// What a mesh that bounds no solid lets through of the material's own thickness. Thin materials have none.
FN vec3 wall_transmittance(SceneAddress scene, SurfacePoint at) {
    if (!WITH_REFRACTION || MATERIAL_AT(scene, at).thickness == 0.0f) return splat3(1.0f);
    Basis axes = axes_of(scene, at.instance);
    float scale = (length(axes.x) + length(axes.y) + length(axes.z)) * (1.0f / 3.0f);
    return beer_lambert(unpack3(MATERIAL_AT(scene, at).absorption), MATERIAL_AT(scene, at).thickness * scale);
}

// Light that crosses a solid meets two surfaces, and takes the base colour once.
FN vec3 glass_tint(SceneAddress scene, SurfacePoint at, vec3 base_color) {
    return is_thick(scene, at.instance) ? sqrt3(max3(base_color, splat3(0.0f)))
                                        : base_color * wall_transmittance(scene, at);
}

// What a ray is travelling through.
STRUCT(Medium) {
    vec3 absorption; // For each metre: the sum over the solids that it has entered.
    float start;     // The distance along the ray up to which that has been applied.
};

FN Medium in_air(void) {
    Medium medium = {splat3(0.0f), 0.0f};
    return medium;
}

// Follows the ray as far as `distance`, and returns the transmittance on the way.
FN vec3 medium_advance(INOUT(Medium) medium, float distance) {
    float meters = distance - DEREF(medium).start;
    DEREF(medium).start = distance;
    if (!WITH_REFRACTION || largest(DEREF(medium).absorption) <= 0.0f) return splat3(1.0f);
    return beer_lambert(DEREF(medium).absorption, meters);
}

// The same up to a surface. A ray that meets thick glass from behind is within it, even if it was not seen to enter.
FN vec3 medium_reach(SceneAddress scene, INOUT(Medium) medium, SurfaceInteraction surface, float distance) {
    if (is_thick(scene, surface.at.instance) && surface.back)
        DEREF(medium).absorption = max3(DEREF(medium).absorption, unpack3(MATERIAL_AT(scene, surface.at).absorption));
    return medium_advance(medium, distance);
}

// Passes through a surface that has been reached.
FN void medium_cross(SceneAddress scene, INOUT(Medium) medium, SurfaceInteraction surface) {
    if (!is_thick(scene, surface.at.instance)) return;
    DEREF(medium).absorption += unpack3(MATERIAL_AT(scene, surface.at).absorption) * (surface.back ? -1.0f : 1.0f);
}

// Whether a surface coincides with what lies `gap` further along the ray, as the foot of a glass does with a table. A
// ray that was bent there would start again beneath the table.
FN bool rests_on_next(SurfaceInteraction surface, vec3 direction, float gap) {
    return -gap * dot(surface.geometric_normal, direction) <= 2.0f * surface.offset;
}

#endif
