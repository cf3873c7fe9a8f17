// From a material's inputs to its BSDF. From the top, the layers are clearcoat, sheen, and then metal beside a
// dielectric, under which light is transmitted or scattered. Each gets what the albedo of those above has left, so
// energy is conserved. Metal is brightened for multiple scattering.
//
// Kulla and Conty, "Revisiting Physically Based Shading at Imageworks", 2017.
// Turquin, "Practical multiple scattering compensation for microfacet models", 2019.
#ifndef SHADERS_MATERIAL_LAYERING_H
#define SHADERS_MATERIAL_LAYERING_H

#include "shaders/material/bsdf.h"
#include "shaders/material/glass.h"
#include "shaders/material/iridescence.h"
#include "shaders/material/material_inputs.h"

// How a ray meets glass.
STRUCT(Boundary) {
    vec3 tint;
    bool thick;
    bool from_within; // It was refracted on its way in, and may be totally reflected.
};

// Returns the share of the light that gets under them.
HOT_FN float add_clearcoat_and_sheen(DfgTables tables, LayerInputs inputs, vec3 wo, INOUT(Bsdf) bsdf) {
    float left = 1.0f;
    if (inputs.clearcoat > 0.0f) {
        float cosine = dot(specular_normal(inputs.clearcoat_normal, wo), wo);
        float albedo = maxf(clearcoat_dfg(tables, inputs.clearcoat_roughness, cosine), 1e-6f);
        DEREF(bsdf).layers.clearcoat_normal = inputs.clearcoat_normal;
        DEREF(bsdf).layers.clearcoat_albedo = splat3(inputs.clearcoat * albedo);
        DEREF(bsdf).layers.clearcoat_scale = 1.0f / albedo;
        DEREF(bsdf).layers.clearcoat_alpha = ggx_alpha(inputs.clearcoat_roughness);
        left -= inputs.clearcoat * albedo;
    }
    if (largest(inputs.sheen_color) > 0.0f) {
        float albedo = sheen_dfg(tables, inputs.sheen_roughness, dot(specular_normal(DEREF(bsdf).normal, wo), wo));
        DEREF(bsdf).layers.sheen_albedo = inputs.sheen_color * (left * minf(albedo, 1.0f));
        DEREF(bsdf).layers.sheen_scale = 1.0f / maxf(albedo, 1e-6f);
        DEREF(bsdf).layers.sheen_alpha = sheen_alpha(inputs.sheen_roughness);
        left -= largest(DEREF(bsdf).layers.sheen_albedo);
    }
    return maxf(left, 0.0f);
}

// The factor by which a metal's lobe gains what leaves it after further bounces among the microfacets.
FN vec3 multiple_scattering(Dfg dfg, vec3 mean_fresnel) {
    vec3 tint = mean_fresnel * dfg.mean_white / (1.0f - mean_fresnel * (1.0f - dfg.mean_white));
    return tint * (1.0f / maxf(dfg.white, 0.1f) - 1.0f) + 1.0f;
}

// What thick glass reflects from within, less total reflection, which the transmission lobe follows. A smooth surface
// reflects as it would along the refracted ray, and roughness blurs that rise toward the critical angle away.
FN vec3 inner_reflectance(MaterialInputs inputs, vec3 f0, float cosine) {
    float cos_t = refracted_cosine(1.0f / inputs.ior, cosine);
    vec3 sharp = cos_t > 0.0f ? lerp3(f0, splat3(inputs.specular), fresnel_weight(inputs.ior, cos_t)) : splat3(0.0f);
    return lerp3(sharp, f0, smooth_step(0.0f, 0.3f, inputs.roughness));
}

// Sets the specular lobe, and returns the share of the light that gets under the dielectric.
HOT_FN float add_specular(DfgTables tables, MaterialInputs inputs, Boundary boundary, vec3 wo, float weight,
                          INOUT(Bsdf) bsdf) {
    DEREF(bsdf).alpha = ggx_alpha(inputs.roughness);
    DEREF(bsdf).ior = inputs.metallic > 0.5f ? SCHLICK : inputs.ior;
    float cosine = maxf(dot(inputs.normal, wo), MIN_VIEW_COSINE);
    Dfg dfg;
    if (WITH_LAYERS && inputs.layers.anisotropy > 0.0f) {
        DEREF(bsdf).layers.tangent = inputs.layers.tangent;
        DEREF(bsdf).layers.extra_alpha = (1.0f - DEREF(bsdf).alpha) * square(inputs.layers.anisotropy);
        dfg = lobe_dfg(tables, ggx_lobe(DEREF(bsdf), wo, LOBE_SPECULAR), wo);
    } else {
        dfg = dfg_lookup(tables, DEREF(bsdf).ior, inputs.roughness, cosine);
    }

    vec3 f0 = min3(inputs.f0, splat3(1.0f)) * inputs.specular, f90 = splat3(inputs.specular);
    vec3 metal_f0 = inputs.base_color, metal_f90 = splat3(1.0f);
    if (WITH_REFRACTION && boundary.from_within) {
        f0 = f90 = inner_reflectance(inputs, f0, cosine);
    } else if (WITH_LAYERS && inputs.layers.iridescence > 0.0f) {
        // The film is taken at the mean angle of the visible microfacets, whose cosine is 2/3 on the roughest surface.
        vec3 film =
            thin_film_reflectance(inputs.layers.film_ior, inputs.layers.film_nm, lerp3(f0, metal_f0, inputs.metallic),
                                  lerp(minf(cosine, 1.0f), 2.0f / 3.0f, DEREF(bsdf).alpha));
        f0 = lerp3(f0, film, inputs.layers.iridescence);
        f90 = lerp3(f90, film, inputs.layers.iridescence);
        metal_f0 = lerp3(metal_f0, film, inputs.layers.iridescence);
        metal_f90 = lerp3(metal_f90, film, inputs.layers.iridescence);
    }
    float dielectric = weight * (1.0f - inputs.metallic);
    DEREF(bsdf).f0 = f0 * dielectric;
    DEREF(bsdf).f90 = f90 * dielectric;
    if (inputs.metallic > 0.0f) {
        vec3 metal = multiple_scattering(dfg, lerp3(metal_f0, metal_f90, 1.0f / 21.0f)) * (weight * inputs.metallic);
        DEREF(bsdf).f0 += metal_f0 * metal;
        DEREF(bsdf).f90 += metal_f90 * metal;
    }
    DEREF(bsdf).specular_albedo = ggx_albedo(dfg, DEREF(bsdf).f0, DEREF(bsdf).f90);
    return dielectric * saturate(1.0f - largest(ggx_albedo(dfg, f0, f90)));
}

HOT_FN Bsdf layered_bsdf(DfgTables tables, MaterialInputs inputs, Boundary boundary, vec3 geometric_normal, vec3 wo) {
    ShadingPoint sp = {splat3(0.0f), geometric_normal, inputs.normal, NONE};
    Bsdf bsdf = diffuse_bsdf(sp, splat3(0.0f));
    float left = WITH_LAYERS ? add_clearcoat_and_sheen(tables, inputs.layers, wo, REF(bsdf)) : 1.0f;
    left = add_specular(tables, inputs, boundary, wo, left, REF(bsdf));
    if (inputs.transmission > 0.0f) {
        bsdf.transmission.tint = boundary.tint;
        bsdf.transmission.share = left * inputs.transmission;
        if (boundary.thick) bsdf.transmission.ior = boundary.from_within ? 1.0f / inputs.ior : inputs.ior;
        bsdf.transmission.alpha = transmission_alpha(inputs.roughness, inputs.ior, boundary.thick);
        left *= 1.0f - inputs.transmission;
    }
    if (WITH_LAYERS) {
        bsdf.layers.diffuse_transmittance =
            inputs.layers.diffuse_transmission_color * (left * inputs.layers.diffuse_transmission);
        left *= 1.0f - inputs.layers.diffuse_transmission;
    }
    bsdf.diffuse_albedo = inputs.base_color * left;
    return bsdf;
}

// The whole BSDF of a surface. `refracts` says that the ray is one which glass bends. One that goes straight meets both
// faces of a slab at the angle that it has outside, so it is reflected at both as it is from outside.
HOT_FN Bsdf bsdf_from_inputs(SceneAddress scene, SurfaceInteraction surface, MaterialInputs inputs, vec3 wo,
                             bool refracts) {
    ShadingPoint sp = {surface.position, surface.geometric_normal, inputs.normal, NONE};
    if (is_matt(scene, surface.at)) return diffuse_bsdf(sp, inputs.base_color);
    Boundary boundary = {splat3(0.0f), false, false};
    if (inputs.transmission > 0.0f) {
        boundary.tint = glass_tint(scene, surface.at, inputs.base_color);
        boundary.thick = is_thick(scene, surface.at.instance);
        boundary.from_within = boundary.thick && surface.back && refracts;
    }
    return layered_bsdf(THE(scene).dfg, inputs, boundary, surface.geometric_normal, wo);
}

// The BSDF at a path's vertex, given that stochastic transparency has stopped the ray there. `refracts` is the
// TransparentHit's. Without it, the rays that passed have carried the transmission, and the other lobes share the rest.
HOT_FN Bsdf bsdf_at(SceneAddress scene, SurfaceInteraction surface, TextureLookup lookup, vec3 wo, bool refracts) {
    Bsdf bsdf = bsdf_from_inputs(scene, surface, sampled_inputs(scene, surface, lookup), wo, refracts);
    if (bsdf.transmission.share <= 0.0f || (WITH_REFRACTION && refracts)) return bsdf;
    bsdf = bsdf_scaled(bsdf, splat3(1.0f / maxf(1.0f - bsdf.transmission.share, 1e-4f)));
    bsdf.transmission.share = 0.0f;
    return bsdf;
}

#endif
