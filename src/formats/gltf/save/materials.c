// Materials and textures that have no JSON to be copied from.
#include "formats/gltf/lighting.h"
#include "formats/gltf/material_extensions.h"
#include "formats/gltf/save/steps.h"
#include "formats/image_file.h"

#include <float.h>

static json_t *write_image(Writer *writer, const Image *image) {
    uint32_t known = map_get(&writer->images, pointer_key(image));
    if (known != MAP_ABSENT) return new_index(writer, known);

    OWNED Bytes file = {0};
    if (!succeeds(writer, map_put(writer->cx, &writer->images, pointer_key(image), count_in(writer, "images")) &&
                              png_encode(writer->cx, image, &file)))
        return NULL;
    json_t *json = json_object();
    put_name(writer, json, image->name);
    put(writer, json, "mimeType", json_string("image/png"));
    put(writer, json, "bufferView", add_view(writer, TAKE(file.at), file.count));
    return add_item(writer, "images", json);
}

// As add_item(), unless the list has an equal item.
static json_t *add_once(Writer *writer, const char *list, json_t *item) {
    for (uint32_t i = 0; i < count_in(writer, list); i++) {
        if (!json_equal(item_in(writer, list, i), item)) continue;
        json_decref(item);
        return json_integer(i);
    }
    return add_item(writer, list, item);
}

static json_t *write_sampler(Writer *writer, const TextureUse *use) {
    enum { NEAREST = 9728, LINEAR = 9729, LINEAR_MIPMAP_LINEAR = 9987 };
    static const int WRAPS[] = {[LX_WRAP_REPEAT] = 10497, [LX_WRAP_CLAMP] = 33071, [LX_WRAP_MIRROR] = 33648};
    return add_once(writer, "samplers",
                    json_pack("{sisisisi}", "magFilter", use->nearest ? NEAREST : LINEAR, "minFilter",
                              LINEAR_MIPMAP_LINEAR, "wrapS", WRAPS[use->wrap_u], "wrapT", WRAPS[use->wrap_v]));
}

static void write_transform(Writer *writer, json_t *info, const TextureUse *use) {
    const float *u = use->transform[0], *v = use->transform[1];
    if (u[0] == 1 && u[1] == 0 && u[2] == 0 && v[0] == 0 && v[1] == 1 && v[2] == 0) return;
    double width = hypotf(u[0], v[0]), rotation = width > 0 ? atan2f(-v[0], u[0]) : atan2f(u[1], v[1]);
    json_t *json = extension_in(writer, info, "KHR_texture_transform");
    put(writer, json, "offset", new_floats((float[]){u[2], v[2]}, 2));
    put(writer, json, "rotation", json_real(rotation));
    put(writer, json, "scale", new_doubles((double[]){width, sin(rotation) * u[1] + cos(rotation) * v[1]}, 2));
}

// Returns the object that refers to the texture, or null where the material has none.
static json_t *write_texture(Writer *writer, json_t *object, const char *key, const TextureUse *use) {
    if (!use->image) return NULL;
    json_t *texture = json_object(), *info = object_in(writer, object, key);
    put(writer, texture, "source", write_image(writer, use->image));
    put(writer, texture, "sampler", write_sampler(writer, use));
    put(writer, info, "index", add_once(writer, "textures", texture));
    if (use->uv_set) put(writer, info, "texCoord", json_integer(use->uv_set));
    write_transform(writer, info, use);
    return info;
}

static void write_emission(Writer *writer, json_t *json, const Material *material) {
    Float3 nits = material->emission_nits;
    double peak = maxf(nits.x, maxf(nits.y, nits.z)), strength = fmax(peak, 1);
    if (peak > 0)
        put(writer, json, "emissiveFactor",
            new_doubles((double[]){nits.x / strength, nits.y / strength, nits.z / strength}, 3));
    if (peak > 1)
        put(writer, extension_in(writer, json, "KHR_materials_emissive_strength"), "emissiveStrength", json_real(peak));
    write_texture(writer, json, "emissiveTexture", &material->textures[TEXTURE_EMISSION]);
}

static const float *factor_in(const Material *material, const ExtensionFactor *factor) {
    return (const float *)((const char *)material + factor->offset);
}

// An unlit material allows no other extension beside it, so Luxel's own holds them.
static json_t *material_extension_in(Writer *writer, json_t *json, const Material *material, const char *name) {
    if (material->unlit) {
        json = extension_in(writer, json, LIGHTMAP_EXTENSION);
        extension_in(writer, json, "KHR_materials_unlit");
    }
    return extension_in(writer, json, name);
}

// Leaves out what has its default, and the whole extension if all has.
static void write_extension(Writer *writer, json_t *json, const MaterialExtension *extension,
                            const Material *material) {
    for (const ExtensionFactor *factor = extension->factors; factor->key; factor++) {
        const float *values = factor_in(material, factor), *usual = factor_in(&DEFAULT_MATERIAL, factor);
        bool differs = false;
        for (size_t i = 0; i < factor->count; i++) differs |= values[i] != usual[i];
        if (differs)
            put(writer, material_extension_in(writer, json, material, extension->name), factor->key,
                factor->count == 1 ? json_real(*values) : new_floats(values, factor->count));
    }
    for (const ExtensionTexture *texture = extension->textures; texture->key; texture++) {
        if (!material->textures[texture->role].image) continue;
        json_t *info = write_texture(writer, material_extension_in(writer, json, material, extension->name),
                                     texture->key, &material->textures[texture->role]);
        if (texture->role == TEXTURE_CLEARCOAT_NORMAL)
            put(writer, info, "scale", json_real(material->clearcoat_normal_scale));
    }
}

static void write_extensions(Writer *writer, json_t *json, const Material *material) {
    if (material->unlit) extension_in(writer, json, "KHR_materials_unlit");
    for (const MaterialExtension *extension = MATERIAL_EXTENSIONS; extension->name; extension++)
        write_extension(writer, json, extension, material);
}

static void write_unless_default(Writer *writer, json_t *json, const char *key, float value, float usual) {
    if (value != usual) put(writer, extension_in(writer, json, LIGHTMAP_EXTENSION), key, json_real(value));
}

static void write_if_true(Writer *writer, json_t *json, const char *key, bool value) {
    if (value) put(writer, extension_in(writer, json, LIGHTMAP_EXTENSION), key, json_true());
}

// What glTF has no place for: ray visibility, the plugin, and factors that are not in use.
static void write_luxel_members(Writer *writer, json_t *json, const Material *material) {
    write_if_true(writer, json, "hiddenFromCamera", material->hidden_from_camera);
    write_if_true(writer, json, "hiddenFromDiffuse", material->hidden_from_diffuse);
    write_if_true(writer, json, "hiddenFromShadow", material->hidden_from_shadow);
    if (material->alpha_mode != LX_ALPHA_MASK)
        write_unless_default(writer, json, "alphaCutoff", material->alpha_cutoff, 0.5f);
    if (!material->textures[TEXTURE_NORMAL].image)
        write_unless_default(writer, json, "normalScale", material->normal_scale, 1);
    if (!material->textures[TEXTURE_CLEARCOAT_NORMAL].image)
        write_unless_default(writer, json, "clearcoatNormalScale", material->clearcoat_normal_scale, 1);
    if (!material->textures[TEXTURE_OCCLUSION].image)
        write_unless_default(writer, json, "occlusionStrength", material->occlusion_strength, 1);
    if (material->plugin)
        put(writer, extension_in(writer, json, LIGHTMAP_EXTENSION), "plugin",
            new_text(material_plugin_names[material->plugin - 1]));
    if (same_bits(&material->plugin_values, &(lx_vec4){0}, sizeof(lx_vec4))) return;
    float values[4];
    memcpy(values, &material->plugin_values, sizeof values);
    for (int i = 0; i < 4; i++) values[i] = fminf(fmaxf(values[i], -FLT_MAX), FLT_MAX); // JSON has only finite numbers.
    put(writer, extension_in(writer, json, LIGHTMAP_EXTENSION), "pluginValues", new_floats(values, 4));
}

// glTF lets a mesh without tangents have anisotropy or a clearcoat's normal map only if its material has a normal map,
// from whose UVs they then follow. So one that has none gets a flat one, on the UVs that Luxel takes its tangents from.
static void write_flat_normal_map(Writer *writer, json_t *json, const Material *material) {
    static uint8_t up[] = {128, 128, 255, 255};
    static char name[] = "flat";
    static Image flat = {.name = name, .width = 1, .height = 1, .format = LX_PIXELS_RGBA8, .pixels = up};
    bool anisotropic = json_object_get(json_object_get(json, "extensions"), "KHR_materials_anisotropy");
    TextureUse use = material->textures[anisotropic ? TEXTURE_ANISOTROPY : TEXTURE_CLEARCOAT_NORMAL];
    if (material->unlit || material->textures[TEXTURE_NORMAL].image || !(anisotropic || use.image)) return;
    if (!use.image) use = (TextureUse){.transform = {{1, 0, 0}, {0, 1, 0}}};
    use.image = &flat;
    put(writer, write_texture(writer, json, "normalTexture", &use), "scale", json_real(0));
    put(writer, extension_in(writer, json, LIGHTMAP_EXTENSION), "flatNormalTexture", json_true());
}

json_t *write_material(Writer *writer, const Material *material) {
    uint32_t known = map_get(&writer->materials, pointer_key(material));
    if (known != MAP_ABSENT) return new_index(writer, known);
    if (!succeeds(writer,
                  map_put(writer->cx, &writer->materials, pointer_key(material), count_in(writer, "materials"))))
        return NULL;

    json_t *json = json_object();
    put_name(writer, json, material->name);
    json_t *pbr = object_in(writer, json, "pbrMetallicRoughness");
    Float3 color = material->base_color;
    put(writer, pbr, "baseColorFactor", new_floats((float[]){color.x, color.y, color.z, material->alpha}, 4));
    put(writer, pbr, "metallicFactor", json_real(material->metallic));
    put(writer, pbr, "roughnessFactor", json_real(material->roughness));
    write_texture(writer, pbr, "baseColorTexture", &material->textures[TEXTURE_BASE_COLOR]);
    write_texture(writer, pbr, "metallicRoughnessTexture", &material->textures[TEXTURE_METALLIC_ROUGHNESS]);

    json_t *normal = write_texture(writer, json, "normalTexture", &material->textures[TEXTURE_NORMAL]);
    if (normal) put(writer, normal, "scale", json_real(material->normal_scale));
    json_t *occlusion = write_texture(writer, json, "occlusionTexture", &material->textures[TEXTURE_OCCLUSION]);
    if (occlusion) put(writer, occlusion, "strength", json_real(material->occlusion_strength));

    if (material->alpha_mode) put(writer, json, "alphaMode", new_choice("OPAQUE, MASK, BLEND", material->alpha_mode));
    if (material->alpha_mode == LX_ALPHA_MASK) put(writer, json, "alphaCutoff", json_real(material->alpha_cutoff));
    if (material->double_sided) put(writer, json, "doubleSided", json_true());
    write_emission(writer, json, material);
    write_extensions(writer, json, material);
    write_flat_normal_map(writer, json, material);
    write_luxel_members(writer, json, material);
    lx_bake_settings settings = LX_DESC(lx_bake_settings, .role = material->role, .density = material->density);
    copy_group_name(settings.light_group, material->light_group);
    write_bake_settings(writer, json, false, &settings, &LX_DESC(lx_bake_settings));
    return add_item(writer, "materials", json);
}
