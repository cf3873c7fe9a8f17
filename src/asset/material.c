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

const Material DEFAULT_MATERIAL = {.base_color = {1, 1, 1},
                                   .alpha = 1,
                                   .alpha_cutoff = 0.5f,
                                   .metallic = 1,
                                   .roughness = 1,
                                   .specular = 1,
                                   .specular_color = {1, 1, 1},
                                   .ior = 1.5f,
                                   .normal_scale = 1,
                                   .occlusion_strength = 1,
                                   .clearcoat_normal_scale = 1,
                                   .iridescence_ior = 1.3f,
                                   .iridescence_min_nm = 100,
                                   .iridescence_max_nm = 400,
                                   .diffuse_transmission_color = {1, 1, 1},
                                   .attenuation_color = {1, 1, 1}};

// All but the count of references, the name and what is the world's.
static void copy_members(Material *to, const Material *from) {
    size_t kept = offsetof(Material, base_color);
    memcpy((char *)to + kept, (const char *)from + kept, offsetof(Material, users) - kept);
}

Material *material_create(Context *cx, const char *name) {
    HELD Material *material = ref_counted_create(cx, sizeof(Material), material_clear);
    if (!material) return NULL;
    copy_members(material, &DEFAULT_MATERIAL);
    for (int role = 0; role < TEXTURE_ROLES; role++)
        material->textures[role] = (TextureUse){.transform = {{1, 0, 0}, {0, 1, 0}}};
    material->name = mem_string(cx, name);
    return material->name ? TAKE(material) : NULL;
}

Material *material_copy(Context *cx, const Material *material) {
    Material *copy = material_create(cx, material->name);
    if (!copy) return NULL;
    copy_members(copy, material);
    for (int role = 0; role < TEXTURE_ROLES; role++) retain(copy->textures[role].image);
    return copy;
}

bool material_is_edited(const Material *material) {
    bool edited = material->edits;
    for (int role = 0; role < TEXTURE_ROLES; role++)
        edited |= material->textures[role].image && material->textures[role].image->edits;
    return edited;
}

Material *material_create_neutral(Context *cx) {
    Material *material = material_create(cx, "neutral");
    if (!material) return NULL;
    material->base_color = (Float3){0.8f, 0.8f, 0.8f};
    material->metallic = material->specular = 0;
    return material;
}

bool material_shows_back_light(const Material *material) {
    bool partly_opaque = material->transmission < 1 || material->textures[TEXTURE_TRANSMISSION].image;
    return material->double_sided || material_is_translucent(material) ||
           (material_is_thick(material) && partly_opaque);
}
