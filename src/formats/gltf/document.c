#include "formats/gltf/document.h"

#include "base/map.h"
#include "formats/bytes.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/meshopt.h"
#include "formats/gltf/profiles.h"
#include "formats/gltf/uri.h"

#define MIB (1024.0 * 1024.0)
#define DATA_FLOOR (128 * MIB)
#define PIXELS_FLOOR (2048 * MIB)
#define EXPANSION_RATIO 256

typedef struct Reader {
    GltfDocument *document;
    UriScope scope;
    Span binary_chunk;
    ARRAY(Span) files; // Each is read once, however many URIs name it.
    Map file_by_path;
} Reader;

bool gltf_reference(Context *cx, const GltfDocument *document, Json object, const char *key, const char *name,
                    uint32_t *index) {
    *index = NO_INDEX;
    return field_index(cx, object, key, gltf_count(document, name), index);
}

const GltfView *gltf_view(Context *cx, const GltfDocument *document, Json object) {
    uint32_t index;
    bool found = field_present(cx, object, "bufferView") &&
                 gltf_reference(cx, document, object, "bufferView", "bufferViews", &index);
    return found ? &document->views[index] : NULL;
}

const char *gltf_name(Json object) {
    const char *name = json_string_value(member_of(object, "name").value);
    return name ? name : "";
}

static double allowance(const GltfDocument *document) { return EXPANSION_RATIO * (double)document->source_bytes; }

double gltf_expansion_limit(const GltfDocument *document) { return DATA_FLOOR + allowance(document); }

static bool check_proportion(Context *cx, const GltfDocument *document, double bytes, double limit) {
    return bytes <= limit ||
           fail(cx, LX_ERROR_LIMIT, "would unpack to %.0f MiB, and the limit for a file of %zu bytes is %.0f MiB",
                ceil(bytes / MIB), document->source_bytes, floor(limit / MIB));
}

bool gltf_check_expansion(Context *cx, const GltfDocument *document, double bytes) {
    return check_proportion(cx, document, (double)document->decoded_bytes + bytes, gltf_expansion_limit(document));
}

bool gltf_check_pixel_bytes(Context *cx, const GltfDocument *document, double bytes) {
    return check_proportion(cx, document, bytes, PIXELS_FLOOR + allowance(document));
}

// Hands a block to the document, or frees it.
static bool keep_block(Context *cx, GltfDocument *document, void *block) {
    if (array_push(cx, &document->blocks, block)) return true;
    mem_free(block);
    return false;
}

static bool split_glb(Context *cx, Span file, Span *text, Span *binary) {
    enum { FILE_HEADER = 12, CHUNK_HEADER = 8 };
    if (file.size < FILE_HEADER) return fail(cx, LX_ERROR_BAD_FILE, "is cut off in its header");
    uint32_t version = load_u32(file.at + 4);
    size_t size = load_u32(file.at + 8);
    if (version != 2)
        return fail(cx, LX_ERROR_UNSUPPORTED, "is binary glTF version %u; export it as glTF 2.0", version);
    if (size > file.size) return fail(cx, LX_ERROR_BAD_FILE, "is cut off: it has %zu of %zu bytes", file.size, size);

    for (size_t at = FILE_HEADER; at + CHUNK_HEADER <= size;) {
        const uint8_t *type = file.at + at + 4;
        Span chunk = {file.at + at + CHUNK_HEADER, load_u32(file.at + at)};
        if (chunk.size > size - at - CHUNK_HEADER)
            return fail(cx, LX_ERROR_BAD_FILE, "the chunk at byte %zu runs past the end of the file", at);
        if (!text->at && !memcmp(type, "JSON", 4)) *text = chunk;
        if (!binary->at && !memcmp(type, "BIN", 4)) *binary = chunk;
        at += CHUNK_HEADER + chunk.size;
    }
    return text->at || fail(cx, LX_ERROR_BAD_FILE, "has no JSON chunk");
}

static bool looks_like_json(Span file) {
    static const char may_lead[] = " \t\r\n\xef\xbb\xbf\xfe\xff"; // White space, byte order marks, and zero.
    size_t i = 0;
    while (i < file.size && memchr(may_lead, file.at[i], sizeof may_lead)) i++;
    return i < file.size && file.at[i] == '{';
}

static bool parse_file(Context *cx, Reader *reader, Span file) {
    Span text = {0};
    if (span_has_at(file, 0, "glTF")) {
        if (!split_glb(cx, file, &text, &reader->binary_chunk)) return false;
    } else if (looks_like_json(file)) {
        text = file;
    } else if (span_has_at(file, 0, "version https://git-lfs")) {
        return fail(cx, LX_ERROR_BAD_FILE, "is a Git LFS pointer; fetch the scene with `git lfs pull`");
    } else {
        return fail(cx, LX_ERROR_BAD_FILE, "%s", file.size ? "is not a glTF file (.glb or .gltf)" : "is empty");
    }
    json_t *root = parse_json_object(cx, text, JSON_ALLOW_NUL);
    reader->document->json = (Json){root, root};
    return root != NULL;
}

static bool check_root(Context *cx, Json root) {
    Json asset, list;
    const char *version = NULL;
    if (!field_object(cx, root, "asset", &asset) || !field_string(cx, asset, "version", &version)) return false;
    if (!version) return fail(cx, LX_ERROR_BAD_FILE, "is JSON but not glTF: it has no asset.version");
    if (version[0] != '2' || (version[1] && version[1] != '.'))
        return fail(cx, LX_ERROR_UNSUPPORTED, "is glTF %.20s; export it as glTF 2.0", version);

    static const char *const lists[] = {"accessors", "animations", "buffers", "bufferViews", "cameras",
                                        "images",    "materials",  "meshes",  "nodes",       "samplers",
                                        "scenes",    "skins",      "textures"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (!field_objects(cx, root, lists[i], &list)) return false;
    return gltf_check_required_extensions(cx, root);
}

static bool fetch(Context *cx, Reader *reader, const char *uri, Span *span) {
    OWNED Bytes bytes = {0};
    if (uri_is_data(uri)) {
        if (!uri_decode_data(cx, uri, &bytes)) return false;
    } else {
        OS_PATH char *path = uri_resolve(cx, &reader->scope, uri);
        if (!path) return false;
        uint64_t key = hash_bytes(0, path, strlen(path));
        uint32_t known = map_get(&reader->file_by_path, key);
        if (known < reader->files.count) {
            *span = reader->files.at[known];
            return true;
        }
        if (!uri_read(cx, &reader->scope, path, MAX_GLTF_FILE_BYTES, &bytes) ||
            !map_put(cx, &reader->file_by_path, key, (uint32_t)reader->files.count) ||
            !array_push(cx, &reader->files, span_of(&bytes)))
            return false;
        reader->document->source_bytes += bytes.count;
    }
    *span = span_of(&bytes);
    return keep_block(cx, reader->document, TAKE(bytes.at));
}

static bool find_meshopt(Context *cx, Json object, Json *extension) {
    return field_extension(cx, object, "KHR_meshopt_compression", extension) &&
           (extension->value || field_extension(cx, object, "EXT_meshopt_compression", extension));
}

static bool read_buffer(Context *cx, Reader *reader, uint32_t index) {
    Json json = gltf_item(reader->document, "buffers", index), meshopt;
    Span *buffer = &reader->document->buffers[index];
    const char *uri = NULL;
    size_t size = 0;
    bool is_fallback = false;
    if (!field_present(cx, json, "byteLength") || !field_size(cx, json, "byteLength", SIZE_MAX, &size) ||
        !field_string(cx, json, "uri", &uri) || !find_meshopt(cx, json, &meshopt) ||
        !field_bool(cx, meshopt, "fallback", &is_fallback))
        return false;
    if (is_fallback || (!uri && (index > 0 || !reader->binary_chunk.at))) return true;

    *buffer = reader->binary_chunk;
    if (uri && !fetch(cx, reader, uri, buffer)) return fail_within_field(cx, json, "uri");
    if (buffer->size < size)
        return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "%.200s is cut off: it has %zu of %zu bytes",
                          uri && !uri_is_data(uri) ? uri : "its data", buffer->size, size);
    buffer->size = size;
    return true;
}

// The bytes that a view, or its compression, picks out of a buffer.
static bool read_range(Context *cx, const GltfDocument *document, Json json, Span *range) {
    uint32_t index;
    size_t offset = 0, size = 0;
    if (!field_present(cx, json, "buffer") || !gltf_reference(cx, document, json, "buffer", "buffers", &index) ||
        !field_size(cx, json, "byteOffset", SIZE_MAX, &offset) || !field_present(cx, json, "byteLength") ||
        !field_size(cx, json, "byteLength", SIZE_MAX, &size))
        return false;
    Span buffer = document->buffers[index];
    if (!buffer.at)
        return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "lies in buffers[%u], which has no data", index);
    if (offset + size > buffer.size)
        return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "ends at byte %zu of buffers[%u], which has %zu",
                          offset + size, index, buffer.size);
    *range = (Span){buffer.at + offset, size};
    return true;
}

static bool decode_view(Context *cx, Reader *reader, Json json, GltfView *view) {
    MeshoptStream stream = {0};
    if (!read_range(cx, reader->document, json, &stream.bytes) || !field_present(cx, json, "count") ||
        !field_uint(cx, json, "count", UINT32_MAX, &stream.count) ||
        !field_uint(cx, json, "byteStride", 256, &stream.stride) || !field_present(cx, json, "mode") ||
        !field_choice(cx, json, "mode", MESHOPT_MODES, &stream.mode) ||
        !field_choice(cx, json, "filter", MESHOPT_FILTERS, &stream.filter))
        return false;
    size_t size = (size_t)stream.count * stream.stride;
    if (!gltf_check_expansion(cx, reader->document, (double)size)) return fail_within_field(cx, json, "count");
    reader->document->decoded_bytes += size;
    uint8_t *decoded = meshopt_stream_decode(cx, &stream);
    if (!decoded) return fail_within_field(cx, json, NULL);
    view->bytes = (Span){decoded, size};
    return keep_block(cx, reader->document, decoded);
}

static bool read_view(Context *cx, Reader *reader, uint32_t index) {
    Json json = gltf_item(reader->document, "bufferViews", index), meshopt;
    GltfView *view = &reader->document->views[index];
    if (!field_uint(cx, json, "byteStride", UINT16_MAX, &view->stride) || !find_meshopt(cx, json, &meshopt))
        return false;
    return meshopt.value ? decode_view(cx, reader, meshopt, view)
                         : read_range(cx, reader->document, json, &view->bytes);
}

static bool read_image(Context *cx, Reader *reader, uint32_t index) {
    Json json = gltf_item(reader->document, "images", index);
    Span *image = &reader->document->images[index];
    const char *uri = NULL;
    if (!field_string(cx, json, "uri", &uri)) return false;
    if (uri) return fetch(cx, reader, uri, image) || fail_within_field(cx, json, "uri");
    const GltfView *view = gltf_view(cx, reader->document, json);
    if (view) *image = view->bytes;
    return view != NULL;
}

static bool read_each(Context *cx, Reader *reader, const char *list, bool (*read)(Context *, Reader *, uint32_t)) {
    for (uint32_t i = 0; i < gltf_count(reader->document, list); i++)
        if (!read(cx, reader, i)) return false;
    return true;
}

static bool read_document(Context *cx, Reader *reader, Bytes *file) {
    GltfDocument *document = reader->document;
    document->source_bytes = file->count;
    if (!parse_file(cx, reader, span_of(file)) || !check_root(cx, document->json)) return false;
    if (reader->binary_chunk.at && !keep_block(cx, document, TAKE(file->at))) return false;
    array_free(file);

    document->buffers = NEW(cx, Span, gltf_count(document, "buffers"));
    document->views = NEW(cx, GltfView, gltf_count(document, "bufferViews"));
    document->images = NEW(cx, Span, gltf_count(document, "images"));
    return document->buffers && document->views && document->images && read_each(cx, reader, "buffers", read_buffer) &&
           read_each(cx, reader, "bufferViews", read_view) && read_each(cx, reader, "images", read_image) &&
           read_profiles(cx, document, &reader->scope);
}

static void document_clear(void *object) {
    GltfDocument *document = object;
    for (size_t i = 0; i < document->blocks.count; i++) mem_free(document->blocks.at[i]);
    array_free(&document->blocks);
    mem_free(document->buffers);
    mem_free(document->views);
    mem_free(document->images);
    for (size_t i = 0; i < document->profiles.count; i++) {
        release(document->profiles.at[i].profile);
        mem_free(document->profiles.at[i].name);
    }
    array_free(&document->profiles);
    map_free(&document->profiles.by_name);
    map_free(&document->profiles.by_content);
    json_decref(document->json.root);
    json_decref(document->settings);
}

GltfDocument *gltf_document_read(Context *cx, const char *path, const char *uri_root) {
    OWNED Bytes file = {0};
    return file_read(cx, path, MAX_GLTF_FILE_BYTES, &file)
               ? gltf_document_decode(cx, &(lx_source){.path = path}, &file, uri_root)
               : NULL;
}

GltfDocument *gltf_document_decode(Context *cx, const lx_source *source, Bytes *file, const char *uri_root) {
    HELD GltfDocument *document = ref_counted_create(cx, sizeof(GltfDocument), document_clear);
    if (!document) return NULL;
    document->light_scale = document->meters_per_unit = 1;

    Reader reader = {.document = document};
    bool done = uri_scope_open(cx, source, uri_root, &reader.scope) && read_document(cx, &reader, file);
    uri_scope_close(&reader.scope);
    array_free(&reader.files);
    map_free(&reader.file_by_path);
    if (!done) error_prefix(cx, "%s", source->path);
    return done ? TAKE(document) : NULL;
}
