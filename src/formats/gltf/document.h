// A glTF file in memory: its JSON as it was written, and all the bytes that it refers to.
#pragma once

#include "asset/model.h"
#include "base/map.h"
#include "formats/gltf/json.h"
#include "formats/source.h"

#define MAX_GLTF_FILE_BYTES ((size_t)1 << 34)

typedef struct GltfView {
    Span bytes;      // Decoded, if the file holds them compressed.
    uint32_t stride; // 0 is packed.
} GltfView;

typedef struct GltfProfile {
    LightProfile *profile; // Held.
    char *name;
} GltfProfile;

// See profiles.h.
typedef struct GltfProfiles {
    GltfProfile *at;
    size_t count, capacity;
    Map by_name, by_content; // From a hash to an index.
} GltfProfiles;

// Once its model is loaded it never changes.
typedef struct GltfDocument {
    RefCounted ref;
    Json json; // The root. Each of glTF's top-level lists is absent or holds objects alone.

    // One for each item of the lists of the same names.
    Span *buffers; // As in the file. The fallback buffer of compressed views is empty, with a null `at`.
    GltfView *views;
    Span *images; // Whole files, from a view, a data URI or a path.
    GltfProfiles profiles;

    size_t source_bytes;  // Of all the files that were read.
    size_t decoded_bytes; // Of the compressed views, and the profiles.
    ARRAY(void *) blocks; // What the spans point into.

    // What the model was loaded with, for a bake to store as LUXEL_lightmap's "lightScale", "metersPerUnit"
    // and "settings".
    float light_scale, meters_per_unit;
    json_t *settings; // Owned, or null.
} GltfDocument;

// Reads the file, and those that it names within its own folder tree or `uri_root`, which may be null. Errors begin
// with the path.
GltfDocument *gltf_document_read(Context *cx, const char *path, const char *uri_root);
// The same for a source's bytes, which it may take from `file`.
GltfDocument *gltf_document_decode(Context *cx, const lx_source *source, Bytes *file, const char *uri_root);

// A top-level list, such as "nodes".
static inline Json gltf_list(const GltfDocument *document, const char *name) { return member_of(document->json, name); }
static inline uint32_t gltf_count(const GltfDocument *document, const char *name) {
    return length_of(gltf_list(document, name));
}
static inline Json gltf_item(const GltfDocument *document, const char *name, uint32_t index) {
    return item_of(gltf_list(document, name), index);
}

// Reads `key` as an index into the top-level list `name`, or as NO_INDEX when it is missing.
bool gltf_reference(Context *cx, const GltfDocument *document, Json object, const char *key, const char *name,
                    uint32_t *index);

// The view that the "bufferView" of `object` names. It must name one.
const GltfView *gltf_view(Context *cx, const GltfDocument *document, Json object);

// "" for an object that has no name.
const char *gltf_name(Json object);

// A few bytes can promise gigabytes, by compression or by using one thing many times. This refuses `bytes` of data that
// are out of all proportion to the file's size, before they are allocated.
bool gltf_check_expansion(Context *cx, const GltfDocument *document, double bytes);
double gltf_expansion_limit(const GltfDocument *document);

// The same for the pixels of all its images, with more room: real files have large textures of one colour.
bool gltf_check_pixel_bytes(Context *cx, const GltfDocument *document, double bytes);
