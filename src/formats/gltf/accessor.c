#include "formats/gltf/accessor.h"

#include "base/map.h"
#include "formats/gltf/draco.h"

#define DRACO "KHR_draco_mesh_compression"

// 0 for a type that glTF does not have.
static uint32_t component_size(uint32_t type) {
    if (type == GLTF_BYTE || type == GLTF_UNSIGNED_BYTE) return 1;
    if (type == GLTF_SHORT || type == GLTF_UNSIGNED_SHORT) return 2;
    return type == GLTF_UNSIGNED_INT || type == GLTF_FLOAT ? 4 : 0;
}

static bool is_index_type(uint32_t type) {
    return type == GLTF_UNSIGNED_BYTE || type == GLTF_UNSIGNED_SHORT || type == GLTF_UNSIGNED_INT;
}

// Nothing in a file can be trusted to be aligned.
#define LOAD(type, data, index)                                          \
    ({                                                                   \
        type value_;                                                     \
        memcpy(&value_, (data) + (index) * sizeof(type), sizeof value_); \
        value_;                                                          \
    })

static uint32_t load_index(const uint8_t *data, uint32_t type, size_t index) {
    if (type == GLTF_UNSIGNED_BYTE) return data[index];
    return type == GLTF_UNSIGNED_SHORT ? LOAD(uint16_t, data, index) : LOAD(uint32_t, data, index);
}

static float load_float(const GltfElements *elements, size_t index) {
    const uint8_t *data = elements->data;
    bool unit = elements->normalized;
    switch (elements->component_type) {
    case GLTF_BYTE: return unit ? maxf(LOAD(int8_t, data, index) / 127.0f, -1) : LOAD(int8_t, data, index);
    case GLTF_UNSIGNED_BYTE: return data[index] / (unit ? 255.0f : 1);
    case GLTF_SHORT: return unit ? maxf(LOAD(int16_t, data, index) / 32767.0f, -1) : LOAD(int16_t, data, index);
    case GLTF_UNSIGNED_SHORT: return LOAD(uint16_t, data, index) / (unit ? 65535.0f : 1);
    case GLTF_UNSIGNED_INT: return (float)LOAD(uint32_t, data, index);
    default: return LOAD(float, data, index);
    }
}

// Elements that lie in a view.
typedef struct Strided {
    const uint8_t *at; // Null for all zeros.
    size_t stride;
} Strided;

// Finds `count` elements of `size` bytes by the "bufferView" and "byteOffset" of `json`.
static bool locate(Context *cx, const GltfDocument *document, Json json, size_t count, size_t size, Strided *found) {
    size_t offset = 0;
    const GltfView *view = gltf_view(cx, document, json);
    if (!view || !field_size(cx, json, "byteOffset", SIZE_MAX, &offset)) return false;
    size_t stride = view->stride ? view->stride : size;
    if (stride < size)
        return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE,
                          "has elements of %zu bytes, in a view with a stride of %zu", size, stride);
    size_t end = offset + (count ? (count - 1) * stride + size : 0);
    if (end > view->bytes.size)
        return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "its %zu elements end at byte %zu of a view that has %zu",
                          count, end, view->bytes.size);
    *found = (Strided){view->bytes.at + offset, stride};
    return true;
}

static bool describe(Context *cx, const GltfDocument *document, Json object, const char *key, GltfElements *elements,
                     Strided *source) {
    uint32_t index, view, type = 0;
    if (!field_present(cx, object, key) || !gltf_reference(cx, document, object, key, "accessors", &index))
        return false;
    Json json = gltf_item(document, "accessors", index);
    *elements = (GltfElements){.accessor = json};
    if (!field_present(cx, json, "count") || !field_uint(cx, json, "count", MAX_GLTF_ELEMENTS, &elements->count) ||
        !field_uint(cx, json, "componentType", UINT32_MAX, &elements->component_type) ||
        !field_present(cx, json, "type") ||
        !field_choice(cx, json, "type", "SCALAR, VEC2, VEC3, VEC4, MAT2, MAT3, MAT4", &type) ||
        !field_bool(cx, json, "normalized", &elements->normalized) ||
        !gltf_reference(cx, document, json, "bufferView", "bufferViews", &view))
        return false;
    uint32_t size = component_size(elements->component_type);
    if (!size) return fail_field(cx, json, "componentType", LX_ERROR_BAD_FILE, "must be one of glTF's six");

    uint32_t columns = type < 4 ? 1 : type - 2, rows = type < 4 ? type + 1 : columns;
    elements->width = rows * columns;
    elements->element_size = columns == 1 ? rows * size : columns * ((rows * size + 3) & ~3u);
    *source = (Strided){0};
    if (view != NO_INDEX) return locate(cx, document, json, elements->count, elements->element_size, source);
    return gltf_check_expansion(cx, document, (double)elements->count * elements->element_size) ||
           fail_within_field(cx, json, "count");
}

bool gltf_describe_accessor(Context *cx, const GltfDocument *document, Json object, const char *key,
                            GltfElements *elements) {
    Strided source;
    return describe(cx, document, object, key, elements, &source);
}

// Replaces the data with `count` elements of `source`: the first ones, or else those that `picks` numbers.
static bool gather(Context *cx, Strided source, const uint32_t *picks, uint32_t count, GltfElements *elements) {
    size_t size = elements->element_size;
    uint8_t *data = mem_alloc(cx, count, size);
    if (!data) return false;
    if (source.at && !picks && source.stride == size)
        memcpy(data, source.at, count * size);
    else if (source.at)
        for (size_t i = 0; i < count; i++)
            memcpy(data + i * size, source.at + (picks ? picks[i] : i) * source.stride, size);
    mem_free(elements->data);
    elements->data = data;
    elements->count = count;
    return true;
}

// The elements that replace some of an accessor's, and where they go.
typedef struct Sparse {
    uint32_t count, index_type;
    Strided indices, values;
} Sparse;

static bool locate_sparse(Context *cx, const GltfDocument *document, const GltfElements *elements, Sparse *sparse) {
    Json json, indices, values;
    if (!field_object(cx, elements->accessor, "sparse", &json)) return false;
    if (!json.value) return true;
    if (!field_uint(cx, json, "count", elements->count, &sparse->count) || !field_present(cx, json, "indices") ||
        !field_object(cx, json, "indices", &indices) || !field_present(cx, json, "values") ||
        !field_object(cx, json, "values", &values) ||
        !field_uint(cx, indices, "componentType", UINT32_MAX, &sparse->index_type))
        return false;
    if (!is_index_type(sparse->index_type))
        return fail_field(cx, indices, "componentType", LX_ERROR_BAD_FILE, "must be an unsigned integer type");
    return locate(cx, document, indices, sparse->count, component_size(sparse->index_type), &sparse->indices) &&
           locate(cx, document, values, sparse->count, elements->element_size, &sparse->values);
}

// The replacement for element `index`, or null. glTF has the indices rise.
static const uint8_t *find_sparse(const Sparse *sparse, uint32_t index, size_t size) {
    for (size_t low = 0, high = sparse->count; low < high;) {
        size_t middle = (low + high) / 2;
        uint32_t found = load_index(sparse->indices.at, sparse->index_type, middle);
        if (found == index) return sparse->values.at + middle * size;
        if (found < index) low = middle + 1;
        if (found > index) high = middle;
    }
    return NULL;
}

static Strided packed(const GltfElements *elements) { return (Strided){elements->data, elements->element_size}; }

// As gather(), with the accessor's sparse part. A few elements of a large accessor cost only a few elements' time.
static bool read_picked(Context *cx, const GltfDocument *document, Strided source, const uint32_t *picks,
                        uint32_t count, GltfElements *elements) {
    Sparse sparse = {0};
    bool whole = !picks && count == elements->count;
    size_t size = elements->element_size;
    if (!locate_sparse(cx, document, elements, &sparse) || !gather(cx, source, picks, count, elements)) return false;

    for (uint32_t i = 0; !whole && sparse.count && i < count; i++) {
        const uint8_t *value = find_sparse(&sparse, picks ? picks[i] : i, size);
        if (value) memcpy(elements->data + i * size, value, size);
    }
    for (uint32_t i = 0; whole && i < sparse.count; i++) {
        uint32_t index = load_index(sparse.indices.at, sparse.index_type, i);
        if (index >= count)
            return fail_field(cx, elements->accessor, "sparse.indices", LX_ERROR_BAD_FILE,
                              "index %u is %u, and there are %u elements", i, index, count);
        memcpy(elements->data + index * size, sparse.values.at + i * size, size);
    }
    return true;
}

bool gltf_read_accessor(Context *cx, const GltfDocument *document, Json object, const char *key,
                        GltfElements *elements) {
    Strided source;
    return describe(cx, document, object, key, elements, &source) &&
           read_picked(cx, document, source, NULL, elements->count, elements);
}

static bool has_enough(Context *cx, Json object, const char *key, const GltfElements *elements, uint32_t count) {
    return elements->count >= count ||
           fail_field(cx, object, key, LX_ERROR_BAD_FILE, "has %u elements, and needs %u", elements->count, count);
}

bool gltf_read_first_elements(Context *cx, const GltfDocument *document, Json object, const char *key, uint32_t count,
                              GltfElements *elements) {
    Strided source;
    return describe(cx, document, object, key, elements, &source) && has_enough(cx, object, key, elements, count) &&
           read_picked(cx, document, source, NULL, count, elements);
}

float *gltf_elements_to_floats(Context *cx, const GltfElements *elements, uint32_t width) {
    uint32_t stored = elements->width;
    if (stored != width && (stored != 3 || width != 4)) {
        error_set(cx, LX_ERROR_BAD_FILE, "has %u components, where %u are needed", stored, width);
        error_place(cx, elements->accessor, "type");
        return NULL;
    }
    OWNED float *floats = mem_alloc_raw(cx, elements->count, width * sizeof(float));
    for (size_t i = 0; floats && i < elements->count; i++)
        for (size_t k = 0; k < width; k++) {
            float value = floats[i * width + k] = k < stored ? load_float(elements, i * stored + k) : 1;
            if (isfinite(value)) continue;
            error_set(cx, LX_ERROR_BAD_FILE, "element %zu is %s", i, isnan(value) ? "NaN" : "infinite");
            error_place(cx, elements->accessor, NULL);
            return NULL;
        }
    return TAKE(floats);
}

// A primitive's compressed bytes, if it has any, and the counts that they promise.
static bool find_draco(Context *cx, const GltfDocument *document, Json primitive, Span *bytes, DracoCounts *counts) {
    Json json;
    *bytes = (Span){0};
    if (!field_extension(cx, primitive, DRACO, &json)) return false;
    if (!json.value) return true;
    const GltfView *view = gltf_view(cx, document, json);
    if (!view) return false;
    *bytes = view->bytes;
    if (!draco_peek(bytes->at, bytes->size, counts) || counts->triangles > MAX_GLTF_ELEMENTS / 3)
        return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "is not a Draco 2.2 mesh");
    const double working_bytes = 64; // What the decoder itself takes for a triangle or a vertex.
    return gltf_check_expansion(cx, document, working_bytes * ((double)counts->triangles + counts->vertices)) ||
           fail_within_field(cx, json, NULL);
}

static bool measure_stored(Context *cx, const GltfDocument *document, Json json, Span *draco, uint32_t *vertex_count,
                           uint32_t *index_count) {
    Json attributes;
    DracoCounts counts = {0};
    GltfElements positions = {0}, indices = {0};
    *vertex_count = *index_count = 0;
    *draco = (Span){0};
    if (!field_present(cx, json, "attributes") || !field_object(cx, json, "attributes", &attributes)) return false;
    if (!has_field(attributes, "POSITION")) return true;
    bool indexed = has_field(json, "indices");
    if (!find_draco(cx, document, json, draco, &counts) ||
        !gltf_describe_accessor(cx, document, attributes, "POSITION", &positions) ||
        (indexed && !gltf_describe_accessor(cx, document, json, "indices", &indices)))
        return false;
    *vertex_count = maxu(positions.count, counts.vertices);
    *index_count = draco->at ? 3 * counts.triangles : indexed ? indices.count : positions.count;
    return true;
}

bool gltf_primitive_measure(Context *cx, const GltfDocument *document, Json json, uint32_t *vertex_count,
                            uint32_t *index_count) {
    Span draco;
    if (!measure_stored(cx, document, json, &draco, vertex_count, index_count)) return false;
    if (!draco.at) *vertex_count = minu(*vertex_count, *index_count);
    return true;
}

static bool decode_draco(Context *cx, GltfPrimitive *primitive, Span bytes) {
    DracoResult result = draco_decode(bytes.at, bytes.size, gltf_expansion_limit(primitive->document));
    primitive->draco = result.mesh;
    if (result.out_of_memory) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, decoding Draco");
    if (!gltf_check_expansion(cx, primitive->document, result.attribute_bytes))
        return fail_within_field(cx, primitive->json, NULL);
    if (!primitive->draco) return fail_field(cx, primitive->json, NULL, LX_ERROR_BAD_FILE, "its Draco data is damaged");
    primitive->mode = primitive->mode < GLTF_TRIANGLES ? primitive->mode : GLTF_TRIANGLES;
    primitive->stored_count = result.counts.vertices;
    primitive->index_count = 3 * result.counts.triangles;
    primitive->indices = NEW(cx, uint32_t, primitive->index_count);
    if (primitive->indices) draco_read_indices(primitive->draco, primitive->indices);
    return primitive->indices != NULL;
}

static bool read_indices(Context *cx, GltfPrimitive *primitive) {
    OWNED GltfElements stored = {0};
    if (primitive->index_count && has_field(primitive->json, "indices")) {
        if (!gltf_read_accessor(cx, primitive->document, primitive->json, "indices", &stored)) return false;
        if (stored.width != 1 || !is_index_type(stored.component_type))
            return fail_field(cx, primitive->json, "indices", LX_ERROR_BAD_FILE, "must be unsigned integer scalars");
    }
    primitive->indices = NEW(cx, uint32_t, primitive->index_count);
    for (uint32_t i = 0; primitive->indices && i < primitive->index_count; i++)
        primitive->indices[i] = stored.data ? load_index(stored.data, stored.component_type, i) : i;
    return primitive->indices != NULL;
}

// Without this, a thousand primitives that share one large accessor would each copy all of it.
static bool drop_unused_vertices(Context *cx, GltfPrimitive *primitive) {
    OWNED Map numbers = {0};
    primitive->stored_vertices = NEW(cx, uint32_t, primitive->index_count);
    if (!primitive->stored_vertices) return false;
    primitive->vertex_count = 0;
    for (uint32_t i = 0; i < primitive->index_count; i++) {
        uint32_t stored = primitive->indices[i], number = map_get(&numbers, stored);
        if (number == MAP_ABSENT) {
            number = primitive->vertex_count++;
            primitive->stored_vertices[number] = stored;
            if (!map_put(cx, &numbers, stored, number)) return false;
        }
        primitive->indices[i] = number;
    }
    return true;
}

bool gltf_primitive_open(Context *cx, const GltfDocument *document, Json json, GltfPrimitive *primitive) {
    *primitive = (GltfPrimitive){.document = document, .json = json, .mode = GLTF_TRIANGLES};
    Span draco;
    if (!field_uint(cx, json, "mode", GLTF_TRIANGLE_FAN, &primitive->mode) ||
        !measure_stored(cx, document, json, &draco, &primitive->stored_count, &primitive->index_count) ||
        !(draco.at ? decode_draco(cx, primitive, draco) : read_indices(cx, primitive)))
        return false;
    for (uint32_t i = 0; i < primitive->index_count; i++)
        if (primitive->indices[i] >= primitive->stored_count)
            return fail_field(cx, json, "indices", LX_ERROR_BAD_FILE, "index %u is %u, and there are %u vertices", i,
                              primitive->indices[i], primitive->stored_count);
    primitive->vertex_count = primitive->stored_count;
    return primitive->vertex_count <= primitive->index_count || drop_unused_vertices(cx, primitive);
}

void gltf_primitive_close(GltfPrimitive *primitive) {
    mem_free(primitive->indices);
    mem_free(primitive->stored_vertices);
    draco_free(primitive->draco);
    *primitive = (GltfPrimitive){0};
}

uint32_t gltf_triangle_count(const GltfPrimitive *primitive) {
    if (primitive->mode < GLTF_TRIANGLES || primitive->index_count < 3) return 0;
    return primitive->mode == GLTF_TRIANGLES ? primitive->index_count / 3 : primitive->index_count - 2;
}

void gltf_list_triangles(const GltfPrimitive *primitive, uint32_t *indices) {
    const uint32_t *in = primitive->indices;
    for (size_t i = 0, count = gltf_triangle_count(primitive); i < count; i++) {
        uint32_t *out = indices + 3 * i;
        if (primitive->mode == GLTF_TRIANGLE_STRIP)
            out[0] = in[i], out[1] = in[i + 1 + i % 2], out[2] = in[i + 2 - i % 2];
        else if (primitive->mode == GLTF_TRIANGLE_FAN)
            out[0] = in[i + 1], out[1] = in[i + 2], out[2] = in[0];
        else
            memcpy(out, in + 3 * i, 3 * sizeof *in);
    }
}

static bool read_draco_attribute(Context *cx, const GltfPrimitive *primitive, Json ids, const char *name,
                                 GltfElements *elements) {
    uint32_t id = 0;
    if (!field_uint(cx, ids, name, UINT32_MAX, &id) ||
        !gather(cx, (Strided){0}, NULL, primitive->stored_count, elements))
        return false;
    if (!draco_read_attribute(primitive->draco, id, elements->component_type, elements->width, elements->data))
        return fail_field(cx, ids, name, LX_ERROR_BAD_FILE, "the Draco data has no attribute %u of that type", id);
    return !primitive->stored_vertices ||
           gather(cx, packed(elements), primitive->stored_vertices, primitive->vertex_count, elements);
}

bool gltf_primitive_elements(Context *cx, const GltfPrimitive *primitive, Json attributes, const char *name,
                             GltfElements *elements) {
    Strided source;
    if (!describe(cx, primitive->document, attributes, name, elements, &source)) return false;
    Json ids = member_of(member_of(member_of(primitive->json, "extensions"), DRACO), "attributes");
    if (primitive->draco && attributes.value == member_of(primitive->json, "attributes").value && has_field(ids, name))
        return read_draco_attribute(cx, primitive, ids, name, elements);
    return has_enough(cx, attributes, name, elements, primitive->stored_count) &&
           read_picked(cx, primitive->document, source, primitive->stored_vertices, primitive->vertex_count, elements);
}

float *gltf_primitive_floats(Context *cx, const GltfPrimitive *primitive, Json attributes, const char *name,
                             uint32_t width) {
    OWNED GltfElements elements = {0};
    if (!gltf_primitive_elements(cx, primitive, attributes, name, &elements)) return NULL;
    float *floats = gltf_elements_to_floats(cx, &elements, width);
    if (!floats) error_place(cx, attributes, name);
    return floats;
}
