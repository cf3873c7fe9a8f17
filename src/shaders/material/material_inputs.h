// A material's parameters at a point, with its textures applied. The BSDF is made from them.
#ifndef SHADERS_MATERIAL_MATERIAL_INPUTS_H
#define SHADERS_MATERIAL_MATERIAL_INPUTS_H

#include "shaders/material/anisotropic_filter.h"
#include "shaders/material/normal_mapping.h"

STRUCT(LayerInputs) {
    float clearcoat, clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float anisotropy;
    vec3 tangent; // Along which anisotropy stretches reflections.
    float iridescence, film_ior, film_nm;
    float diffuse_transmission;
    vec3 diffuse_transmission_color;
};

STRUCT(MaterialInputs) {
    vec3 normal;
    vec3 base_color, emission;
    vec3 f0;        // The dielectric's reflectance at normal incidence, before it is cut to 1,
    float specular; // and a factor of all that it reflects.
    float ior, metallic, roughness, occlusion, transmission;
    LayerInputs layers;
};

// The inputs before any texture. The three directions are in tangent space until oriented().
HOT_FN MaterialInputs material_factors(SceneAddress scene, SurfacePoint at) {
    GpuMaterial material = MATERIAL_AT(scene, at);
    vec3 up = vec3(0.0f, 0.0f, 1.0f);
    LayerInputs layers = {material.clearcoat,
                          material.clearcoat_roughness,
                          up,
                          unpack3(material.sheen_color),
                          material.sheen_roughness,
                          material.anisotropy,
                          vec3(material.anisotropy_direction.x, material.anisotropy_direction.y, 0.0f),
                          material.iridescence,
                          material.film_ior,
                          material.film_max_nm,
                          material.diffuse_transmission,
                          unpack3(material.diffuse_transmission_color)};
    MaterialInputs inputs = {up,
                             xyz(vertex_colored(scene, at, unpack4(material.base_color))),
                             weighted_emission(scene, at.instance, unpack3(material.emission)),
                             unpack3(material.f0),
                             material.specular,
                             material.ior,
                             material.metallic,
                             material.roughness,
                             1.0f,
                             material.transmission,
                             layers};
    return inputs;
}

HOT_FN LayerInputs layers_textured(SceneAddress scene, SurfacePoint at, LayerInputs layers, int role, vec4 value) {
    if (role == TEXTURE_CLEARCOAT) layers.clearcoat *= value[0];
    if (role == TEXTURE_CLEARCOAT_ROUGHNESS) layers.clearcoat_roughness *= value[1];
    if (role == TEXTURE_CLEARCOAT_NORMAL)
        layers.clearcoat_normal = decode_normal(value, MATERIAL_AT(scene, at).clearcoat_normal_scale);
    if (role == TEXTURE_SHEEN_COLOR) layers.sheen_color *= xyz(value);
    if (role == TEXTURE_SHEEN_ROUGHNESS) layers.sheen_roughness *= value[3];
    if (role == TEXTURE_ANISOTROPY) {
        vec3 quarter_turned = vec3(-layers.tangent[1], layers.tangent[0], 0.0f);
        layers.tangent = layers.tangent * (2.0f * value[0] - 1.0f) + quarter_turned * (2.0f * value[1] - 1.0f);
        layers.anisotropy *= value[2];
    }
    if (role == TEXTURE_IRIDESCENCE) layers.iridescence *= value[0];
    if (role == TEXTURE_IRIDESCENCE_THICKNESS)
        layers.film_nm = lerp(MATERIAL_AT(scene, at).film_min_nm, layers.film_nm, value[1]);
    if (role == TEXTURE_DIFFUSE_TRANSMISSION) layers.diffuse_transmission *= value[3];
    if (role == TEXTURE_DIFFUSE_TRANSMISSION_COLOR) layers.diffuse_transmission_color *= xyz(value);
    return layers;
}

// Applies one texture's value.
HOT_FN MaterialInputs textured(SceneAddress scene, SurfacePoint at, MaterialInputs inputs, int role, vec4 value) {
    if (role == TEXTURE_BASE_COLOR) {
        inputs.base_color *= xyz(value);
    } else if (role == TEXTURE_METALLIC_ROUGHNESS) {
        inputs.roughness *= value[1];
        inputs.metallic *= value[2];
    } else if (role < TEXTURE_CLEARCOAT) {
        if (role == TEXTURE_NORMAL) inputs.normal = decode_normal(value, MATERIAL_AT(scene, at).normal_scale);
        if (role == TEXTURE_OCCLUSION)
            inputs.occlusion = lerp(1.0f, value[0], MATERIAL_AT(scene, at).occlusion_strength);
        if (role == TEXTURE_EMISSION) inputs.emission *= xyz(value);
        if (role == TEXTURE_TRANSMISSION) inputs.transmission *= value[0];
        if (role == TEXTURE_SPECULAR) inputs.specular *= value[3];
        if (role == TEXTURE_SPECULAR_COLOR) inputs.f0 *= xyz(value);
    } else if (WITH_LAYERS) {
        inputs.layers = layers_textured(scene, at, inputs.layers, role, value);
    }
    return inputs;
}

// Takes the directions to the scene's space. `applied` is the mask of the textures that were.
HOT_FN MaterialInputs oriented(SceneAddress scene, SurfaceInteraction surface, MaterialInputs inputs, uint applied) {
    inputs.normal = has(applied, TEXTURE_BIT(TEXTURE_NORMAL))
                        ? from_tangent_space(scene, surface, TEXTURE_NORMAL, inputs.normal)
                        : surface.normal;
    if (!WITH_LAYERS) return inputs;
    inputs.layers.clearcoat_normal =
        has(applied, TEXTURE_BIT(TEXTURE_CLEARCOAT_NORMAL))
            ? from_tangent_space(scene, surface, TEXTURE_CLEARCOAT_NORMAL, inputs.layers.clearcoat_normal)
            : surface.normal;
    if (inputs.layers.anisotropy > 0.0f) {
        int role =
            has(texture_roles_at(scene, surface.at), TEXTURE_BIT(TEXTURE_NORMAL)) ? TEXTURE_NORMAL : TEXTURE_ANISOTROPY;
        inputs.layers.tangent = from_tangent_space(scene, surface, role, inputs.layers.tangent);
    }
    return inputs;
}

// As a camera sees them. The transmission texture is left to transparency_at().
HOT_FN MaterialInputs filtered_inputs(SceneAddress scene, SurfaceInteraction surface, PixelFootprint footprint) {
    MaterialInputs inputs = material_factors(scene, surface.at);
    uint roles = texture_roles_at(scene, surface.at) & ~TEXTURE_BIT(TEXTURE_TRANSMISSION);
    for (uint left = roles; left != 0u; left &= left - 1u) {
        int role = lowest_bit(left);
        vec4 value =
            filter_material_texture(scene, MATERIAL_AT(scene, surface.at).textures[role], surface.at, footprint);
        inputs = textured(scene, surface.at, inputs, role, value);
    }
    return oriented(scene, surface, inputs, roles);
}

#define UNREAD_BY_PATHS                                                                                     \
    (TEXTURE_BIT(TEXTURE_NORMAL) | TEXTURE_BIT(TEXTURE_CLEARCOAT_NORMAL) | TEXTURE_BIT(TEXTURE_OCCLUSION) | \
     TEXTURE_BIT(TEXTURE_EMISSION))

// As a path's vertex needs them: with no normal maps, occlusion or emission.
HOT_FN MaterialInputs sampled_inputs(SceneAddress scene, SurfaceInteraction surface, TextureLookup lookup) {
    MaterialInputs inputs = material_factors(scene, surface.at);
    uint wanted = is_matt(scene, surface.at) ? TEXTURE_BIT(TEXTURE_BASE_COLOR) : ~UNREAD_BY_PATHS;
    for (uint left = texture_roles_at(scene, surface.at) & wanted; left != 0u; left &= left - 1u) {
        int role = lowest_bit(left);
        inputs = textured(scene, surface.at, inputs, role,
                          sample_texture(scene, MATERIAL_AT(scene, surface.at).textures[role], lookup));
    }
    return oriented(scene, surface, inputs, 0u);
}

#endif
