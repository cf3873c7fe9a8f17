// A material's parameters at a point that a camera sees, with its textures applied. The BSDF is made from them.
#ifndef SHADERS_MATERIAL_MATERIAL_INPUTS_H
#define SHADERS_MATERIAL_MATERIAL_INPUTS_H

#include "shaders/material/anisotropic_filter.h"
#include "shaders/material/normal_mapping.h"

STRUCT(MaterialInputs) {
    vec3 normal;
    vec3 base_color, emission;
    vec3 f0;   // The dielectric's reflectance at normal incidence,
    float f90; // and at grazing incidence.
    float metallic, roughness, occlusion;
};

FN MaterialInputs material_inputs_at(SceneAddress scene, SurfaceInteraction surface, PixelFootprint footprint) {
    GpuMaterial material = MATERIAL_AT(scene, surface.at);
    FilteredTextures filtered = filter_material_textures(scene, surface.at, footprint);
    MaterialInputs inputs;
    inputs.normal = normal_mapped(scene, surface, filtered.textures.of[TEXTURE_NORMAL]);
    inputs.base_color = xyz(base_color_at(scene, surface.at, filtered.textures));
    inputs.emission = emission_at(scene, surface.at, filtered.textures);
    inputs.f90 = material.specular * filtered.specular;
    inputs.f0 = min3(unpack3(material.f0) * filtered.specular_color, splat3(1.0f)) * inputs.f90;
    inputs.metallic = material.metallic * filtered.textures.of[TEXTURE_METALLIC_ROUGHNESS][2];
    inputs.roughness = material.roughness * filtered.textures.of[TEXTURE_METALLIC_ROUGHNESS][1];
    inputs.occlusion = lerp(1.0f, filtered.textures.of[TEXTURE_OCCLUSION][0], material.occlusion_strength);
    return inputs;
}

#endif
