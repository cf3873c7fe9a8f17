// What luxel_glass has made glass, for programs that read glTF's materials and none of Luxel's settings.
#include "export/steps.h"

#define TRANSMISSION "KHR_materials_transmission"
#define SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"

static bool has_number(Json object, const char *key, double number) {
    return has_field(object, key) && json_number_value(member_of(object, key).value) == number;
}

bool is_unstated_glass(const Export *job, Json primitive, const Material *material) {
    if (!material || material->transmission != 1 || material->textures[TEXTURE_TRANSMISSION].image ||
        material->metallic != 0 || material->unlit)
        return false;
    Json json = gltf_item(job->document, "materials", index_from(member_of(primitive, "material").value));
    Json extensions = member_of(json, "extensions"), transmission = member_of(extensions, TRANSMISSION);
    return !has_number(transmission, "transmissionFactor", 1) || has_field(transmission, "transmissionTexture") ||
           !has_number(member_of(json, "pbrMetallicRoughness"), "metallicFactor", 0) ||
           has_field(extensions, "KHR_materials_unlit");
}

// glTF allows transmission beside neither an unlit nor a specular-glossiness material.
void state_glass(Writer *writer, json_t *json, const Material *glass) {
    json_t *pbr = object_in(writer, json, "pbrMetallicRoughness");
    json_t *former = json_object_get(json_object_get(json, "extensions"), SPECULAR_GLOSSINESS);
    if (former) {
        json_object_clear(pbr);
        const float color[] = {glass->base_color.x, glass->base_color.y, glass->base_color.z, glass->alpha};
        put(writer, pbr, "baseColorFactor", new_floats(color, 4));
        if (json_object_get(former, "diffuseTexture"))
            put(writer, pbr, "baseColorTexture", json_deep_copy(json_object_get(former, "diffuseTexture")));
    }
    remove_within(json, "extensions", SPECULAR_GLOSSINESS);
    remove_within(json, "extensions", "KHR_materials_unlit");
    put(writer, pbr, "metallicFactor", json_integer(0));
    put(writer, pbr, "roughnessFactor", json_real(glass->roughness));
    json_t *transmission = extension_in(writer, json, TRANSMISSION);
    put(writer, transmission, "transmissionFactor", json_integer(1));
    json_object_del(transmission, "transmissionTexture");
}
