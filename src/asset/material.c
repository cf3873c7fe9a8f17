#include "asset/material.h"

static void material_clear(void *object) {
    Material *material = object;
    for (int role = 0; role < TEXTURE_ROLES; role++) release(material->textures[role].image);
    mem_free(material->name);
}

uint32_t material_plugin_find(const char *name) {
    for (uint32_t i = 0; material_plugin_names[i]; i++)
        if (strcmp(material_plugin_names[i], name) == 0) return i + 1;
    return 0;
}

Material *material_create(Context *cx, const char *name) {
    HELD Material *material = ref_counted_create(cx, sizeof(Material), material_clear);
    if (!material) return NULL;
    material->base_color = material->specular_color = (Float3){1, 1, 1};
    material->alpha = material->metallic = material->roughness = material->specular = 1;
    material->normal_scale = material->occlusion_strength = 1;
    material->alpha_cutoff = 0.5f;
    material->ior = 1.5f;
    for (int role = 0; role < TEXTURE_ROLES; role++)
        material->textures[role] = (TextureUse){.transform = {{1, 0, 0}, {0, 1, 0}}};
    material->name = mem_string(cx, name);
    return material->name ? TAKE(material) : NULL;
}

Material *material_copy(Context *cx, const Material *material) {
    Material *copy = material_create(cx, material->name);
    if (!copy) return NULL;
    size_t kept = offsetof(Material, base_color);
    memcpy((char *)copy + kept, (const char *)material + kept, sizeof *copy - kept);
    for (int role = 0; role < TEXTURE_ROLES; role++) retain(copy->textures[role].image);
    return copy;
}

Material *material_create_neutral(Context *cx) {
    Material *material = material_create(cx, "neutral");
    if (!material) return NULL;
    material->base_color = (Float3){0.8f, 0.8f, 0.8f};
    material->metallic = material->specular = 0;
    return material;
}
