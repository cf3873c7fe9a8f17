// An extension that Luxel does not know may hold the index of any accessor or view. So the source's items never move,
// and one is dropped only if it was seen to be in use and no longer is. New items fill the gaps.
#include "formats/gltf/save/parts.h"

// The name of the stand-in that holds a gap open.
#define GAP_NAME "LUXEL_unused"

typedef ARRAY(json_t *) References;

// Gathers the values at a path of keys, such as "skins/*/name".
static void gather_path(Writer *writer, json_t *at, const char *path, References *found) {
    size_t length = strcspn(path, "/");
    const char *rest = path + length + (path[length] == '/'), *key;
    json_t *value;
    if (!at) return;
    if (!length) {
        succeeds(writer, array_push(writer->cx, found, at));
    } else if (path[0] != '*') {
        gather_path(writer, json_object_getn(at, path, length), rest, found);
    } else {
        json_object_foreach(at, key, value) gather_path(writer, value, rest, found);
        for (size_t i = 0; i < json_array_size(at); i++) gather_path(writer, json_array_get(at, i), rest, found);
    }
}

// Gathers the values of every member called `name`, at any depth but within extras.
static void gather_members(Writer *writer, json_t *at, const char *name, References *found) {
    const char *key;
    json_t *value;
    json_object_foreach(at, key, value) {
        if (!strcmp(key, name))
            succeeds(writer, array_push(writer->cx, found, value));
        else if (strcmp(key, "extras") != 0)
            gather_members(writer, value, name, found);
    }
    for (size_t i = 0; i < json_array_size(at); i++) gather_members(writer, json_array_get(at, i), name, found);
}

static void gather_accessors(Writer *writer, json_t *root, References *found) {
    static const char *const PATHS[] = {"meshes/*/primitives/*/indices",
                                        "meshes/*/primitives/*/attributes/*",
                                        "meshes/*/primitives/*/targets/*/*",
                                        "skins/*/inverseBindMatrices",
                                        "animations/*/samplers/*/input",
                                        "animations/*/samplers/*/output",
                                        "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) gather_path(writer, root, PATHS[i], found);
}

static void gather_views(Writer *writer, json_t *root, References *found) {
    gather_members(writer, root, "bufferView", found);
}

// One of the two lists that are swept.
typedef struct List {
    const char *name;
    void (*gather)(Writer *writer, json_t *root, References *found);
    uint32_t source_count;
    bool *dead; // For each of the source's items. Owned.
} List;

static void list_free(List *list) { mem_free(list->dead); }

static void mark_index(const List *list, const json_t *index, bool dead) {
    if (index_from(index) < list->source_count) list->dead[index_from(index)] = dead;
}

static void mark_used(Writer *writer, const List *list, json_t *root, bool dead) {
    OWNED References found = {0};
    list->gather(writer, root, &found);
    for (size_t i = 0; i < found.count; i++) mark_index(list, found.at[i], dead);
}

static bool find_dead(Writer *writer, List *list) {
    list->source_count = gltf_count(writer->source, list->name);
    list->dead = NEW(writer->cx, bool, list->source_count);
    if (!succeeds(writer, list->dead)) return false;
    for (uint32_t i = 0; i < list->source_count; i++)
        list->dead[i] = !strcmp(gltf_name(gltf_item(writer->source, list->name, i)), GAP_NAME);
    mark_used(writer, list, writer->source->json.value, true);
    mark_used(writer, list, writer->root, false);
    return !writer->failed;
}

static void spare_every_number(const List *list, json_t *at) {
    const char *key;
    json_t *value;
    mark_index(list, at, false);
    json_object_foreach(at, key, value) spare_every_number(list, value);
    for (size_t i = 0; i < json_array_size(at); i++) spare_every_number(list, json_array_get(at, i));
}

// Any number in a vendor's extension may be an accessor's, shared with a mesh that has been replaced.
static void spare_vendor_accessors(Writer *writer, const List *accessors) {
    static const char *const UNDERSTOOD[] = {"KHR_", "LUXEL_", "EXT_mesh_gpu_", "EXT_meshopt_", "EXT_texture_"};
    OWNED References groups = {0};
    gather_members(writer, writer->root, "extensions", &groups);
    for (size_t i = 0; i < groups.count; i++) {
        const char *name;
        json_t *extension;
        json_object_foreach(groups.at[i], name, extension) {
            bool understood = false;
            for (size_t k = 0; k < COUNT_OF(UNDERSTOOD); k++) understood |= strstr(name, UNDERSTOOD[k]) == name;
            if (!understood) spare_every_number(accessors, extension);
        }
    }
}

static json_t *gap_accessor(void) {
    return json_pack("{sssisiss}", "name", GAP_NAME, "componentType", GLTF_FLOAT, "count", 1, "type", "SCALAR");
}

static json_t *gap_view(void) { return json_pack("{ss}", "name", GAP_NAME); }

// Moves new items into the gaps, and drops the gaps that are left at the end. `data` is null, or moves along.
static void close_gaps(Writer *writer, const List *list, json_t *(*stand_in)(void), Span *data) {
    json_t *items = json_object_get(writer->root, list->name);
    uint32_t first = list->source_count, added = count_in(writer, list->name) - first, place = 0;
    OWNED uint32_t *places = NEW(writer->cx, uint32_t, added);
    OWNED References found = {0};
    list->gather(writer, writer->root, &found);
    if (!succeeds(writer, places)) return;

    for (uint32_t i = 0; i < added; i++, place++) {
        while (place < first && !list->dead[place]) place++;
        if (place < first) list->dead[place] = false;
        places[i] = place;
    }
    // Before the move, which frees any of these that a dead item holds.
    for (size_t i = 0; i < found.count; i++)
        if (index_from(found.at[i]) - first < added)
            json_integer_set(found.at[i], places[index_from(found.at[i]) - first]);
    for (uint32_t i = 0; i < added; i++) {
        json_array_set(items, places[i], json_array_get(items, first + i));
        if (data) data[places[i]] = data[first + i];
    }

    uint32_t count = maxu(place, first);
    while (count && count <= first && list->dead[count - 1]) count--;
    while (json_array_size(items) > count) json_array_remove(items, json_array_size(items) - 1);
    for (uint32_t i = 0; i < minu(count, first); i++) {
        if (!list->dead[i]) continue;
        replace_item(writer, list->name, i, stand_in());
        if (data) data[i] = (Span){(const uint8_t *)"\0\0\0", 4};
    }
    if (!count) json_object_del(writer->root, list->name);
}

// How a view of the source is used.
typedef struct Tenancy {
    bool lost_accessor;
    uint32_t other_users; // Than the dense accessors that are left, and whose elements take `live_size`.
    size_t live_size;
} Tenancy;

// Reads one of the source's accessors, or only its description. One that nothing draws may be malformed.
static bool read_source_accessor(Writer *writer, uint32_t index, bool with_data, GltfElements *elements) {
    json_t *holder = json_object();
    Context cx = context_fork(writer->cx);
    bool read = put(writer, holder, "accessor", json_integer(index)) &&
                (with_data ? gltf_read_accessor : gltf_describe_accessor)(&cx, writer->source, (Json){holder, holder},
                                                                          "accessor", elements);
    json_decref(holder);
    if (!read && with_data && !writer->failed) writer->cx->error = cx.error;
    return with_data ? succeeds(writer, read) : read;
}

static void survey_views(Writer *writer, const List *accessors, Tenancy *views, uint32_t view_count) {
    OWNED References found = {0};
    gather_views(writer, writer->root, &found);
    for (size_t i = 0; i < found.count; i++)
        if (index_from(found.at[i]) < view_count) views[index_from(found.at[i])].other_users++;

    for (uint32_t i = 0; i < accessors->source_count; i++) {
        json_t *accessor = item_in(writer, "accessors", i);
        uint32_t view = index_from(json_object_get(accessor, "bufferView"));
        GltfElements elements;
        if (view >= view_count) continue;
        if (accessors->dead[i]) {
            views[view].lost_accessor = true;
            views[view].other_users--;
        } else if (!json_object_get(accessor, "sparse") && read_source_accessor(writer, i, false, &elements)) {
            views[view].live_size += (size_t)elements.count * elements.element_size;
            views[view].other_users--;
        }
    }
}

// Exporters often put all meshes in one view. Accessors that outlive their neighbours move out, so that it can go.
static void vacate_views(Writer *writer, const List *accessors) {
    uint32_t view_count = gltf_count(writer->source, "bufferViews");
    OWNED Tenancy *views = NEW(writer->cx, Tenancy, view_count);
    if (!succeeds(writer, views)) return;
    survey_views(writer, accessors, views, view_count);

    for (uint32_t i = 0; i < accessors->source_count && !writer->failed; i++) {
        json_t *accessor = item_in(writer, "accessors", i);
        uint32_t index = index_from(json_object_get(accessor, "bufferView"));
        if (accessors->dead[i] || index >= view_count) continue;
        json_t *view = item_in(writer, "bufferViews", index);
        const Tenancy *use = &views[index];
        if (!use->lost_accessor || use->other_users || use->live_size >= writer->views.at[index].size ||
            json_object_get(view, "extensions") || json_object_get(view, "extras"))
            continue;
        uint32_t target =
            json_object_get(view, "byteStride") ? TARGET_VERTICES : index_from(json_object_get(view, "target"));
        OWNED GltfElements elements = {0};
        if (read_source_accessor(writer, i, true, &elements))
            store_elements(writer, accessor, &elements, target == NO_INDEX ? TARGET_NONE : target);
    }
}

// A viewer refuses a file that requires a decoder which it lacks, even if nothing is left to decode.
static void forget_spent_extensions(Writer *writer) {
    static const char *const PLACES[] = {"meshes/*/primitives/*/extensions/KHR_draco_mesh_compression",
                                         "bufferViews/*/extensions/EXT_meshopt_compression",
                                         "bufferViews/*/extensions/KHR_meshopt_compression",
                                         "nodes/*/extensions/EXT_mesh_gpu_instancing"};
    static const char *const LISTS[] = {"extensionsUsed", "extensionsRequired"};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        OWNED References found = {0};
        gather_path(writer, writer->root, PLACES[i], &found);
        for (size_t k = 0; k < COUNT_OF(LISTS) && !found.count; k++) {
            json_t *names = json_object_get(writer->root, LISTS[k]);
            json_array_remove(names, position_of(names, strrchr(PLACES[i], '/') + 1));
            if (!json_array_size(names)) json_object_del(writer->root, LISTS[k]);
        }
    }
}

void sweep(Writer *writer) {
    SCOPED(list_free) List accessors = {.name = "accessors", .gather = gather_accessors};
    SCOPED(list_free) List views = {.name = "bufferViews", .gather = gather_views};
    if (!writer->source || writer->failed || !find_dead(writer, &accessors)) return;
    spare_vendor_accessors(writer, &accessors);
    vacate_views(writer, &accessors);
    close_gaps(writer, &accessors, gap_accessor, NULL);
    if (!find_dead(writer, &views)) return;
    close_gaps(writer, &views, gap_view, writer->views.at);
    writer->views.count = count_in(writer, "bufferViews");
    forget_spent_extensions(writer);
}
