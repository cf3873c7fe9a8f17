// The five kinds of voxel, as materials.
#include "asset/voxels.h"

#define LEAST_TINT 0.35f // Of its colour, what glass or water gives to the light that passes it.

Material *material_from_voxel(Context *cx, const lx_voxel_material *settings) {
    static const char *const NAMES[] = {"diffuse", "metal", "glass", "emit", "water"};
    Material *material = material_create(cx, NAMES[settings->kind]);
    if (!material) return NULL;
    vec3 color = vec3(settings->color.x, settings->color.y, settings->color.z);
    material->base_color = pack3(color);
    material->metallic = 0;
    switch (settings->kind) {
    case LX_VOXEL_DIFFUSE: material->specular = 0; break;
    case LX_VOXEL_EMIT:
        material->specular = 0;
        material->emission_nits = pack3(color * settings->nits);
        break;
    case LX_VOXEL_METAL:
        material->metallic = settings->metallic;
        material->roughness = settings->roughness;
        break;
    case LX_VOXEL_GLASS:
        material->base_color = pack3(lerp3(splat3(1), color, saturate(LEAST_TINT + settings->attenuation)));
        material->transmission = 1 - settings->alpha;
        material->roughness = settings->roughness;
        material->ior = settings->ior;
        break;
    case LX_VOXEL_WATER:
        material->base_color = pack3(lerp3(splat3(1), color, LEAST_TINT));
        material->transmission = 1 - settings->alpha;
        material->roughness = 0.1f;
        material->ior = 4.0f / 3;
        break;
    }
    return material;
}
