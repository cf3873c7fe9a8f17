// Structs in JSON: as objects, by tables of their fields, or packed into a view.
#pragma once

#include "formats/gltf/save/writer.h"

typedef enum FieldType {
    FIELD_BOOL,
    FIELD_INT,
    FIELD_UINT,
    FIELD_UINT64,
    FIELD_FLOAT,
    FIELD_DOUBLE,
    FIELD_VEC3,
    FIELD_VEC4,
    FIELD_CHOICE,
    FIELD_HASH,
    FIELD_GROUP_NAME
} FieldType;

typedef struct Field {
    const char *key; // Null ends a table.
    size_t offset;
    FieldType type;
    double least, most;
    const char *choices;
} Field;

void write_fields(Writer *writer, json_t *object, const Field *fields, const void *descriptor);
bool read_fields(Context *cx, Json object, const Field *fields, void *descriptor); // One that is missing is left alone.

// As field_floats(), each within a range.
bool read_floats(Context *cx, Json object, const char *key, size_t count, double least, double most, float *values);

// A member that is a packed array of one or more records of `size` bytes: {"bufferView": 9, "count": 125}. Both copy.
void write_records(Writer *writer, json_t *object, const char *key, const void *records, uint32_t count, size_t size);
void *read_records(Context *cx, const GltfDocument *document, Json object, const char *key, size_t size,
                   uint32_t *count);
