#include "formats/gltf/save/references.h"

#include "formats/gltf/extensions.h"

const char *const LIST_NAMES[LIST_COUNT] = {"nodes",    "skins",  "meshes",    "materials",
                                            "textures", "images", "accessors", "bufferViews"};

bool has_known_schema(const char *extension) {
    static const char *const PREFIXES[] = {"CESIUM_primitive_outline",
                                           "EXT_instance_features",
                                           "EXT_lights_ies",
                                           "EXT_mesh_features",
                                           "EXT_mesh_gpu_instancing",
                                           "EXT_meshopt_compression",
                                           "EXT_texture_avif",
                                           "EXT_texture_webp",
                                           "KHR_animation_pointer",
                                           "KHR_draco_mesh_compression",
                                           "KHR_implicit_shapes",
                                           "KHR_lights_punctual",
                                           "KHR_materials_",
                                           "KHR_meshopt_compression",
                                           "KHR_node_",
                                           "KHR_physics_rigid_bodies",
                                           "KHR_texture_basisu",
                                           "KHR_texture_transform",
                                           "KHR_xmp",
                                           "LUXEL_",
                                           "MOZ_lightmap",
                                           "MSFT_texture_dds",
                                           "OMI_collider",
                                           "OMI_physics_",
                                           "OMI_seat",
                                           "OMI_spawn_point"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (!strncmp(extension, PREFIXES[i], strlen(PREFIXES[i]))) return true;
    return false;
}

typedef struct Search {
    Writer *writer;
    References *found;
    bool in_texture;
} Search;

// Where a value lies. The items of an array have the array's place.
typedef struct Place {
    const json_t *object; // Of which it is the member `key`.
    const char *key, *object_key;
    Evidence evidence; // What its key would be.
} Place;

static bool is(const char *key, const char *name) { return !strcmp(key, name); }

// The list that a key names wherever it is found, or LIST_COUNT.
static GltfList list_by_key(const Search *search, Place place) {
    static const char *const KEYS[LIST_COUNT] = {"node",    "skin",  "mesh",     "material",
                                                 "texture", "image", "accessor", "bufferView"};
    for (GltfList list = 0; list < LIST_COUNT; list++)
        if (is(place.key, KEYS[list]) || is(place.key, LIST_NAMES[list])) return list;
    if (is(place.key, "source") && search->in_texture) return LIST_IMAGES;
    if (!is(place.key, "index")) return LIST_COUNT;
    bool is_texture_info = strstr(place.object_key, "Texture") || strstr(place.object_key, "texture") ||
                           is(place.object_key, "MOZ_lightmap") || json_object_get(place.object, "texCoord");
    return is_texture_info ? LIST_TEXTURES : LIST_COUNT;
}

static GltfList list_by_schema(const Search *search, Place place) {
    static const char *const OF_NODES[] = {"children", "joints", "skeleton"};
    static const char *const OF_ACCESSORS[] = {"indices", "input", "output", "inverseBindMatrices"};
    if (is(place.object_key, "attributes") || is(place.object_key, "targets")) return LIST_ACCESSORS;
    if (is(place.key, "meshMaterials")) return LIST_MATERIALS; // Of LUXEL_world.
    // Every node keeps its transform, so a channel needs no more of one unless it animates its mesh.
    const char *path = json_string_value(json_object_get(place.object, "path"));
    if (is(place.object_key, "target") && path && !is(path, "weights")) return LIST_COUNT;
    for (size_t i = 0; i < COUNT_OF(OF_NODES); i++)
        if (is(place.key, OF_NODES[i])) return LIST_NODES;
    for (size_t i = 0; i < COUNT_OF(OF_ACCESSORS); i++)
        if (is(place.key, OF_ACCESSORS[i])) return LIST_ACCESSORS;
    return list_by_key(search, place);
}

static void add(const Search *search, Reference reference) {
    succeeds(search->writer, !search->writer->failed && array_push(search->writer->cx, search->found, reference));
}

static void search_number(const Search *search, json_t *value, Place place) {
    uint32_t index = index_from(value);
    if (index == NO_INDEX) return;
    GltfList list = (place.evidence == BY_SCHEMA ? list_by_schema : list_by_key)(search, place);
    if (list != LIST_COUNT)
        add(search, (Reference){value, list, index, place.evidence});
    else if (place.evidence == BY_EXTENSION_KEY && !is(place.key, "texCoord"))
        for (list = 0; list < LIST_COUNT; list++) add(search, (Reference){value, list, index, BY_VALUE_ALONE});
}

// KHR_animation_pointer and KHR_interactivity name what they change by a JSON pointer.
static void search_string(const Search *search, json_t *value, Place place) {
    uint32_t index;
    for (GltfList list = 0; place.evidence != BY_EXTRAS_KEY && list <= LIST_MATERIALS; list++)
        if (gltf_pointer_within(json_string_value(value), LIST_NAMES[list], &index))
            add(search, (Reference){value, list, index, place.evidence});
}

static void search_value(const Search *search, json_t *at, Place place) {
    if (json_is_number(at)) search_number(search, at, place);
    if (json_is_string(at)) search_string(search, at, place);
    for (size_t i = 0; i < json_array_size(at); i++) search_value(search, json_array_get(at, i), place);
    const char *key;
    json_t *value;
    json_object_foreach(at, key, value) {
        if (is(place.key, "KHR_draco_mesh_compression") && is(key, "attributes")) continue; // Draco's own ids.
        Place inner = {at, key, place.key, is(key, "extras") ? BY_EXTRAS_KEY : place.evidence};
        if (inner.evidence == BY_SCHEMA && is(place.key, "extensions") && !has_known_schema(key))
            inner.evidence = BY_EXTENSION_KEY;
        search_value(search, value, inner);
    }
}

void find_references(Writer *writer, const char *key, json_t *value, References *found) {
    Search search = {writer, found, is(key, "textures")};
    search_value(&search, value, (Place){NULL, key, "", is(key, "extras") ? BY_EXTRAS_KEY : BY_SCHEMA});
}

void find_all_references(Writer *writer, json_t *root, References *found) {
    const char *key;
    json_t *value;
    json_object_foreach(root, key, value) find_references(writer, key, value, found);
}
