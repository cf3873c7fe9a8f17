// Sampling the transmission lobe: the way that a ray takes through smooth or rough glass.
//
// Thick glass refracts in a visible microfacet: Walter et al., "Microfacet Models for Refraction through Rough
// Surfaces", 2007. Thin glass scatters as a GGX reflection does, mirrored to the far side. No sample is lost to
// masking, which stands for multiple scattering.
#ifndef SHADERS_MATERIAL_TRANSMISSION_H
#define SHADERS_MATERIAL_TRANSMISSION_H

#include "shaders/material/bsdf.h"

#define UNRIVALLED_PDF 1e15f // No light is sampled for this lobe.

// The direction is on the far side of the surface, unless the ray is totally reflected.
HOT_FN BsdfSample transmission_sample(Bsdf bsdf, vec3 wo, vec2 u) {
    TransmissionLobe lobe = bsdf.transmission;
    BsdfSample sampled = {-wo, lobe.tint * lobe.share, UNRIVALLED_PDF};
    Basis basis = basis_about(specular_normal(bsdf.normal, wo));
    vec3 facet = basis.z, side = -bsdf.geometric_normal;
    if (lobe.alpha > 0.0f)
        facet = from_basis(basis, ggx_sample_normal(vec2(lobe.alpha, lobe.alpha), into_basis(basis, wo), u));
    float cos_o = dot(facet, wo), cos_t = refracted_cosine(lobe.ior, cos_o);
    if (lobe.ior == 1.0f) {
        sampled.direction = mirrored(mirrored(-wo, facet), basis.z);
    } else if (cos_t > 0.0f) {
        sampled.direction = (facet * cos_o - wo) * (1.0f / lobe.ior) - facet * cos_t;
    } else {
        sampled.direction = mirrored(-wo, facet);
        sampled.weight = splat3(lobe.share);
        side = bsdf.geometric_normal;
    }
    sampled.direction =
        normalize(dot(sampled.direction, side) < 0.0f ? mirrored(sampled.direction, side) : sampled.direction);
    return sampled;
}

// Where a ray along such a sample starts.
FN vec3 origin_toward(SurfaceInteraction surface, vec3 direction) {
    float side = dot(direction, surface.geometric_normal) < 0.0f ? -1.0f : 1.0f;
    return surface.position + surface.geometric_normal * (side * surface.offset);
}

#endif
