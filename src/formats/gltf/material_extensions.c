#include "formats/gltf/material_extensions.h"

#define LARGEST_FACTOR 1e15f

#define FACTOR(key, member, least, most) \
    { key, offsetof(Material, member), 1, least, most }
#define COLOR(key, member, most) \
    { key, offsetof(Material, member), 3, 0, most }

const MaterialExtension MATERIAL_EXTENSIONS[] = {
    {"KHR_materials_specular",
     {FACTOR("specularFactor", specular, 0, 1), COLOR("specularColorFactor", specular_color, 1e6f)},
     {{"specularTexture", TEXTURE_SPECULAR}, {"specularColorTexture", TEXTURE_SPECULAR_COLOR}}},
    {.name = "KHR_materials_ior", .factors = {FACTOR("ior", ior, 0, LARGEST_FACTOR)}},
    {"KHR_materials_transmission",
     {FACTOR("transmissionFactor", transmission, 0, 1)},
     {{"transmissionTexture", TEXTURE_TRANSMISSION}}},
    {"KHR_materials_volume",
     {FACTOR("thicknessFactor", thickness, 0, LARGEST_FACTOR), COLOR("attenuationColor", attenuation_color, 1),
      FACTOR("attenuationDistance", attenuation_distance, 0, LARGEST_FACTOR)},
     {{"thicknessTexture", TEXTURE_THICKNESS}}},
    {"KHR_materials_clearcoat",
     {FACTOR("clearcoatFactor", clearcoat, 0, 1), FACTOR("clearcoatRoughnessFactor", clearcoat_roughness, 0, 1)},
     {{"clearcoatTexture", TEXTURE_CLEARCOAT},
      {"clearcoatRoughnessTexture", TEXTURE_CLEARCOAT_ROUGHNESS},
      {"clearcoatNormalTexture", TEXTURE_CLEARCOAT_NORMAL}}},
    {"KHR_materials_sheen",
     {COLOR("sheenColorFactor", sheen_color, 1), FACTOR("sheenRoughnessFactor", sheen_roughness, 0, 1)},
     {{"sheenColorTexture", TEXTURE_SHEEN_COLOR}, {"sheenRoughnessTexture", TEXTURE_SHEEN_ROUGHNESS}}},
    {"KHR_materials_anisotropy",
     {FACTOR("anisotropyStrength", anisotropy, 0, 1),
      FACTOR("anisotropyRotation", anisotropy_radians, -LARGEST_FACTOR, LARGEST_FACTOR)},
     {{"anisotropyTexture", TEXTURE_ANISOTROPY}}},
    {"KHR_materials_iridescence",
     {FACTOR("iridescenceFactor", iridescence, 0, 1), FACTOR("iridescenceIor", iridescence_ior, 1, LARGEST_FACTOR),
      FACTOR("iridescenceThicknessMinimum", iridescence_min_nm, 0, LARGEST_FACTOR),
      FACTOR("iridescenceThicknessMaximum", iridescence_max_nm, 0, LARGEST_FACTOR)},
     {{"iridescenceTexture", TEXTURE_IRIDESCENCE}, {"iridescenceThicknessTexture", TEXTURE_IRIDESCENCE_THICKNESS}}},
    {"KHR_materials_diffuse_transmission",
     {FACTOR("diffuseTransmissionFactor", diffuse_transmission, 0, 1),
      COLOR("diffuseTransmissionColorFactor", diffuse_transmission_color, 1)},
     {{"diffuseTransmissionTexture", TEXTURE_DIFFUSE_TRANSMISSION},
      {"diffuseTransmissionColorTexture", TEXTURE_DIFFUSE_TRANSMISSION_COLOR}}},
    {0},
};
