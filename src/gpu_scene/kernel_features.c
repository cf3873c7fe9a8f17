#include "gpu_scene/kernel_features.h"

#include "asset/voxels.h"
#include "gpu_scene/store.h"

bool scene_has_glow(const GpuScene *scene) {
    return scene->root.emitters || has(scene->root.flags, SCENE_HAS_EMISSIVE_VOXELS) || scene->store->has_unlit;
}

void scene_expect_common_features(const GpuScene *scene) {
    const Scene *root = &scene->root;
    device_expect(scene->device, (has(root->flags, SCENE_HAS_NON_OPAQUE) ? FEATURE_TRANSPARENCY : 0) |
                                     (scene_has_glow(scene) ? FEATURE_EMISSION : 0) |
                                     (scene->bakes.count || root->probe_volumes ? FEATURE_BAKED_LIGHT : 0));
}

static uint32_t common_features_of(const Material *material) {
    return (material_traits(material).non_opaque ? FEATURE_TRANSPARENCY : 0) |
           (material->unlit || material_emits(material) ? FEATURE_EMISSION : 0);
}

uint32_t kernel_features_of_light(const LightInstance *instance) {
    lx_light_type type = instance->light.type;
    return type == LX_LIGHT_RECTANGLE || type == LX_LIGHT_DISC || instance->profile ? FEATURE_SHAPED_LIGHTS : 0;
}

void expect_features_of(Device *device, const SceneDesc *desc) {
    uint32_t features = 0;
    for (size_t i = 0; i < desc->meshes.count; i++) {
        const MeshInstance *mesh = &desc->meshes.at[i];
        for (uint32_t k = 0; mesh->mesh && mesh->shown && k < mesh->mesh->primitive_count; k++) {
            const Material *material = mesh->materials[mesh->mesh->primitives[k].slot];
            features |= common_features_of(material) | kernel_features_of(material);
        }
    }
    for (size_t i = 0; i < desc->volumes.count; i++)
        for (uint32_t slot = 1; slot < VOXEL_SLOTS; slot++)
            features |= FEATURE_VOLUMES | common_features_of(desc->volumes.at[i].voxels->palette[slot].material);
    for (size_t i = 0; i < desc->lights.count; i++) features |= kernel_features_of_light(&desc->lights.at[i]);
    device_expect(device, features);
}
