// Triangle lists with dense, plain accessors.
#include "formats/gltf/save/steps.h"

#include <float.h>
#include <stdio.h>

// With the range that a value is held to. As normalised numbers, -128 and -127 are the same.
#define COMPONENT_TYPES(X)                          \
    X(GLTF_BYTE, int8_t, -INT8_MAX, INT8_MAX)       \
    X(GLTF_UNSIGNED_BYTE, uint8_t, 0, UINT8_MAX)    \
    X(GLTF_SHORT, int16_t, -INT16_MAX, INT16_MAX)   \
    X(GLTF_UNSIGNED_SHORT, uint16_t, 0, UINT16_MAX) \
    X(GLTF_UNSIGNED_INT, uint32_t, 0, UINT32_MAX)   \
    X(GLTF_FLOAT, float, -FLT_MAX, FLT_MAX)

// The stored number, which for a normalised type is not the one that it stands for. Not for matrices.
static double component(const GltfElements *elements, size_t index) {
#define LOAD_CASE(code, type, ...) \
    case code: return ((const type *)elements->data)[index];
    switch (elements->component_type) { COMPONENT_TYPES(LOAD_CASE) }
    return 0;
}

static void set_component(const GltfElements *elements, size_t index, double value) {
    if (elements->component_type != GLTF_FLOAT) value = round(value);
#define STORE_CASE(code, type, least, most) \
    case code: ((type *)elements->data)[index] = (type)fmax(least, fmin(most, value)); break;
    switch (elements->component_type) { COMPONENT_TYPES(STORE_CASE) }
}

static bool is_vector(const GltfElements *elements) {
    const char *type = json_string_value(member_of(elements->accessor, "type").value);
    return !type || type[0] != 'M';
}

GltfElements float_elements(const void *floats, uint32_t count, uint32_t width) {
    return (GltfElements){.data = (uint8_t *)floats,
                          .count = count,
                          .component_type = GLTF_FLOAT,
                          .width = width,
                          .element_size = width * (uint32_t)sizeof(float)};
}

static void put_bounds(Writer *writer, json_t *accessor, const GltfElements *elements) {
    json_t *lows = put(writer, accessor, "min", json_array()), *highs = put(writer, accessor, "max", json_array());
    for (size_t k = 0; k < elements->width; k++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < elements->count; i++) {
            double value = component(elements, i * elements->width + k);
            if (!isfinite(value)) continue;
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        if (low > high) low = high = 0;
        bool real = elements->component_type == GLTF_FLOAT;
        push(writer, lows, real ? json_real(low) : json_integer((json_int_t)low));
        push(writer, highs, real ? json_real(high) : json_integer((json_int_t)high));
    }
}

json_t *add_accessor(Writer *writer, const GltfElements *elements, ViewTarget target, bool needs_bounds) {
    json_t *former = elements->accessor.value, *accessor = former ? json_deep_copy(former) : json_object();
    if (!former) put(writer, accessor, "type", new_choice("SCALAR, VEC2, VEC3, VEC4", elements->width - 1));
    put(writer, accessor, "componentType", json_integer(elements->component_type));
    put(writer, accessor, "count", json_integer(elements->count));
    if (!elements->normalized && json_is_true(json_object_get(accessor, "normalized")))
        json_object_del(accessor, "normalized");
    if ((needs_bounds || json_object_get(former, "min")) && is_vector(elements)) {
        put_bounds(writer, accessor, elements);
    } else {
        json_object_del(accessor, "min");
        json_object_del(accessor, "max");
    }
    store_elements(writer, accessor, elements, target);
    return add_item(writer, "accessors", accessor);
}

static json_t *add_floats(Writer *writer, const void *floats, const Geometry *geometry, uint32_t width, bool bounds) {
    GltfElements elements = float_elements(floats, geometry->vertex_count, width);
    return succeeds(writer, floats) ? add_accessor(writer, &elements, TARGET_VERTICES, bounds) : NULL;
}

json_t *add_vertex_floats(Writer *writer, const void *floats, uint32_t count, uint32_t width) {
    return add_floats(writer, floats, &(Geometry){.vertex_count = count}, width, false);
}

json_t *add_indices(Writer *writer, const uint32_t *values, uint32_t count, uint32_t vertex_count) {
    GltfElements indices = {
        .data = (uint8_t *)values, .count = count, .component_type = GLTF_UNSIGNED_INT, .width = 1, .element_size = 4};
    OWNED uint16_t *narrow = NULL;
    if (vertex_count <= UINT16_MAX) { // The index 65535 itself means "restart" to a GPU.
        narrow = NEW(writer->cx, uint16_t, count);
        if (!succeeds(writer, narrow)) return NULL;
        for (size_t i = 0; i < count; i++) narrow[i] = (uint16_t)values[i];
        indices.data = (uint8_t *)narrow;
        indices.component_type = GLTF_UNSIGNED_SHORT;
        indices.element_size = 2;
    }
    return add_accessor(writer, &indices, TARGET_INDICES, false);
}

static void put_triangles(Writer *writer, json_t *primitive, const Geometry *geometry) {
    put(writer, primitive, "indices",
        add_indices(writer, geometry->indices, 3 * geometry->triangle_count, geometry->vertex_count));
}

// ---- UV sets ----

typedef struct SetName {
    char text[24];
} SetName;

static SetName set_name(uint32_t set) {
    SetName name;
    snprintf(name.text, sizeof name.text, "TEXCOORD_%u", set);
    return name;
}

static json_t *uv_set(const json_t *attributes, uint32_t set) {
    SetName name = set_name(set);
    return json_object_get(attributes, name.text);
}

static uint32_t set_count(const json_t *attributes) {
    uint32_t count = 0;
    while (uv_set(attributes, count)) count++;
    return count;
}

// Any material extension may have textures, and all name their set in the same way.
static bool reads_set(json_t *at, uint32_t set) {
    const char *key;
    json_t *value;
    if (json_object_get(at, "index") && !json_object_get(at, "texCoord") && set == 0) return true;
    json_object_foreach(at, key, value) {
        if (!strcmp(key, "texCoord") && index_from(value) == set) return true;
        if (strcmp(key, "extras") != 0 && reads_set(value, set)) return true;
    }
    for (size_t i = 0; i < json_array_size(at); i++)
        if (reads_set(json_array_get(at, i), set)) return true;
    return false;
}

// One such as EXT_structural_metadata keeps its textures at the root.
bool extension_reads_set(const Writer *writer, json_t *primitive, const char *name, uint32_t set) {
    return reads_set(json_object_get(json_object_get(primitive, "extensions"), name), set) ||
           reads_set(json_object_get(json_object_get(writer->root, "extensions"), name), set);
}

static bool texture_uses(const Writer *writer, json_t *primitive, uint32_t set) {
    const char *name;
    json_t *extension;
    json_object_foreach(json_object_get(primitive, "extensions"), name, extension) {
        if (extension_reads_set(writer, primitive, name, set)) return true;
    }
    json_t *variants = json_object_get(json_object_get(primitive, "extensions"), "KHR_materials_variants");
    json_t *mappings = json_object_get(variants, "mappings");
    for (size_t i = 0; i <= json_array_size(mappings); i++) {
        json_t *material = json_object_get(i ? json_array_get(mappings, i - 1) : primitive, "material");
        if (reads_set(item_in(writer, "materials", index_from(material)), set)) return true;
    }
    return false;
}

static void renumber_set(Writer *writer, json_t *primitive, uint32_t from, uint32_t to) {
    SetName former = set_name(from), name = set_name(to);
    json_t *targets = json_object_get(primitive, "targets");
    for (size_t i = 0; i <= json_array_size(targets); i++) {
        json_t *attributes = i ? json_array_get(targets, i - 1) : json_object_get(primitive, "attributes");
        if (uv_set(attributes, from)) put(writer, attributes, name.text, json_incref(uv_set(attributes, from)));
        json_object_del(attributes, former.text);
    }
}

// glTF allows no gap among the sets. One that a texture reads must stay at (0, 0); any other can be `filler`.
static void fill_sets_below(Writer *writer, json_t *primitive, uint32_t end, const Geometry *geometry, json_t *filler) {
    json_t *attributes = json_object_get(primitive, "attributes");
    for (uint32_t set = 0; set < end; set++) {
        if (uv_set(attributes, set)) continue;
        SetName name = set_name(set);
        bool blank = !filler || texture_uses(writer, primitive, set);
        OWNED Float2 *zeros = blank ? NEW(writer->cx, Float2, geometry->vertex_count) : NULL;
        put(writer, attributes, name.text, blank ? add_floats(writer, zeros, geometry, 2, false) : json_copy(filler));
    }
}

uint32_t add_lightmap_set(Writer *writer, json_t *primitive, const Geometry *geometry) {
    json_t *attributes = json_object_get(primitive, "attributes");
    uint32_t set = 1;
    while (texture_uses(writer, primitive, set)) set++;
    json_t *accessor = add_floats(writer, geometry->lightmap_uvs, geometry, 2, false);
    fill_sets_below(writer, primitive, set, geometry, accessor);
    if (uv_set(attributes, set)) renumber_set(writer, primitive, set, set_count(attributes));
    SetName name = set_name(set);
    put(writer, attributes, name.text, accessor);
    return set;
}

// ---- From a file's primitive ----

// Joints, their weights, IDs and other whole numbers have no values in between.
static bool can_interpolate(const char *name, const GltfElements *elements) {
    return is_vector(elements) && strstr(name, "JOINTS_") != name && strstr(name, "WEIGHTS_") != name &&
           strstr(name, "_FEATURE_ID") != name && strcmp(name, "_BATCHID") != 0 &&
           (elements->normalized || elements->component_type == GLTF_FLOAT);
}

int nearest_corner(const VertexOrigin *origin) {
    int corner = origin->weights[1] > origin->weights[0];
    return origin->weights[2] > origin->weights[corner] ? 2 : corner;
}

static bool is_interpolated(const VertexOrigin *origin) { return origin->weights[nearest_corner(origin)] != 1; }

// `result` starts as the nearest corner. A direction keeps that one's length, and a tangent its handedness.
static void interpolate_element(const GltfElements *source, const VertexOrigin *origin, bool direction,
                                const GltfElements *result, size_t vertex) {
    size_t width = source->width, count = direction ? minu(3, source->width) : width;
    double values[4] = {0}, length_squared = 0, wanted_squared = 0;
    for (size_t k = 0; k < count; k++) {
        for (int corner = 0; corner < 3; corner++)
            if (origin->weights[corner] != 0)
                values[k] += origin->weights[corner] * component(source, origin->vertices[corner] * width + k);
        length_squared += values[k] * values[k];
        wanted_squared += pow(component(result, vertex * width + k), 2);
    }
    if (direction && !(length_squared > 0)) return;
    double scale = direction ? sqrt(wanted_squared / length_squared) : 1;
    for (size_t k = 0; k < count; k++) set_component(result, vertex * width + k, values[k] * scale);
}

// A vertex that was made by cutting a triangle lies off a quantised grid, and rounding it would bend the surface.
static bool widen_for_cuts(Context *cx, const char *name, const Geometry *geometry, GltfElements *elements) {
    bool cut = false;
    if (elements->component_type == GLTF_FLOAT || !is_vector(elements)) return true;
    if (strcmp(name, "POSITION") != 0 && strstr(name, "TEXCOORD_") != name) return true;
    for (size_t i = 0; i < geometry->vertex_count && !cut; i++) cut = is_interpolated(&geometry->origins[i]);
    if (!cut) return true;
    float *floats = gltf_elements_to_floats(cx, elements, elements->width);
    if (!floats) return false;
    Json accessor = elements->accessor;
    mem_free(elements->data);
    *elements = float_elements(floats, elements->count, elements->width);
    elements->accessor = accessor;
    return true;
}

static bool resample(Context *cx, const char *name, bool direction, const Geometry *geometry, GltfElements *elements) {
    if (!widen_for_cuts(cx, name, geometry, elements)) return false;
    size_t size = elements->element_size;
    bool interpolates = can_interpolate(name, elements);
    GltfElements result = *elements;
    result.count = geometry->vertex_count;
    result.data = mem_alloc_raw(cx, result.count, size);
    if (!result.data) return false;
    for (size_t i = 0; i < result.count; i++) {
        const VertexOrigin *origin = &geometry->origins[i];
        memcpy(result.data + i * size, elements->data + origin->vertices[nearest_corner(origin)] * size, size);
        if (interpolates && is_interpolated(origin)) interpolate_element(elements, origin, direction, &result, i);
    }
    mem_free(elements->data);
    *elements = result;
    return true;
}

// Fills `written` from the primitive's attributes, or from one of its morph targets.
static void resample_attributes(Writer *writer, const GltfPrimitive *source, Json attributes, const Geometry *geometry,
                                json_t *written) {
    bool base = attributes.value == member_of(source->json, "attributes").value;
    const char *name;
    json_t *index;
    json_object_foreach(attributes.value, name, index) {
        if (json_is_null(index)) json_object_del(written, name);
        if (!json_object_get(written, name) || writer->failed) continue;
        bool direction = base && (!strcmp(name, "NORMAL") || !strcmp(name, "TANGENT"));
        OWNED GltfElements elements = {0};
        if (succeeds(writer, gltf_primitive_elements(writer->cx, source, attributes, name, &elements) &&
                                 (!geometry->origins || resample(writer->cx, name, direction, geometry, &elements))))
            put(writer, written, name, add_accessor(writer, &elements, TARGET_VERTICES, !strcmp(name, "POSITION")));
    }
}

// Takes out an earlier bake's set and the fillers below it. Returns the set that it had displaced, or NO_INDEX.
static uint32_t drop_stale_set(const Writer *writer, json_t *primitive, uint32_t stale_set) {
    json_t *attributes = json_object_get(primitive, "attributes");
    uint32_t accessor = index_from(uv_set(attributes, stale_set)), last = set_count(attributes) - 1;
    if (accessor == NO_INDEX || last == NO_INDEX || stale_set > last || texture_uses(writer, primitive, stale_set) ||
        texture_uses(writer, primitive, last))
        return NO_INDEX;
    for (uint32_t set = stale_set; index_from(uv_set(attributes, set)) == accessor; set--) {
        SetName name = set_name(set);
        if (texture_uses(writer, primitive, set)) break;
        json_object_del(attributes, name.text);
        if (last > stale_set) return last;
    }
    return NO_INDEX;
}

json_t *resample_primitive(Writer *writer, const GltfPrimitive *source, const Geometry *geometry, json_t *material,
                           uint32_t stale_set) {
    json_t *primitive = json_deep_copy(source->json.value);
    if (material) put(writer, primitive, "material", material);
    uint32_t displaced = drop_stale_set(writer, primitive, stale_set);

    resample_attributes(writer, source, member_of(source->json, "attributes"), geometry,
                        json_object_get(primitive, "attributes"));
    Json targets = member_of(source->json, "targets");
    for (uint32_t i = 0; i < length_of(targets); i++)
        resample_attributes(writer, source, item_of(targets, i), geometry,
                            json_array_get(json_object_get(primitive, "targets"), i));
    if (displaced != NO_INDEX) renumber_set(writer, primitive, displaced, stale_set);
    for (uint32_t set = 0; material && set < MAX_UV_SETS; set++) // Another material may read a set that is missing.
        if (texture_uses(writer, primitive, set)) fill_sets_below(writer, primitive, set + 1, geometry, NULL);

    put_triangles(writer, primitive, geometry);
    if (index_from(json_object_get(primitive, "mode")) != GLTF_TRIANGLES) json_object_del(primitive, "mode");
    remove_within(primitive, "extensions", "KHR_draco_mesh_compression");
    carry_extensions(writer, source, geometry, primitive);
    return primitive;
}

// ---- From a Geometry alone ----

// glTF has no "shade flat" for one vertex, so a zero normal becomes that of a triangle which has the vertex.
static Float3 *unit_normals(Context *cx, const Geometry *geometry) {
    Float3 *normals = COPY(cx, geometry->normals, geometry->vertex_count);
    for (size_t i = 0; normals && i < 3 * (size_t)geometry->triangle_count; i++) {
        Float3 *normal = &normals[geometry->indices[i]];
        if (length(unpack3(*normal)) > 0) continue;
        vec3 a = corner_position(geometry, i / 3, 0);
        vec3 face = cross(corner_position(geometry, i / 3, 1) - a, corner_position(geometry, i / 3, 2) - a);
        if (isnormal(dot(face, face))) *normal = pack3(normalize(face));
    }
    for (size_t i = 0; normals && i < geometry->vertex_count; i++)
        if (!(length(unpack3(normals[i])) > 0)) normals[i] = (Float3){0, 1, 0};
    return normals;
}

static Float4 *unit_tangents(Context *cx, const Geometry *geometry) {
    Float4 *tangents = COPY(cx, geometry->tangents, geometry->vertex_count);
    for (size_t i = 0; tangents && i < geometry->vertex_count; i++) {
        vec3 tangent = unpack4(tangents[i]);
        tangent = isnormal(dot(tangent, tangent)) ? normalize(tangent) : vec3(1, 0, 0);
        tangents[i] = (Float4){tangent[0], tangent[1], tangent[2], tangents[i].w < 0 ? -1 : 1};
    }
    return tangents;
}

json_t *write_primitive(Writer *writer, const Geometry *geometry, json_t *material) {
    json_t *primitive = json_object(), *attributes = object_in(writer, primitive, "attributes");
    if (material) put(writer, primitive, "material", material);
    put(writer, attributes, "POSITION", add_floats(writer, geometry->positions, geometry, 3, true));
    if (geometry->normals) {
        OWNED Float3 *normals = unit_normals(writer->cx, geometry);
        put(writer, attributes, "NORMAL", add_floats(writer, normals, geometry, 3, false));
    }
    if (geometry->normals && geometry->tangents) {
        OWNED Float4 *tangents = unit_tangents(writer->cx, geometry);
        put(writer, attributes, "TANGENT", add_floats(writer, tangents, geometry, 4, false));
    }
    if (geometry->colors) put(writer, attributes, "COLOR_0", add_floats(writer, geometry->colors, geometry, 4, false));

    uint32_t sets = 0;
    for (uint32_t set = 0; set < MAX_UV_SETS; set++) {
        SetName name = set_name(set);
        bool stale = set && geometry->lightmap_uvs; // It may be an earlier bake's.
        if (!texture_uses(writer, primitive, set) && (stale || !geometry->uvs[set])) continue;
        if (geometry->uvs[set])
            put(writer, attributes, name.text, add_floats(writer, geometry->uvs[set], geometry, 2, false));
        sets = set + 1;
    }
    fill_sets_below(writer, primitive, sets, geometry, NULL);
    put_triangles(writer, primitive, geometry);
    return primitive;
}
