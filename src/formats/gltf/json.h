// Typed reading of Jansson's trees, with errors that name the place: "meshes[2].primitives[0].indices: ...".
#pragma once

#include "base/file.h"

#include <jansson.h>

#define MAX_JSON_DEPTH 256
#define MAX_JSON_VALUES (1u << 25)

// An object or an array, and the tree in which an error finds its place. A null `value` is absent, and reads as empty.
typedef struct Json {
    json_t *value;
    json_t *root;
} Json;

// The text of one object, perhaps after a byte order mark. The caller ends it with json_decref(). `flags` are
// Jansson's.
json_t *parse_json_object(Context *cx, Span text, size_t flags);

// Puts the place of `object`, and then `key` unless it is null, before the recorded error.
void error_place(Context *cx, Json object, const char *key);
#define fail_within_field(cx, object, key) (error_place(cx, object, key), (bool)false)
#define fail_field(cx, object, key, ...) (error_set(cx, __VA_ARGS__), fail_within_field(cx, object, key))

// These check nothing: what is missing or of another type reads as absent.
static inline Json member_of(Json object, const char *key) {
    return (Json){json_object_get(object.value, key), object.root};
}
static inline Json item_of(Json list, size_t index) { return (Json){json_array_get(list.value, index), list.root}; }
static inline uint32_t length_of(Json list) { return (uint32_t)json_array_size(list.value); }

static inline bool has_field(Json object, const char *key) {
    json_t *value = member_of(object, key).value;
    return value && !json_is_null(value);
}

bool field_present(Context *cx, Json object, const char *key);

// Each of the rest fails on a field of the wrong type or range, and leaves its result alone when the field is missing
// or null; so the caller sets the default first. The first four give an absent Json instead.
bool field_object(Context *cx, Json object, const char *key, Json *result);
bool field_objects(Context *cx, Json object, const char *key, Json *list);
bool field_indices(Context *cx, Json object, const char *key, uint32_t count, Json *list); // Each is below `count`.
bool field_extension(Context *cx, Json object, const char *name, Json *extension);
bool field_bool(Context *cx, Json object, const char *key, bool *result); // 0 and 1 will do.
bool field_string(Context *cx, Json object, const char *key, const char **result);
bool field_size(Context *cx, Json object, const char *key, size_t most, size_t *result);
bool field_uint(Context *cx, Json object, const char *key, uint32_t most, uint32_t *result);
bool field_index(Context *cx, Json object, const char *key, uint32_t count, uint32_t *result);
bool field_float(Context *cx, Json object, const char *key, float least, float most, float *result);

// Exactly `count` numbers, each within the range of a float.
bool field_floats(Context *cx, Json object, const char *key, size_t count, float *result);
bool field_doubles(Context *cx, Json object, const char *key, size_t count, double *result);

// The position of a string among `choices`, which are written "OPAQUE, MASK, BLEND".
bool field_choice(Context *cx, Json object, const char *key, const char *choices, uint32_t *result);
// The same for what a person types, in any case and perhaps between spaces.
bool field_word(Context *cx, Json object, const char *key, const char *choices, uint32_t *result);

// An item of a list that field_indices() gave.
static inline uint32_t index_at(Json list, size_t index) {
    return (uint32_t)json_number_value(json_array_get(list.value, index));
}
