#include "formats/gltf/profiles.h"

#include "formats/gltf/save/writer.h"
#include "formats/ies.h"

static uint64_t hash_name(const char *name) { return hash_bytes(0, name, strlen(name)); }

// Of items with the same name or content, the first is the one that is found.
static bool note_index(Context *cx, Map *map, uint64_t key, uint32_t index) {
    return map_get(map, key) != MAP_ABSENT || map_put(cx, map, key, index);
}

// One file may be named many times, so each reading counts against what a document of this size may unpack to.
static bool append(Context *cx, GltfDocument *document, LightProfile *profile, const char *name, bool is_own_file) {
    GltfProfiles *profiles = &document->profiles;
    uint32_t index = (uint32_t)profiles->count;
    if (is_own_file && map_get(&profiles->by_content, profile->hash) == MAP_ABSENT)
        document->source_bytes += profile->file.count;
    document->decoded_bytes += profile->file.count + profile->web.count * sizeof(float);
    OWNED char *copy = mem_string(cx, name);
    if (!copy || !gltf_check_expansion(cx, document, 0) || !array_reserve(cx, profiles, profiles->count + 1) ||
        !note_index(cx, &profiles->by_content, profile->hash, index) ||
        !note_index(cx, &profiles->by_name, hash_name(name), index))
        return false;
    profiles->at[profiles->count++] = (GltfProfile){retain(profile), TAKE(copy)};
    return true;
}

static LightProfile *fetch(Context *cx, UriScope *scope, const char *uri) {
    OWNED Bytes file = {0};
    if (uri_is_data(uri)) return uri_decode_data(cx, uri, &file) ? ies_decode(cx, span_of(&file)) : NULL;
    OS_PATH char *path = uri_resolve(cx, scope, uri);
    if (!path || !uri_read(cx, scope, path, MAX_IES_FILE_BYTES, &file)) return NULL;
    LightProfile *profile = ies_decode(cx, span_of(&file));
    if (!profile) error_prefix(cx, "%s", path);
    return profile;
}

static bool read_item(Context *cx, GltfDocument *document, UriScope *scope, Json item) {
    const char *uri = NULL;
    if (!field_string(cx, item, "uri", &uri)) return false;
    const GltfView *view = uri ? NULL : gltf_view(cx, document, item);
    if (!uri && !view) return false;
    HELD LightProfile *profile = uri ? fetch(cx, scope, uri) : ies_decode(cx, view->bytes);
    return (profile && append(cx, document, profile, gltf_name(item), uri && !uri_is_data(uri))) ||
           fail_within_field(cx, item, uri ? "uri" : NULL);
}

bool read_profiles(Context *cx, GltfDocument *document, UriScope *scope) {
    Json extension, list;
    if (!field_extension(cx, document->json, IES_EXTENSION, &extension) ||
        !field_objects(cx, extension, "lights", &list))
        return false;
    for (uint32_t i = 0; i < length_of(list); i++)
        if (!read_item(cx, document, scope, item_of(list, i))) return false;
    return true;
}

bool find_profile(Context *cx, GltfDocument *document, UriScope *scope, const char *name, uint32_t *index) {
    *index = map_get(&document->profiles.by_name, hash_name(name));
    if (*index != MAP_ABSENT) return true;
    *index = (uint32_t)document->profiles.count;
    HELD LightProfile *profile = fetch(cx, scope, name);
    return profile && append(cx, document, profile, name, !uri_is_data(name));
}

bool add_profile_file(Context *cx, GltfDocument *document, const char *path, uint32_t *index) {
    HELD LightProfile *profile = ies_read(cx, path);
    if (!profile) return false;
    *index = map_get(&document->profiles.by_content, profile->hash);
    if (*index != MAP_ABSENT) return true;
    *index = (uint32_t)document->profiles.count;
    return append(cx, document, profile, os_path_name(path), true);
}

static json_t *profile_list(Writer *writer) {
    return list_in(writer, extension_in(writer, writer->root, IES_EXTENSION), "lights");
}

// `index` is of an item of the list, or the next after them.
static void embed(Writer *writer, uint32_t index, const LightProfile *profile, const char *name) {
    json_t *list = profile_list(writer), *item = json_array_get(list, index);
    if (!item) put_name(writer, item = push(writer, list, json_object()), name);
    succeeds(writer, !writer->failed && note_index(writer->cx, &writer->profiles, profile->hash, index));
    if (json_object_get(item, "bufferView") && !has_field((Json){item, item}, "uri")) return;
    json_object_del(item, "uri");
    put(writer, item, "mimeType", json_string("application/x-ies-lm-63"));
    put(writer, item, "bufferView", add_borrowed_view(writer, span_of(&profile->file)));
}

void embed_profiles(Writer *writer) {
    const GltfProfiles *profiles = &writer->source->profiles;
    for (uint32_t i = 0; i < profiles->count; i++) embed(writer, i, profiles->at[i].profile, profiles->at[i].name);
}

json_t *write_profile(Writer *writer, const LightProfile *profile) {
    uint32_t index = map_get(&writer->profiles, profile->hash);
    if (index == MAP_ABSENT) embed(writer, index = (uint32_t)json_array_size(profile_list(writer)), profile, "");
    return new_index(writer, index);
}
