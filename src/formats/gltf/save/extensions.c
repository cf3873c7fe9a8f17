// Extensions that Luxel does not read, where a save changes what they describe. Each is brought up to date, or else
// removed and named.
#include "formats/gltf/save/references.h"
#include "formats/gltf/save/steps.h"
#include "formats/gltf/uri.h"

#include <stdio.h>

#define OUTLINE "CESIUM_primitive_outline"
#define FEATURES "EXT_mesh_features"

// True the first time that it is asked about an extension.
static bool is_first_warning(Writer *writer, const char *name) {
    uint64_t key = hash_bytes(0, name, strlen(name));
    return map_get(&writer->warned, key) == MAP_ABSENT &&
           succeeds(writer, map_put(writer->cx, &writer->warned, key, 0));
}

void drop_extension(Writer *writer, json_t *object, const char *name, const char *reason) {
    if (is_first_warning(writer, name)) log_warning(writer->cx, "%.80s is removed where %s", name, reason);
    remove_within(object, "extensions", name);
}

// ---- Under new vertex numbers ----

static uint32_t stored_vertex(const GltfPrimitive *source, uint32_t vertex) {
    return source->stored_vertices ? source->stored_vertices[vertex] : vertex;
}

static VertexOrigin origin_of(const Geometry *geometry, uint32_t vertex) {
    return geometry->origins ? geometry->origins[vertex] : (VertexOrigin){{vertex}, {1}};
}

static uint64_t edge_key(uint32_t a, uint32_t b) { return (uint64_t)minu(a, b) << 32 | maxu(a, b); }

// The source's edge of which the one from `a` to `b` is all or a part. False if it crosses a triangle.
static bool find_source_edge(const GltfPrimitive *source, const Geometry *geometry, uint32_t a, uint32_t b,
                             uint64_t *key) {
    const VertexOrigin origins[] = {origin_of(geometry, a), origin_of(geometry, b)};
    uint32_t ends[2] = {NO_INDEX, NO_INDEX};
    for (int i = 0; i < 6; i++) {
        uint32_t vertex = origins[i / 3].vertices[i % 3];
        if (origins[i / 3].weights[i % 3] == 0 || vertex == ends[0] || vertex == ends[1]) continue;
        if (ends[1] != NO_INDEX) return false;
        ends[ends[0] != NO_INDEX] = vertex;
    }
    if (ends[1] != NO_INDEX) *key = edge_key(stored_vertex(source, ends[0]), stored_vertex(source, ends[1]));
    return ends[1] != NO_INDEX;
}

// False for a malformed outline too.
static bool read_outline(Writer *writer, const GltfPrimitive *source, Map *edges) {
    Json json = member_of(member_of(source->json, "extensions"), OUTLINE);
    Context cx = context_fork(writer->cx);
    OWNED GltfElements elements = {0};
    if (!has_field(json, "indices")) return false;
    if (!gltf_read_accessor(&cx, source->document, json, "indices", &elements)) {
        if (cx.error.status == LX_ERROR_OUT_OF_MEMORY) writer->cx->error = cx.error, succeeds(writer, false);
        return false;
    }
    if (elements.width != 1 || elements.component_type == GLTF_FLOAT) return false;
    for (size_t i = 0; i + 1 < elements.count; i += 2) {
        uint32_t ends[2] = {0, 0};
        for (size_t k = 0; k < 2; k++)
            memcpy(&ends[k], elements.data + (i + k) * elements.element_size, elements.element_size);
        if (!succeeds(writer, map_put(writer->cx, edges, edge_key(ends[0], ends[1]), 0))) return false;
    }
    return true;
}

// An outline lists edges of triangles as pairs of vertices. One that is not brought up to date is dropped later.
static void carry_outline(Writer *writer, const GltfPrimitive *source, const Geometry *geometry, json_t *primitive) {
    OWNED Map outlined = {0};
    OWNED Map written = {0};
    OWNED Indices pairs = {0};
    if (!read_outline(writer, source, &outlined)) return;
    for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count && !writer->failed; i++) {
        uint32_t a = geometry->indices[i], b = geometry->indices[i % 3 == 2 ? i - 2 : i + 1];
        uint64_t key;
        if (find_source_edge(source, geometry, a, b, &key) && map_get(&outlined, key) != MAP_ABSENT &&
            map_get(&written, edge_key(a, b)) == MAP_ABSENT)
            succeeds(writer, map_put(writer->cx, &written, edge_key(a, b), 0) && array_push(writer->cx, &pairs, a) &&
                                 array_push(writer->cx, &pairs, b));
    }
    if (pairs.count)
        put(writer, json_object_get(json_object_get(primitive, "extensions"), OUTLINE), "indices",
            add_indices(writer, pairs.at, (uint32_t)pairs.count, geometry->vertex_count));
    else
        remove_within(primitive, "extensions", OUTLINE);
}

// Returns the number of the attribute.
static uint32_t add_vertex_numbers(Writer *writer, const GltfPrimitive *source, const Geometry *geometry,
                                   json_t *attributes) {
    char name[32];
    uint32_t set = 0;
    while (snprintf(name, sizeof name, "_FEATURE_ID_%u", set), json_object_get(attributes, name)) set++;
    OWNED float *ids = NEW(writer->cx, float, geometry->vertex_count);
    for (uint32_t i = 0; ids && i < geometry->vertex_count; i++) {
        VertexOrigin origin = origin_of(geometry, i);
        ids[i] = (float)stored_vertex(source, origin.vertices[nearest_corner(&origin)]);
    }
    put(writer, attributes, name, add_vertex_floats(writer, ids, geometry->vertex_count, 1));
    return set;
}

// A set of feature IDs with no attribute and no texture is implicit: each vertex's number is its ID.
static void carry_feature_ids(Writer *writer, const GltfPrimitive *source, const Geometry *geometry,
                              json_t *primitive) {
    json_t *sets = json_object_get(json_object_get(json_object_get(primitive, "extensions"), FEATURES), "featureIds");
    uint32_t attribute = NO_INDEX;
    for (size_t i = 0; i < json_array_size(sets); i++) {
        json_t *set = json_array_get(sets, i);
        if (!json_is_object(set) || json_object_get(set, "attribute") || json_object_get(set, "texture")) continue;
        if (attribute == NO_INDEX)
            attribute = add_vertex_numbers(writer, source, geometry, json_object_get(primitive, "attributes"));
        put(writer, set, "attribute", json_integer(attribute));
    }
}

void carry_extensions(Writer *writer, const GltfPrimitive *source, const Geometry *geometry, json_t *primitive) {
    if (!writer->failed) carry_outline(writer, source, geometry, primitive);
    if (!writer->failed) carry_feature_ids(writer, source, geometry, primitive);
}

// ---- What cannot be kept ----

typedef bool MemberTest(const Writer *writer, const char *key, const json_t *value);

// The first member at any depth, but for extras, that passes the test. Or null.
static json_t *find_member(const Writer *writer, json_t *at, MemberTest *test) {
    const char *key;
    json_t *value, *found = NULL;
    json_object_foreach(at, key, value) {
        if (!strcmp(key, "extras")) continue;
        found = test(writer, key, value) ? value : find_member(writer, value, test);
        if (found) return found;
    }
    for (size_t i = 0; i < json_array_size(at) && !found; i++) found = find_member(writer, json_array_get(at, i), test);
    return found;
}

// Indices of the source's vertices, or the divisor by which EXT_feature_metadata makes IDs of their numbers.
static bool numbers_vertices(const Writer *writer, const char *key, const json_t *value) {
    return (!strcmp(key, "indices") && index_from(value) < gltf_count(writer->source, "accessors")) ||
           (!strcmp(key, "divisor") && json_number_value(value) > 0);
}

static bool names_buffer(const Writer *writer, const char *key, const json_t *value) {
    return !strcmp(key, "buffer") && index_from(value) < gltf_count(writer->source, "buffers");
}

static bool names_file(const Writer *writer, const char *key, const json_t *value) {
    (void)writer;
    const char *uri = json_string_value(value);
    return uri && (!strcmp(key, "uri") || !strcmp(key, "schemaUri")) && !uri_is_data(uri) && !strstr(uri, "://");
}

static bool depends_on_triangle_order(const char *name) {
    static const char *const NAMES[] = {"EXT_mesh_manifold",        "EXT_mesh_opacity_micromap",
                                        "EXT_mesh_polygon",         "EXT_mesh_primitive_edge_visibility",
                                        "FB_ngon_encoding",         "MANYFOLD_mesh_progressive",
                                        "NV_displacement_micromap", "NV_opacity_micromap"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (!strcmp(name, NAMES[i])) return true;
    return false;
}

static void drop_stale_topology(Writer *writer, json_t *object) {
    const char *name;
    json_t *extension, *extensions = json_incref(json_object_get(object, "extensions"));
    void *next;
    json_object_foreach_safe(extensions, next, name, extension) {
        if (depends_on_triangle_order(name) || find_member(writer, extension, numbers_vertices))
            drop_extension(writer, object, name, "vertices and triangles have been renumbered");
    }
    json_decref(extensions);
}

static void check_meshes(Writer *writer) {
    for (uint32_t i = 0; i < count_in(writer, "meshes"); i++) {
        json_t *mesh = item_in(writer, "meshes", i), *primitives = json_object_get(mesh, "primitives");
        bool any_rewritten = false;
        for (size_t k = 0; k < json_array_size(primitives); k++) {
            uint32_t indices = index_from(json_object_get(json_array_get(primitives, k), "indices"));
            if (indices == NO_INDEX || indices < gltf_count(writer->source, "accessors")) continue;
            drop_stale_topology(writer, json_array_get(primitives, k));
            any_rewritten = true;
        }
        if (any_rewritten) drop_stale_topology(writer, mesh);
    }
}

typedef void ExtensionVisitor(Writer *writer, json_t *object, const char *name, json_t *extension, void *user);

// The visitor may remove the extension that it is given.
static void visit_extensions(Writer *writer, json_t *at, ExtensionVisitor *visit, void *user) {
    const char *key;
    json_t *value, *extensions = json_incref(json_object_get(at, "extensions"));
    void *next;
    json_object_foreach_safe(extensions, next, key, value) visit(writer, at, key, value, user);
    json_decref(extensions);
    json_object_foreach(at, key, value) {
        if (strcmp(key, "extras") != 0 && strcmp(key, "buffers") != 0) visit_extensions(writer, value, visit, user);
    }
    for (size_t i = 0; i < json_array_size(at); i++) visit_extensions(writer, json_array_get(at, i), visit, user);
}

static void check_extension(Writer *writer, json_t *object, const char *name, json_t *extension, void *user) {
    (void)user;
    if (!strcmp(name, "EXT_instance_features") &&
        !json_object_get(json_object_get(object, "extensions"), "EXT_mesh_gpu_instancing")) {
        drop_extension(writer, object, name, "instances have become nodes; their IDs are in their extras");
    } else if (!has_known_schema(name) && find_member(writer, extension, names_buffer)) {
        drop_extension(writer, object, name, "it names a buffer, since the buffers are joined into one");
    } else if (!has_known_schema(name)) {
        const char *uri = json_string_value(find_member(writer, extension, names_file));
        if (uri && is_first_warning(writer, name))
            log_warning(writer->cx,
                        "%.80s names files, such as \"%.100s\", that are not copied; keep them beside the output", name,
                        uri);
    }
}

void drop_broken_extensions(Writer *writer) {
    check_meshes(writer);
    visit_extensions(writer, writer->root, check_extension, NULL);
}

// ---- The lists at the root ----

static void note_name(Writer *writer, json_t *object, const char *name, json_t *extension, void *names) {
    (void)object, (void)extension;
    succeeds(writer, !writer->failed && map_put(writer->cx, names, hash_bytes(0, name, strlen(name)), 0));
}

// A viewer refuses a file that requires a decoder which it lacks, even if nothing is left to decode. An extension that
// had no object in the source, such as KHR_mesh_quantization, stays.
void update_extension_lists(Writer *writer) {
    static const char *const LISTS[] = {"extensionsUsed", "extensionsRequired"};
    OWNED Map before = {0};
    OWNED Map after = {0};
    visit_extensions(writer, writer->source->json.value, note_name, &before);
    visit_extensions(writer, writer->root, note_name, &after);
    for (size_t k = 0; k < COUNT_OF(LISTS) && !writer->failed; k++) {
        json_t *names = json_object_get(writer->root, LISTS[k]);
        for (size_t i = json_array_size(names); i--;) {
            json_t *name = json_array_get(names, i);
            uint64_t key = hash_bytes(0, json_string_value(name), json_string_length(name));
            if (map_get(&before, key) != MAP_ABSENT && map_get(&after, key) == MAP_ABSENT) json_array_remove(names, i);
        }
        if (!json_array_size(names)) json_object_del(writer->root, LISTS[k]);
    }
}
