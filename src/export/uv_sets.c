// Puts a lightmap on the second UV set. Godot, raylib, Bevy and Hubs read it from no other.
#include "export/steps.h"

#include "formats/gltf/save/steps.h"

#include <stdio.h>

// What was on the second set goes to the first if no texture is there, since the same programs read no third.
UvMove plan_uv_move(Json primitive, const Material *material, uint32_t lightmap_set) {
    bool first_is_read = json_object_size(member_of(primitive, "extensions").value) > 0;
    for (int role = 0; role < TEXTURE_ROLES; role++)
        first_is_read |= material->textures[role].image && material->textures[role].uv_set == 0;
    return (UvMove){lightmap_set, first_is_read || lightmap_set == LIGHTMAP_UV_SET ? lightmap_set : 0};
}

static uint32_t moved_set(UvMove move, uint32_t set) {
    return set == move.lightmap_from ? LIGHTMAP_UV_SET
           : set == LIGHTMAP_UV_SET  ? move.second_to
           : set == move.second_to   ? move.lightmap_from
                                     : set;
}

void move_textures(Writer *writer, json_t *at, UvMove move) {
    if (move.lightmap_from == LIGHTMAP_UV_SET) return;
    const char *key;
    json_t *value;
    uint32_t set = index_from(json_object_get(at, "texCoord"));
    if (set == NO_INDEX && json_object_get(at, "index")) set = 0;
    if (set != NO_INDEX && moved_set(move, set) != set) put(writer, at, "texCoord", json_integer(moved_set(move, set)));
    json_object_foreach(at, key, value) {
        if (strcmp(key, "extras") != 0) move_textures(writer, value, move);
    }
    for (size_t i = 0; i < json_array_size(at); i++) move_textures(writer, json_array_get(at, i), move);
}

static void move_attributes(Writer *writer, json_t *attributes, UvMove move) {
    const uint32_t sets[] = {LIGHTMAP_UV_SET, move.lightmap_from, move.second_to};
    size_t count = move.second_to == move.lightmap_from ? 2 : 3;
    json_t *accessors[COUNT_OF(sets)];
    char name[24];
    for (size_t i = 0; i < count; i++) {
        snprintf(name, sizeof name, "TEXCOORD_%u", sets[i]);
        accessors[i] = json_incref(json_object_get(attributes, name));
        json_object_del(attributes, name);
    }
    for (size_t i = 0; i < count; i++) {
        snprintf(name, sizeof name, "TEXCOORD_%u", moved_set(move, sets[i]));
        if (accessors[i]) put(writer, attributes, name, accessors[i]);
    }
}

void move_uv_sets(Writer *writer, json_t *primitive, UvMove move) {
    if (move.lightmap_from == LIGHTMAP_UV_SET) return;
    json_t *targets = json_object_get(primitive, "targets"), *extensions = json_object_get(primitive, "extensions");
    move_attributes(writer, json_object_get(primitive, "attributes"), move);
    for (size_t i = 0; i < json_array_size(targets); i++) move_attributes(writer, json_array_get(targets, i), move);
    move_textures(writer, extensions, move);

    // The textures that an extension keeps at the root serve other primitives too, and cannot move.
    const char *name;
    json_t *extension, *listed = json_copy(extensions);
    if (extensions && !succeeds(writer, listed || fail(writer->cx, LX_ERROR_OUT_OF_MEMORY, "out of memory"))) return;
    json_object_foreach(listed, name, extension) {
        if (extension_reads_set(writer, primitive, name, LIGHTMAP_UV_SET))
            drop_extension(writer, primitive, name, "it has a texture on the UV set that the lightmap takes");
    }
    json_decref(listed);
}
