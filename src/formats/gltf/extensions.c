#include "formats/gltf/extensions.h"

#include "formats/gltf/material_extensions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_read(const char *name) {
    static const char *const names[] = {"EXT_lights_ies",
                                        "EXT_mesh_gpu_instancing",
                                        "EXT_meshopt_compression",
                                        "EXT_texture_avif",
                                        "EXT_texture_webp",
                                        "KHR_draco_mesh_compression",
                                        "KHR_lights_punctual",
                                        "KHR_materials_emissive_strength",
                                        "KHR_materials_pbrSpecularGlossiness",
                                        "KHR_materials_unlit",
                                        "KHR_mesh_quantization",
                                        "KHR_meshopt_compression",
                                        "KHR_node_visibility",
                                        "KHR_texture_basisu",
                                        "KHR_texture_transform",
                                        "LUXEL_lightmap",
                                        "LUXEL_world",
                                        "MSFT_lod"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(name, names[i])) return true;
    for (const MaterialExtension *extension = MATERIAL_EXTENSIONS; extension->name; extension++)
        if (!strcmp(name, extension->name)) return true;
    return false;
}

bool gltf_check_required_extensions(Context *cx, Json root) {
    Json required = member_of(root, "extensionsRequired");
    for (uint32_t i = 0; i < length_of(required); i++) {
        const char *name = json_string_value(item_of(required, i).value);
        if (!name) return fail_field(cx, required, NULL, LX_ERROR_BAD_FILE, "item %u must be a string", i);
        if (!is_read(name))
            return fail(cx, LX_ERROR_UNSUPPORTED,
                        "requires %.80s, which Luxel does not read; export the scene again without it, or take it out "
                        "of extensionsRequired to have it ignored",
                        name);
    }
    return true;
}

void gltf_warn_of_extensions(Context *cx, const char *path, Json root) {
    Json used = member_of(root, "extensionsUsed");
    char names[400];
    size_t size = 0;
    for (uint32_t i = 0; i < length_of(used) && size < sizeof names; i++) {
        const char *name = json_string_value(item_of(used, i).value);
        if (name && !is_read(name))
            size += (size_t)snprintf(names + size, sizeof names - size, "%s%.80s", size ? ", " : "", name);
    }
    if (size) log_warning(cx, "%s: extensions that Luxel ignores, and a bake keeps: %s", path, names);
}

const char *gltf_channel_pointer(Json channel) {
    Json extension = member_of(member_of(member_of(channel, "target"), "extensions"), "KHR_animation_pointer");
    const char *pointer = json_string_value(member_of(extension, "pointer").value);
    return pointer ? pointer : "";
}

const char *gltf_pointer_within(const char *pointer, const char *path, uint32_t *index) {
    size_t size = strlen(path);
    if (pointer[0] != '/' || strncmp(pointer + 1, path, size) != 0 || pointer[1 + size] != '/') return NULL;
    const char *number = pointer + size + 2;
    size_t digits = strspn(number, "0123456789");
    if (!digits || digits > 9 || number[digits] != '/') return NULL;
    *index = (uint32_t)strtoul(number, NULL, 10);
    return number + digits + 1;
}
