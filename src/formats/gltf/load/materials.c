// Materials, and how they read their textures.
#include "formats/gltf/load/loader.h"

#include "formats/gltf/lighting.h"
#include "formats/gltf/material_extensions.h"

#include <float.h>

#define MAX_EMISSION 1e12f

enum { GLTF_NEAREST = 9728, GLTF_REPEAT = 10497, GLTF_CLAMP_TO_EDGE = 33071, GLTF_MIRRORED_REPEAT = 33648 };

// Exporters write factors a little out of range, and viewers clamp them.
static bool read_factors(Context *cx, Json json, const char *key, size_t count, float least, float most,
                         float *factors) {
    if (!(count == 1 ? field_float(cx, json, key, -FLT_MAX, FLT_MAX, factors)
                     : field_floats(cx, json, key, count, factors)))
        return false;
    for (size_t i = 0; i < count; i++) factors[i] = clampf(factors[i], least, most);
    return true;
}

static bool read_factor(Context *cx, Json json, const char *key, float *factor) {
    return read_factors(cx, json, key, 1, 0, 1, factor);
}

static bool read_color(Context *cx, Json json, const char *key, float most, Float3 *color) {
    float rgb[3] = {color->x, color->y, color->z};
    if (!read_factors(cx, json, key, 3, 0, most, rgb)) return false;
    *color = (Float3){rgb[0], rgb[1], rgb[2]};
    return true;
}

static bool read_base_color(Context *cx, Json json, const char *key, Material *material) {
    float rgba[4] = {1, 1, 1, 1};
    if (!read_factors(cx, json, key, 4, 0, 1, rgba)) return false;
    material->base_color = (Float3){rgba[0], rgba[1], rgba[2]};
    material->alpha = rgba[3];
    return true;
}

static bool read_wrap(Context *cx, Json sampler, const char *key, lx_wrap *wrap) {
    uint32_t code = GLTF_REPEAT;
    if (!field_uint(cx, sampler, key, UINT32_MAX, &code)) return false;
    *wrap = code == GLTF_CLAMP_TO_EDGE ? LX_WRAP_CLAMP : code == GLTF_MIRRORED_REPEAT ? LX_WRAP_MIRROR : LX_WRAP_REPEAT;
    return true;
}

static bool read_sampler(Context *cx, const GltfDocument *document, Json texture, TextureUse *use) {
    uint32_t index, filter = 0;
    if (!gltf_reference(cx, document, texture, "sampler", "samplers", &index)) return false;
    Json sampler = gltf_item(document, "samplers", index);
    if (!field_uint(cx, sampler, "magFilter", UINT32_MAX, &filter)) return false;
    use->nearest = filter == GLTF_NEAREST;
    return read_wrap(cx, sampler, "wrapS", &use->wrap_u) && read_wrap(cx, sampler, "wrapT", &use->wrap_v);
}

static bool read_mapping(Context *cx, Json info, TextureUse *use) {
    Json json;
    float offset[2] = {0, 0}, scale[2] = {1, 1}, rotation = 0;
    if (!field_uint(cx, info, "texCoord", UINT32_MAX, &use->uv_set) ||
        !field_extension(cx, info, "KHR_texture_transform", &json) ||
        !field_uint(cx, json, "texCoord", UINT32_MAX, &use->uv_set) || !field_floats(cx, json, "offset", 2, offset) ||
        !field_floats(cx, json, "scale", 2, scale) || !field_float(cx, json, "rotation", -FLT_MAX, FLT_MAX, &rotation))
        return false;
    float c = cosf(rotation), s = sinf(rotation);
    float rows[2][3] = {{c * scale[0], s * scale[1], offset[0]}, {-s * scale[0], c * scale[1], offset[1]}};
    memcpy(use->transform, rows, sizeof rows);
    return true;
}

// An extension's image is preferred: the texture's own is only a fallback.
static bool read_source(Context *cx, const GltfDocument *document, Json texture, uint32_t *image) {
    static const char *const NAMES[] = {"EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        Json extension;
        if (!field_extension(cx, texture, NAMES[i], &extension)) return false;
        if (has_field(extension, "source")) return gltf_reference(cx, document, extension, "source", "images", image);
    }
    return gltf_reference(cx, document, texture, "source", "images", image);
}

static bool plan_texture(Context *cx, Loader *loader, Json json, const char *key, Material *material,
                         TextureRole role) {
    const GltfDocument *document = loader->document;
    TextureUse use = {0};
    Json info;
    uint32_t index, image;
    if (!field_object(cx, json, key, &info) || !gltf_reference(cx, document, info, "index", "textures", &index))
        return false;
    Json texture = gltf_item(document, "textures", index);
    if (!read_mapping(cx, info, &use) || !read_sampler(cx, document, texture, &use) ||
        !read_source(cx, document, texture, &image))
        return false;
    if (image == NO_INDEX) return true;

    if (use.uv_set >= MAX_UV_SETS) {
        if (!loader->warned_of_uv_set)
            log_warning(cx, "%s: material \"%.60s\": %s is left out, as is any texture past the first %d UV sets",
                        loader->path, material->name, key, MAX_UV_SETS);
        loader->warned_of_uv_set = true;
        return true;
    }
    material->textures[role] = use;
    return plan_image(cx, loader, image, &material->textures[role]);
}

static bool read_surface(Context *cx, Loader *loader, Json json, bool glass, Material *material) {
    Json pbr;
    if (!field_extension(cx, json, "KHR_materials_pbrSpecularGlossiness", &pbr)) return false;
    if (pbr.value) {
        SpecularGlossiness conversion = {material, {1, 1, 1}, 1, glass};
        return read_base_color(cx, pbr, "diffuseFactor", material) &&
               read_color(cx, pbr, "specularFactor", 1, &conversion.specular) &&
               read_factor(cx, pbr, "glossinessFactor", &conversion.glossiness) &&
               plan_texture(cx, loader, pbr, "diffuseTexture", material, TEXTURE_BASE_COLOR) &&
               plan_texture(cx, loader, pbr, "specularGlossinessTexture", material, TEXTURE_METALLIC_ROUGHNESS) &&
               array_push(cx, &loader->conversions, conversion);
    }
    return field_object(cx, json, "pbrMetallicRoughness", &pbr) &&
           read_base_color(cx, pbr, "baseColorFactor", material) &&
           read_factor(cx, pbr, "metallicFactor", &material->metallic) &&
           read_factor(cx, pbr, "roughnessFactor", &material->roughness) &&
           plan_texture(cx, loader, pbr, "baseColorTexture", material, TEXTURE_BASE_COLOR) &&
           plan_texture(cx, loader, pbr, "metallicRoughnessTexture", material, TEXTURE_METALLIC_ROUGHNESS);
}

static bool read_emission(Context *cx, Loader *loader, Json json, Material *material) {
    Json extension;
    float strength = 1;
    if (!read_color(cx, json, "emissiveFactor", MAX_EMISSION, &material->emission_nits) ||
        !field_extension(cx, json, "KHR_materials_emissive_strength", &extension) ||
        !field_float(cx, extension, "emissiveStrength", 0, MAX_EMISSION, &strength))
        return false;
    material->emission_nits = pack3(min3(unpack3(material->emission_nits) * strength, vec3(1, 1, 1) * MAX_EMISSION));
    return plan_texture(cx, loader, json, "emissiveTexture", material, TEXTURE_EMISSION);
}

static bool read_extension(Context *cx, Loader *loader, Json json, const MaterialExtension *extension, bool glass,
                           Material *material) {
    Json object;
    if (!field_extension(cx, json, extension->name, &object)) return false;
    if (!object.value) return true;
    for (const ExtensionFactor *factor = extension->factors; factor->key; factor++)
        if (!read_factors(cx, object, factor->key, factor->count, factor->least, factor->most,
                          (float *)((char *)material + factor->offset)))
            return false;
    for (const ExtensionTexture *texture = extension->textures; texture->key; texture++)
        if (!(glass && texture->role == TEXTURE_TRANSMISSION) &&
            !plan_texture(cx, loader, object, texture->key, material, texture->role))
            return false;
    return true;
}

static bool read_extensions(Context *cx, Loader *loader, Json json, bool glass, Material *material) {
    for (const MaterialExtension *extension = MATERIAL_EXTENSIONS; extension->name; extension++)
        if (!read_extension(cx, loader, json, extension, glass, material)) return false;
    Json unlit, clearcoat = member_of(member_of(json, "extensions"), "KHR_materials_clearcoat");
    if (!field_extension(cx, json, "KHR_materials_unlit", &unlit)) return false;
    material->unlit = unlit.value != NULL;
    if (material->ior != 0) material->ior = maxf(material->ior, 1); // 0 stands for infinity.
    return field_float(cx, member_of(clearcoat, "clearcoatNormalTexture"), "scale", -1e15f, 1e15f,
                       &material->clearcoat_normal_scale);
}

// What glTF has no place for. Where it has one after all, that is read later, and wins.
static bool read_luxel_members(Context *cx, const Loader *loader, Json extension, Material *material) {
    const char *plugin = NULL;
    if (!field_bool(cx, extension, "hiddenFromCamera", &material->hidden_from_camera) ||
        !field_bool(cx, extension, "hiddenFromDiffuse", &material->hidden_from_diffuse) ||
        !field_bool(cx, extension, "hiddenFromShadow", &material->hidden_from_shadow) ||
        !field_float(cx, extension, "alphaCutoff", 0, FLT_MAX, &material->alpha_cutoff) ||
        !field_float(cx, extension, "normalScale", -1e15f, 1e15f, &material->normal_scale) ||
        !field_float(cx, extension, "clearcoatNormalScale", -1e15f, 1e15f, &material->clearcoat_normal_scale) ||
        !read_factor(cx, extension, "occlusionStrength", &material->occlusion_strength) ||
        !field_floats(cx, extension, "pluginValues", 4, (float *)&material->plugin_values) ||
        !field_string(cx, extension, "plugin", &plugin))
        return false;
    material->plugin = plugin ? material_plugin_find(plugin) : 0;
    if (plugin && !material->plugin)
        log_warning(
            cx, "%s: material \"%.60s\" is drawn without its plugin \"%.60s\", which is not built into this program",
            loader->path, material->name, plugin);
    return true;
}

// A flat one is in the file only to give other readers tangents.
static bool read_normal_map(Context *cx, Loader *loader, Json json, Material *material) {
    bool flat = false;
    return field_bool(cx, luxel_extension(json), "flatNormalTexture", &flat) &&
           (flat || (plan_texture(cx, loader, json, "normalTexture", material, TEXTURE_NORMAL) &&
                     field_float(cx, member_of(json, "normalTexture"), "scale", -1e6f, 1e6f, &material->normal_scale)));
}

static bool read_material(Context *cx, Loader *loader, Json json, bool glass, Material *material) {
    Json own = luxel_extension(json); // An unlit material may have no other extensions, so they are in here.
    return read_luxel_members(cx, loader, own, material) && read_surface(cx, loader, json, glass, material) &&
           read_emission(cx, loader, json, material) &&
           read_extensions(cx, loader, has_field(own, "extensions") ? own : json, glass, material) &&
           field_choice(cx, json, "alphaMode", "OPAQUE, MASK, BLEND", &material->alpha_mode) &&
           read_factors(cx, json, "alphaCutoff", 1, 0, 2, &material->alpha_cutoff) &&
           field_bool(cx, json, "doubleSided", &material->double_sided) &&
           read_normal_map(cx, loader, json, material) &&
           plan_texture(cx, loader, json, "occlusionTexture", material, TEXTURE_OCCLUSION) &&
           read_factor(cx, member_of(json, "occlusionTexture"), "strength", &material->occlusion_strength);
}

void make_glass(Material *material) {
    if (material->transmission == 0) material->roughness = 0; // It was not meant as frosting.
    material->transmission = 1;
    material->metallic = 0;
    material->unlit = false;
}

bool plan_material(Context *cx, Loader *loader, uint32_t index, bool glass, Material **material) {
    Settings settings = index == NO_INDEX ? (Settings){0} : loader->settings.of[OF_MATERIALS][index];
    if (settings.has_glass) glass = settings.glass;
    Material **known = &loader->materials[2 * (size_t)minu(index, gltf_count(loader->document, "materials")) + glass];
    *material = *known;
    if (*known || (index == NO_INDEX && !glass)) return true;

    Json json = gltf_item(loader->document, "materials", index);
    Material *created = *material = *known = material_create(cx, gltf_name(json));
    if (!created || !read_material(cx, loader, json, glass, created)) return false;
    created->role = settings.role;
    created->density = settings.density;
    copy_group_name(created->light_group, settings.light_group.text);
    if (glass) make_glass(created);
    return true;
}
