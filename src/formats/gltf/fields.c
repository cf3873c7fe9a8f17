#include "formats/gltf/fields.h"

#include "formats/gltf/lighting.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

static json_t *field_value(const Field *field, const void *at) {
    switch (field->type) {
    case FIELD_BOOL: return json_boolean(*(const bool *)at);
    case FIELD_INT: return json_integer(*(const int32_t *)at);
    case FIELD_UINT: return json_integer(*(const uint32_t *)at);
    case FIELD_UINT64: return json_integer((json_int_t)fmin((double)*(const uint64_t *)at, field->most));
    case FIELD_FLOAT: return json_real(clampf(*(const float *)at, -FLT_MAX, FLT_MAX));
    case FIELD_DOUBLE: return json_real(*(const double *)at);
    case FIELD_VEC3: return new_floats(at, 3);
    case FIELD_VEC4: return new_floats(at, 4);
    case FIELD_CHOICE: return new_choice(field->choices, *(const uint32_t *)at);
    case FIELD_HASH: return json_sprintf("%016" PRIx64, *(const uint64_t *)at);
    case FIELD_GROUP_NAME: return new_text(at);
    }
    return NULL;
}

void write_fields(Writer *writer, json_t *object, const Field *fields, const void *descriptor) {
    for (const Field *field = fields; field->key; field++)
        put(writer, object, field->key, field_value(field, (const char *)descriptor + field->offset));
}

bool read_floats(Context *cx, Json object, const char *key, size_t count, double least, double most, float *values) {
    if (!field_floats(cx, object, key, count, values)) return false;
    for (size_t i = 0; i < count; i++)
        if (values[i] < least || values[i] > most)
            return fail_field(cx, object, key, LX_ERROR_BAD_FILE, "item %zu must be from %g to %g", i, least, most);
    return true;
}

static bool read_int(Context *cx, Json object, const char *key, int32_t *result) {
    if (!has_field(object, key)) return true;
    const json_t *value = member_of(object, key).value;
    double number = json_number_value(value);
    if (!json_is_number(value) || number < INT32_MIN || number > INT32_MAX)
        return fail_field(cx, object, key, LX_ERROR_BAD_FILE, "must be a whole number of 32 bits");
    *result = (int32_t)number;
    return true;
}

static bool read_uint(Context *cx, Json object, const Field *field, uint32_t *result) {
    return field_uint(cx, object, field->key, (uint32_t)field->most, result) &&
           (!has_field(object, field->key) || *result >= field->least ||
            fail_field(cx, object, field->key, LX_ERROR_BAD_FILE, "must be at least %g", field->least));
}

static bool read_double(Context *cx, Json object, const Field *field, double *result) {
    float checked;
    if (!field_float(cx, object, field->key, (float)field->least, (float)field->most, &checked)) return false;
    if (has_field(object, field->key)) *result = json_number_value(member_of(object, field->key).value);
    return true;
}

static bool read_hash(Context *cx, Json object, const char *key, uint64_t *hash) {
    const char *text = NULL;
    if (!field_string(cx, object, key, &text)) return false;
    if (text && (strlen(text) != 16 || strspn(text, "0123456789abcdef") != 16))
        return fail_field(cx, object, key, LX_ERROR_BAD_FILE, "must be 16 hexadecimal digits");
    if (text) *hash = strtoull(text, NULL, 16);
    return true;
}

static bool read_field(Context *cx, Json object, const Field *field, void *at) {
    switch (field->type) {
    case FIELD_BOOL: return field_bool(cx, object, field->key, at);
    case FIELD_INT: return read_int(cx, object, field->key, at);
    case FIELD_UINT: return read_uint(cx, object, field, at);
    case FIELD_UINT64: return field_size(cx, object, field->key, (size_t)field->most, at);
    case FIELD_FLOAT: return field_float(cx, object, field->key, (float)field->least, (float)field->most, at);
    case FIELD_DOUBLE: return read_double(cx, object, field, at);
    case FIELD_VEC3: return read_floats(cx, object, field->key, 3, field->least, field->most, at);
    case FIELD_VEC4: return read_floats(cx, object, field->key, 4, field->least, field->most, at);
    case FIELD_CHOICE: return field_choice(cx, object, field->key, field->choices, at);
    case FIELD_HASH: return read_hash(cx, object, field->key, at);
    case FIELD_GROUP_NAME: return read_group_name(cx, object, field->key, at);
    }
    return false;
}

bool read_fields(Context *cx, Json object, const Field *fields, void *descriptor) {
    for (const Field *field = fields; field->key; field++)
        if (!read_field(cx, object, field, (char *)descriptor + field->offset)) return false;
    return true;
}

void write_records(Writer *writer, json_t *object, const char *key, const void *records, uint32_t count, size_t size) {
    json_t *json = object_in(writer, object, key);
    put(writer, json, "count", json_integer(count));
    put(writer, json, "bufferView", add_view(writer, mem_copy(writer->cx, records, count, size), count * size));
}

void *read_records(Context *cx, const GltfDocument *document, Json object, const char *key, size_t size,
                   uint32_t *count) {
    Json json;
    if (!field_present(cx, object, key) || !field_object(cx, object, key, &json) ||
        !field_uint(cx, json, "count", INT32_MAX, count))
        return NULL;
    const GltfView *view = gltf_view(cx, document, json);
    if (!view) return NULL;
    if (*count && *count * size <= view->bytes.size) return mem_copy(cx, view->bytes.at, *count, size);
    error_set(cx, LX_ERROR_BAD_FILE, "must be from 1 to the %zu that its view holds", view->bytes.size / size);
    error_place(cx, json, "count");
    return NULL;
}
