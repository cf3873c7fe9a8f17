#include "formats/gltf/save/writer.h"

#include "formats/gltf/lost_light.h"
#include "formats/gltf/profiles.h"
#include "formats/image_file.h"

#include <stdio.h>

// Jansson fails only for want of memory.
static json_t *stored(Writer *writer, int result, json_t *value) {
    if (!result) return value;
    if (!writer->failed) succeeds(writer, fail(writer->cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, writing JSON"));
    return NULL;
}

json_t *put(Writer *writer, json_t *object, const char *key, json_t *value) {
    return stored(writer, json_object_set_new(object, key, value), value);
}

json_t *push(Writer *writer, json_t *list, json_t *value) {
    return stored(writer, json_array_append_new(list, value), value);
}

json_t *object_in(Writer *writer, json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_object(value) ? value : put(writer, object, key, json_object());
}

json_t *list_in(Writer *writer, json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_array(value) ? value : put(writer, object, key, json_array());
}

json_t *extension_in(Writer *writer, json_t *object, const char *name) {
    json_t *used = list_in(writer, writer->root, "extensionsUsed");
    if (position_of(used, name) == NO_INDEX) push(writer, used, json_string(name));
    return object_in(writer, object_in(writer, object, "extensions"), name);
}

uint32_t position_of(const json_t *list, const char *text) {
    for (uint32_t i = 0; i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        if (item && !strcmp(item, text)) return i;
    }
    return NO_INDEX;
}

void remove_within(json_t *object, const char *group, const char *key) {
    json_t *members = json_object_get(object, group);
    if (!json_object_del(members, key) && !json_object_size(members)) json_object_del(object, group);
}

json_t *new_text(const char *text) {
    json_error_t error;
    json_t *value = json_pack_ex(&error, 0, "s", text);
    if (value || json_error_code(&error) != json_error_invalid_utf8) return value;
    char converted[2048];
    size_t size = 0;
    for (const uint8_t *at = (const uint8_t *)text; *at && size + 2 <= sizeof converted; at++) {
        if (*at >= 0x80) converted[size++] = (char)(0xc0 | *at >> 6);
        converted[size++] = (char)(*at >= 0x80 ? *at & 0xbf : *at);
    }
    return json_stringn(converted, size);
}

json_t *new_doubles(const double *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        if (!json_array_append_new(list, json_real(values[i]))) continue;
        json_decref(list);
        return NULL;
    }
    return list;
}

json_t *new_floats(const float *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        if (!json_array_append_new(list, json_real(values[i]))) continue;
        json_decref(list);
        return NULL;
    }
    return list;
}

json_t *new_choice(const char *choices, uint32_t position) {
    while (position--) choices += strcspn(choices, " ") + 1;
    return json_stringn(choices, strcspn(choices, ","));
}

void put_name(Writer *writer, json_t *object, const char *name) {
    if (name[0])
        put(writer, object, "name", new_text(name));
    else
        json_object_del(object, "name");
}

uint32_t index_from(const json_t *value) {
    double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < NO_INDEX && number == floor(number) ? (uint32_t)number : NO_INDEX;
}

void replace_item(Writer *writer, const char *list, size_t index, json_t *item) {
    stored(writer, json_array_set_new(json_object_get(writer->root, list), index, item), item);
}

json_t *new_index(Writer *writer, uint32_t index) {
    json_t *value = json_integer(index);
    return stored(writer, !value, value);
}

json_t *add_item(Writer *writer, const char *list, json_t *item) {
    uint32_t index = count_in(writer, list);
    return push(writer, list_in(writer, writer->root, list), item) ? new_index(writer, index) : NULL;
}

json_t *add_borrowed_view(Writer *writer, Span bytes) {
    if (!succeeds(writer, array_push(writer->cx, &writer->views, bytes))) return NULL;
    return add_item(writer, "bufferViews", json_object());
}

bool keep_block(Writer *writer, void *block) {
    if (succeeds(writer, !writer->failed && block && array_push(writer->cx, &writer->blocks, block))) return true;
    mem_free(block);
    return false;
}

json_t *add_view(Writer *writer, void *block, size_t size) {
    return keep_block(writer, block) ? add_borrowed_view(writer, (Span){block, size}) : NULL;
}

void store_elements(Writer *writer, json_t *accessor, const GltfElements *elements, ViewTarget target) {
    size_t size = elements->element_size, stride = target == TARGET_VERTICES ? (size + 3) & ~(size_t)3 : size;
    uint8_t *block = mem_alloc(writer->cx, elements->count, stride);
    if (block && stride == size)
        memcpy(block, elements->data, elements->count * size);
    else if (block)
        for (size_t i = 0; i < elements->count; i++) memcpy(block + i * stride, elements->data + i * size, size);

    json_t *index = put(writer, accessor, "bufferView", add_view(writer, block, elements->count * stride));
    json_t *view = item_in(writer, "bufferViews", index_from(index));
    if (stride != size) put(writer, view, "byteStride", json_integer((json_int_t)stride));
    if (target) put(writer, view, "target", json_integer(target));
    json_object_del(accessor, "byteOffset");
    json_object_del(accessor, "sparse");
}

static const char *const MESHOPT_EXTENSIONS[] = {"KHR_meshopt_compression", "EXT_meshopt_compression"};

// The name of the extension that compresses a view, or null.
static const char *compressor_of(const json_t *view) {
    for (size_t i = 0; i < COUNT_OF(MESHOPT_EXTENSIONS); i++)
        if (json_is_object(json_object_get(json_object_get(view, "extensions"), MESHOPT_EXTENSIONS[i])))
            return MESHOPT_EXTENSIONS[i];
    return NULL;
}

json_t *view_compression(const json_t *view) {
    const char *name = compressor_of(view);
    return name ? json_object_get(json_object_get(view, "extensions"), name) : NULL;
}

void unpack_view(Writer *writer, uint32_t index) {
    for (size_t i = 0; i < COUNT_OF(MESHOPT_EXTENSIONS); i++)
        remove_within(item_in(writer, "bufferViews", index), "extensions", MESHOPT_EXTENSIONS[i]);
    writer->views.at[index] = writer->source->views[index].bytes;
}

// A file that does not require meshopt promises plain data too. One buffer has room for only that.
static void adopt_view(Writer *writer, uint32_t index) {
    json_t *view = item_in(writer, "bufferViews", index), *range = view_compression(view);
    if (!range || position_of(json_object_get(writer->root, "extensionsRequired"), compressor_of(view)) == NO_INDEX) {
        unpack_view(writer, index);
        return;
    }
    Span buffer = writer->source->buffers[index_from(json_object_get(range, "buffer"))];
    writer->views.at[index] = (Span){buffer.at + (size_t)json_number_value(json_object_get(range, "byteOffset")),
                                     (size_t)json_number_value(json_object_get(range, "byteLength"))};
}

// For an image that only some other program reads: what its data URI says, or else its file name's ending.
static json_t *media_type_from(const char *uri) {
    const char *dot = strrchr(uri, '.');
    char type[64];
    if (!strncmp(uri, "data:", 5))
        snprintf(type, sizeof type, "%.*s", (int)strcspn(uri + 5, ";,"), uri + 5);
    else
        snprintf(type, sizeof type, "image/%s", dot ? dot + 1 : "unknown");
    return new_text(type);
}

static void embed_image(Writer *writer, json_t *image, Span file) {
    const char *uri = json_string_value(json_object_get(image, "uri")), *type = image_media_type(file);
    if (!uri) return;
    if (type || !json_object_get(image, "mimeType"))
        put(writer, image, "mimeType", type ? json_string(type) : media_type_from(uri));
    put(writer, image, "bufferView", add_borrowed_view(writer, file));
    json_object_del(image, "uri");
}

void writer_open(Context *cx, const GltfDocument *source, Writer *writer) {
    *writer = (Writer){.cx = cx, .source = source, .meters_per_unit = source ? source->meters_per_unit : 1};
    writer->root = source ? json_deep_copy(source->json.value)
                          : json_pack("{s{ssss}}", "asset", "version", "2.0", "generator", "Luxel");
    if (!stored(writer, !writer->root, writer->root) || !source) return;

    uint32_t view_count = gltf_count(source, "bufferViews");
    if (!succeeds(writer, array_reserve(cx, &writer->views, view_count))) return;
    for (uint32_t i = 0; i < view_count; i++) adopt_view(writer, (uint32_t)writer->views.count++);
    for (uint32_t i = 0; i < gltf_count(source, "images"); i++)
        embed_image(writer, item_in(writer, "images", i), source->images[i]);
    embed_profiles(writer);
}

void writer_close(Writer *writer) {
    for (size_t i = 0; i < writer->blocks.count; i++) mem_free(writer->blocks.at[i]);
    array_free(&writer->blocks);
    array_free(&writer->views);
    map_free(&writer->materials);
    map_free(&writer->images);
    map_free(&writer->profiles);
    map_free(&writer->warned);
    json_decref(writer->root);
}

static size_t padding_after(size_t size) { return -size & 3; }

// Places `size` bytes at the end of a buffer.
static void place_range(Writer *writer, json_t *range, int buffer, size_t size, size_t *buffer_size) {
    put(writer, range, "buffer", json_integer(buffer));
    put(writer, range, "byteOffset", json_integer((json_int_t)*buffer_size));
    put(writer, range, "byteLength", json_integer((json_int_t)size));
    *buffer_size += size + padding_after(size);
}

// Returns the size of the binary chunk. Compressed views also have a place in a second buffer, which has no data.
static size_t lay_out_buffers(Writer *writer) {
    size_t size = 0, unpacked_size = 0;
    const char *compressor = NULL;
    for (size_t i = 0; i < writer->views.count; i++) {
        json_t *view = item_in(writer, "bufferViews", i), *compression = view_compression(view);
        place_range(writer, compression ? compression : view, 0, writer->views.at[i].size, &size);
        if (!compression) continue;
        size_t count = index_from(json_object_get(compression, "count"));
        place_range(writer, view, 1, count * index_from(json_object_get(compression, "byteStride")), &unpacked_size);
        compressor = compressor_of(view);
    }

    json_t *former = item_in(writer, "buffers", 0), *first = former ? json_incref(former) : json_object();
    json_t *buffers = put(writer, writer->root, "buffers", json_array());
    first = push(writer, buffers, first);
    put(writer, first, "byteLength", json_integer((json_int_t)size));
    json_object_del(first, "uri");
    for (size_t i = 0; i < COUNT_OF(MESHOPT_EXTENSIONS); i++) remove_within(first, "extensions", MESHOPT_EXTENSIONS[i]);
    if (compressor)
        push(writer, buffers,
             json_pack("{sIs{s{sb}}}", "byteLength", (json_int_t)unpacked_size, "extensions", compressor, "fallback",
                       true));
    if (!size) json_object_del(writer->root, "buffers");
    return size;
}

typedef struct Text {
    Context *cx;
    Bytes *bytes;
    bool failed; // Jansson passes over some failures.
} Text;

static int append_text(const char *part, size_t size, void *user) {
    Text *text = user;
    text->failed |= !bytes_append(text->cx, text->bytes, part, size);
    return text->failed ? -1 : 0;
}

bool write_json(Writer *writer, const json_t *value, size_t flags, Bytes *bytes) {
    Text text = {writer->cx, bytes, false};
    int result = json_dump_callback(value, append_text, &text, flags);
    return stored(writer, result || text.failed, writer->root);
}

// Appends the .glb to `memory`, or if that is null writes it to the path.
static bool write_glb(Writer *writer, const char *path, Bytes *memory) {
    Context *cx = writer->cx;
    OWNED Bytes text = {0};
    name_light_extension(writer);
    size_t binary_size = writer->failed ? 0 : lay_out_buffers(writer);
    if (writer->failed || !write_json(writer, writer->root, JSON_COMPACT, &text) ||
        !bytes_append(cx, &text, "   ", padding_after(text.count)))
        return fail_within(cx, "%s", path);

    size_t size = 20 + text.count + (binary_size ? 8 + binary_size : 0);
    if (size > UINT32_MAX)
        return fail(cx, LX_ERROR_LIMIT, "%s: would take %zu bytes, and a .glb holds at most 4 GiB", path, size);
    enum { MAGIC = 0x46546c67, JSON_CHUNK = 0x4e4f534a, BINARY_CHUNK = 0x004e4942 };
    const uint32_t head[] = {MAGIC, 2, (uint32_t)size, (uint32_t)text.count, JSON_CHUNK};
    const uint32_t binary_head[] = {(uint32_t)binary_size, BINARY_CHUNK};

    OWNED Span *pieces = NEW(cx, Span, 3 + 2 * writer->views.count);
    if (!pieces) return false;
    size_t count = 0;
    pieces[count++] = (Span){(const uint8_t *)head, sizeof head};
    pieces[count++] = span_of(&text);
    if (binary_size) pieces[count++] = (Span){(const uint8_t *)binary_head, sizeof binary_head};
    for (size_t i = 0; i < writer->views.count; i++) {
        pieces[count++] = writer->views.at[i];
        pieces[count++] = (Span){(const uint8_t *)"\0\0\0", padding_after(writer->views.at[i].size)};
    }
    writer->saved_size = size;
    writer->saved_json_size = text.count;
    if (!memory) return file_write(cx, path, pieces, count);
    bool ok = array_reserve(cx, memory, memory->count + size);
    for (size_t i = 0; ok && i < count; i++) ok = bytes_append(cx, memory, pieces[i].at, pieces[i].size);
    return ok || fail_within(cx, "%s", path);
}

bool writer_save(Writer *writer, const char *path) { return write_glb(writer, path, NULL); }

bool writer_pack(Writer *writer, const char *name, Bytes *file) { return write_glb(writer, name, file); }
