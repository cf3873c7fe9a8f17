// The numbers in a glTF file, however they are stored: interleaved, sparse, quantised or compressed.
#pragma once

#include "formats/gltf/document.h"

#define MAX_GLTF_ELEMENTS (1u << 30)

enum {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE = 5121,
    GLTF_SHORT = 5122,
    GLTF_UNSIGNED_SHORT = 5123,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT = 5126,
};

enum { GLTF_TRIANGLES = 4, GLTF_TRIANGLE_STRIP, GLTF_TRIANGLE_FAN }; // The modes below these are points and lines.

// An accessor's elements, packed, in the file's own type. `OWNED GltfElements elements = {0}` is freed with its scope.
typedef struct GltfElements {
    uint8_t *data;
    Json accessor; // For its "type", name and extras.
    uint32_t count;
    uint32_t component_type;
    uint32_t width;        // Components in an element.
    uint32_t element_size; // Bytes. Only the columns of a matrix are padded.
    bool normalized;
} GltfElements;

// Each takes the accessor that the field `key` of `object` names. The first leaves `data` null.
bool gltf_describe_accessor(Context *cx, const GltfDocument *document, Json object, const char *key,
                            GltfElements *elements);
bool gltf_read_accessor(Context *cx, const GltfDocument *document, Json object, const char *key,
                        GltfElements *elements);
bool gltf_read_first_elements(Context *cx, const GltfDocument *document, Json object, const char *key, uint32_t count,
                              GltfElements *elements);

// A new block of `width` finite floats for each element. The elements must be as wide, but RGB may widen to RGBA.
float *gltf_elements_to_floats(Context *cx, const GltfElements *elements, uint32_t width);

// A primitive's vertices and indices, numbered as in the Geometry that is loaded from it. Those are the file's numbers,
// but for two cases: Draco decodes to its own, and a primitive with more vertices than indices, such as one of many
// that share an accessor, keeps only those that it uses.
typedef struct GltfPrimitive {
    const GltfDocument *document;
    Json json;
    uint32_t mode;
    uint32_t vertex_count; // 0 if it has no positions.
    uint32_t index_count;
    uint32_t *indices; // In range, and as its mode reads them. A primitive that has none counts up from 0.

    uint32_t stored_count;     // Vertices in the file.
    uint32_t *stored_vertices; // The file's number for each vertex, or null where they are the same.
    struct DracoMesh *draco;
} GltfPrimitive;

// `SCOPED(gltf_primitive_close) GltfPrimitive primitive = {0}` is closed with its scope, as it must be after a failure.
bool gltf_primitive_open(Context *cx, const GltfDocument *document, Json json, GltfPrimitive *primitive);
void gltf_primitive_close(GltfPrimitive *primitive);

// As a plain list, whatever its mode. Points and lines have none.
uint32_t gltf_triangle_count(const GltfPrimitive *primitive);
void gltf_list_triangles(const GltfPrimitive *primitive, uint32_t *indices);

// The counts that opening would give, near enough to budget for, without reading any data.
bool gltf_primitive_measure(Context *cx, const GltfDocument *document, Json json, uint32_t *vertex_count,
                            uint32_t *index_count);

// One element for each vertex. `attributes` is the primitive's "attributes", or one of its "targets", and has `name`.
bool gltf_primitive_elements(Context *cx, const GltfPrimitive *primitive, Json attributes, const char *name,
                             GltfElements *elements);
float *gltf_primitive_floats(Context *cx, const GltfPrimitive *primitive, Json attributes, const char *name,
                             uint32_t width);
