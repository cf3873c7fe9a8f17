// Phong materials, and the PBR additions to OBJ and FBX, as glTF's metallic-roughness ones.
#include "formats/assimp/converter.h"

// Each takes one of Assimp's AI_MATKEY macros, which is three arguments.
static float get_float(const AiMaterial *material, const char *key, unsigned type, unsigned index, float otherwise) {
    float value;
    bool found = aiGetMaterialFloatArray(material, key, type, index, &value, &(unsigned){1}) == aiReturn_SUCCESS;
    return found && isfinite(value) ? value : otherwise;
}

static vec3 get_color(const AiMaterial *material, const char *key, unsigned type, unsigned index, vec3 otherwise) {
    struct aiColor4D color;
    bool found = aiGetMaterialColor(material, key, type, index, &color) == aiReturn_SUCCESS;
    return found && isfinite(color.r + color.g + color.b) ? max3(vec3(color.r, color.g, color.b), vec3(0, 0, 0))
                                                          : otherwise;
}

static float largest(vec3 v) { return maxf(maxf(v[0], v[1]), v[2]); }

// A colour texture replaces the colour, as in the programs that write these files.
static void convert_base_color(Converter *converter, const AiMaterial *source, json_t *material, json_t *pbr) {
    Writer *writer = converter->writer;
    TextureSource color_map = find_texture(converter, source, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE);
    TextureSource opacity_map = find_texture(converter, source, aiTextureType_OPACITY, aiTextureType_NONE);
    vec3 white = vec3(1, 1, 1), diffuse = get_color(source, AI_MATKEY_COLOR_DIFFUSE, 0.8f * white);
    vec3 color = color_map.file.at ? white : min3(get_color(source, AI_MATKEY_BASE_COLOR, diffuse), white);
    float opacity = opacity_map.file.at ? 1 : clampf(get_float(source, AI_MATKEY_OPACITY, 1), 0, 1);
    put(writer, pbr, "baseColorFactor", new_floats((float[]){color[0], color[1], color[2], opacity}, 4));
    if (opacity_map.file.at)
        put_packed_texture(converter, pbr, "baseColorTexture",
                           (const TextureSource *[]){&color_map, &color_map, &color_map, &opacity_map});
    else
        put_texture(converter, pbr, "baseColorTexture", &color_map);
    if (opacity < 1 || opacity_map.file.at) { // Neither format says which sides show. Leaves and panes need both.
        put(writer, material, "alphaMode", json_string("BLEND"));
        put(writer, material, "doubleSided", json_true());
    }
}

static void convert_reflection(Converter *converter, const AiMaterial *source, json_t *material, json_t *pbr) {
    Writer *writer = converter->writer;
    // The inverse of how Blender writes roughness, onto the range of exponents that each format has.
    float exponent = maxf(get_float(source, AI_MATKEY_SHININESS, 0), 0) / (converter->is_fbx ? 100.0f : 1000.0f);
    float roughness = get_float(source, AI_MATKEY_ROUGHNESS_FACTOR, 1 - sqrtf(exponent));
    // Blender writes metalness as the reflection factor, which other programs set on all materials.
    float metallic = converter->from_blender ? get_float(source, AI_MATKEY_REFLECTIVITY, 0) : 0;
    metallic = get_float(source, AI_MATKEY_METALLIC_FACTOR, metallic);

    TextureSource roughness_map = find_texture(converter, source, aiTextureType_DIFFUSE_ROUGHNESS,
                                               converter->from_blender ? aiTextureType_SHININESS : aiTextureType_NONE);
    TextureSource metallic_map = find_texture(converter, source, aiTextureType_METALNESS, aiTextureType_NONE);
    put(writer, pbr, "roughnessFactor", json_real(roughness_map.file.at ? 1 : clampf(roughness, 0, 1)));
    put(writer, pbr, "metallicFactor", json_real(metallic_map.file.at ? 1 : clampf(metallic, 0, 1)));
    put_packed_texture(converter, pbr, "metallicRoughnessTexture",
                       (const TextureSource *[]){NULL, &roughness_map, &metallic_map, NULL});

    bool is_phong = get_float(source, AI_MATKEY_METALLIC_FACTOR, -1) < 0 && !roughness_map.file.at &&
                    (converter->is_fbx || get_float(source, AI_MATKEY_ROUGHNESS_FACTOR, -1) < 0);
    // Blender's specular colour is a copy of the base colour.
    float specular = converter->from_blender ? 1 : largest(get_color(source, AI_MATKEY_COLOR_SPECULAR, vec3(0, 0, 0)));
    if (is_phong && specular * get_float(source, AI_MATKEY_SHININESS_STRENGTH, 1) <= 0)
        put(writer, extension_in(writer, material, "KHR_materials_specular"), "specularFactor", json_real(0));
}

static void convert_emission(Converter *converter, const AiMaterial *source, json_t *material) {
    Writer *writer = converter->writer;
    TextureSource map = find_texture(converter, source, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE);
    vec3 nits = get_color(source, AI_MATKEY_COLOR_EMISSIVE, vec3(0, 0, 0));
    if (map.file.at && largest(nits) == 0) nits = vec3(1, 1, 1);
    if (largest(nits) == 0) return;
    float strength = maxf(largest(nits), 1);
    put(writer, material, "emissiveFactor", new_float3(pack3(nits / strength)));
    put_texture(converter, material, "emissiveTexture", &map);
    if (strength > 1)
        put(writer, extension_in(writer, material, "KHR_materials_emissive_strength"), "emissiveStrength",
            json_real(strength));
}

// Exporters put both normal maps and height maps in the bump slot. glTF has only the first.
static void convert_normal_map(Converter *converter, const AiMaterial *source, json_t *material) {
    TextureSource map = find_texture(converter, source, aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS);
    if (!map.file.at) {
        map = find_texture(converter, source, aiTextureType_HEIGHT, aiTextureType_NONE);
        if (!is_normal_map(converter, &map)) return;
    }
    put_texture(converter, material, "normalTexture", &map);
}

// Assimp makes up a grey material for faces that have none. A file's own material may have the same name.
static bool is_placeholder(const Converter *converter, const AiMaterial *source, const char *name) {
    float grey = converter->is_fbx ? 0.8f : 0.6f;
    vec3 color = get_color(source, AI_MATKEY_COLOR_DIFFUSE, vec3(grey, grey, grey));
    return !strcmp(name, AI_DEFAULT_MATERIAL_NAME) && color[0] == grey && color[1] == grey && color[2] == grey &&
           !aiGetMaterialTextureCount(source, aiTextureType_DIFFUSE) &&
           largest(get_color(source, AI_MATKEY_COLOR_EMISSIVE, vec3(0, 0, 0))) == 0;
}

// Assimp makes up a grey material for a "usemtl" of any name. Blender writes "(null)" or "None" for faces with none.
static void warn_if_undefined(Converter *converter, const struct aiString *name) {
    if (converter->is_fbx || converter->warned_of_materials || !strcmp(name->data, "(null)") ||
        !strcmp(name->data, "None") || map_get(&converter->defined_materials, name_key(name)) != MAP_ABSENT)
        return;
    log_warning(converter->cx, "%s: materials that no .mtl file defines, such as \"%.60s\", are left plain grey",
                converter->path, name->data);
    converter->warned_of_materials = true;
}

uint32_t convert_material(Converter *converter, uint32_t source_index) {
    uint32_t index = map_get(&converter->materials, source_index);
    if (index != MAP_ABSENT || source_index >= converter->scene->mNumMaterials) return index;
    const AiMaterial *source = converter->scene->mMaterials[source_index];
    struct aiString name = {0};
    aiGetMaterialString(source, AI_MATKEY_NAME, &name);
    if (is_placeholder(converter, source, name.data)) return NO_INDEX;
    warn_if_undefined(converter, &name);

    json_t *material = add_named(converter->writer, "materials", name.data, &index);
    json_t *pbr = object_in(converter->writer, material, "pbrMetallicRoughness");
    convert_base_color(converter, source, material, pbr);
    convert_reflection(converter, source, material, pbr);
    convert_emission(converter, source, material);
    convert_normal_map(converter, source, material);
    remember(converter, &converter->materials, source_index, index);
    return index;
}

uint32_t uv_sets_used(const json_t *material) {
    const json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
    const json_t *textures[] = {
        json_object_get(pbr, "baseColorTexture"), json_object_get(pbr, "metallicRoughnessTexture"),
        json_object_get(material, "emissiveTexture"), json_object_get(material, "normalTexture")};
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(textures); i++)
        if (textures[i])
            count = maxu(count, (uint32_t)json_integer_value(json_object_get(textures[i], "texCoord")) + 1);
    return count;
}
