// What the kernels that trace photons share. caustics.h says what they are for.
//
// A photon does not start at a light, from which it would seldom find a mirror. It starts at a point of a polished
// surface, with a light sample, and so every kind of light has photons.
#ifndef SHADERS_INTEGRATOR_PHOTON_H
#define SHADERS_INTEGRATOR_PHOTON_H

#include "shaders/integrator/lobe_choice.h"
#include "shaders/light/light_sampling.h"

#define PHOTON_BOUNCES 4u

STRUCT(PhotonSource) {
    uint instance, triangle;
    Float2 barycentrics;
    float area_share; // It stands for this much of its triangle.
};
DEVICE_TABLE(PhotonSources, PhotonSource, 4)

STRUCT(Photon) {
    Float3 origin, direction;
    Float3 flux;    // Lumens. Black for none.
    float distance; // To what it hits, or else to the edge of the scene.
    uint group;     // The light group that it comes from.
};
DEVICE_ARRAY(Photons, Photon, 4)

STRUCT(PhotonArgs) {
    SceneAddress scene;
    PhotonSources sources;
    Photons photons;  // A batch.
    Float3 low, high; // The scene's bounds.
    uint first;       // The number of the batch's first photon.
    uint seed;
    uint bounce, most_bounces; // The first is how many the batch has made.
    float survival;            // The most that is reflected of them.
};

// One for each side and each light sample.
FN uint photons_a_source(SceneAddress scene) { return 2u * light_sample_count(scene, LIGHT_SAMPLES_PRIMARY); }

// Roughly what a material may reflect by polished lobes. It is 0 only if it has none.
FN float polished_reflectance(GpuMaterial material) {
    if (has(material.flags, MATERIAL_MATT)) return 0.0f;
    float base = material.textures[TEXTURE_METALLIC_ROUGHNESS] != NONE
                     ? maxf(polish(ggx_alpha(material.roughness)), 0.1f)
                     : polish(ggx_alpha(material.roughness));
    float coat =
        material.textures[TEXTURE_CLEARCOAT_ROUGHNESS] != NONE ? 1.0f : polish(ggx_alpha(material.clearcoat_roughness));
    return base * lerp(0.1f * material.specular + 0.1f * material.iridescence, 1.0f, material.metallic) +
           coat * 0.1f * material.clearcoat;
}

#endif
