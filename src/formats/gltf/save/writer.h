// A glTF document under construction.
//
// A failure sticks: it sets `failed` and cx->error, and every later call does no harm. So code builds JSON without a
// check at each step, and null is a safe value for any json_t.
#pragma once

#include "base/map.h"
#include "formats/gltf/accessor.h"

typedef struct Writer {
    Context *cx;
    bool failed;
    const GltfDocument *source; // What `root` began as a copy of, or null. Its items keep their indices.
    json_t *root;
    float meters_per_unit;              // The file's "metersPerUnit". It starts as the source's.
    ARRAY(Span) views;                  // What each bufferView puts into the binary chunk.
    ARRAY(void *) blocks;               // Owned: what the new ones point into.
    Map materials;                      // From a Material to its index,
    Map images;                         // and from an Image to its.
    Map profiles;                       // From a light profile's hash to its index.
    Map warned;                         // Has the hash of each extension's name that a warning has given.
    size_t saved_size, saved_json_size; // Bytes, once it has been saved.
} Writer;

// Starts from a copy of `source` with its images embedded, or else from nothing. To be closed even after a failure.
void writer_open(Context *cx, const GltfDocument *source, Writer *writer);
void writer_close(Writer *writer);

// Passes on the result of a call that sets cx->error when it fails.
static inline bool succeeds(Writer *writer, bool result) {
    writer->failed |= !result;
    return !writer->failed;
}

// Both take over `value`, and return it for filling in.
json_t *put(Writer *writer, json_t *object, const char *key, json_t *value);
json_t *push(Writer *writer, json_t *list, json_t *value);

// These make what is missing.
json_t *object_in(Writer *writer, json_t *object, const char *key);
json_t *list_in(Writer *writer, json_t *object, const char *key);
json_t *extension_in(Writer *writer, json_t *object, const char *name); // It also goes into "extensionsUsed".

// Removes `key` from an object's "extensions" or "extras", and that too if it is then empty.
void remove_within(json_t *object, const char *group, const char *key);

// New values. Text that is not UTF-8 is taken as Latin-1. `choices` is as for field_choice().
json_t *new_text(const char *text);
json_t *new_floats(const float *values, size_t count);
static inline json_t *new_float3(Float3 v) { return new_floats((float[]){v.x, v.y, v.z}, 3); }
json_t *new_doubles(const double *values, size_t count);
json_t *new_choice(const char *choices, uint32_t position);

// A new value. Its failure sticks even where the caller takes null for "none".
json_t *new_index(Writer *writer, uint32_t index);

// Sets the "name", or for "" removes it.
void put_name(Writer *writer, json_t *object, const char *name);

// Both give NO_INDEX where there is none.
uint32_t index_from(const json_t *value);
uint32_t position_of(const json_t *list, const char *text);

static inline json_t *item_in(const Writer *writer, const char *list, size_t index) {
    return json_array_get(json_object_get(writer->root, list), index);
}
static inline uint32_t count_in(const Writer *writer, const char *list) {
    return (uint32_t)json_array_size(json_object_get(writer->root, list));
}

// Takes over `item`.
void replace_item(Writer *writer, const char *list, size_t index, json_t *item);

// Each adds to a top-level list, and returns the index as a new value. They take over `item` and `block`.
json_t *add_item(Writer *writer, const char *list, json_t *item);
json_t *add_view(Writer *writer, void *block, size_t size);
json_t *add_borrowed_view(Writer *writer, Span bytes); // The bytes must outlast the writer.

// Takes over a block, to be freed with the writer. Null is a failure that has been recorded.
bool keep_block(Writer *writer, void *block);

typedef enum ViewTarget { TARGET_NONE = 0, TARGET_VERTICES = 34962, TARGET_INDICES = 34963 } ViewTarget;

// Gives `accessor` a view of its own, with a copy of the elements.
void store_elements(Writer *writer, json_t *accessor, const GltfElements *elements, ViewTarget target);

// The meshopt extension of a view, or null.
json_t *view_compression(const json_t *view);

// Gives one of the source's views its plain bytes, if it was compressed.
void unpack_view(Writer *writer, uint32_t index);

// Appends the text of a value. `flags` are Jansson's.
bool write_json(Writer *writer, const json_t *value, size_t flags, Bytes *bytes);

// Lays the views out in one buffer, and writes the file.
bool writer_save(Writer *writer, const char *path);
bool writer_pack(Writer *writer, const char *name, Bytes *file); // The same in memory. Errors begin with the name.
