// Google's Draco decoder, for C. No exception leaves it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DracoMesh DracoMesh;

typedef struct DracoCounts {
    uint32_t vertices, triangles;
} DracoCounts;

// What the header promises, and so what decoding would allocate for. Seams add vertices. False if it is no mesh's.
bool draco_peek(const uint8_t *data, size_t size, DracoCounts *counts);

typedef struct DracoResult {
    DracoMesh *mesh; // Null when the data is damaged, or for one of the two reasons below.
    DracoCounts counts;
    double attribute_bytes; // What decoding the attributes takes. It is not begun if this passes `most_bytes`.
    bool out_of_memory;
} DracoResult;

DracoResult draco_decode(const uint8_t *data, size_t size, double most_bytes);
void draco_free(DracoMesh *mesh); // Accepts null.

void draco_read_indices(const DracoMesh *mesh, uint32_t *indices);

// Writes `width` components of one of glTF's types for each vertex. False if there is no such attribute, or its values
// do not fit the type.
bool draco_read_attribute(const DracoMesh *mesh, uint32_t id, uint32_t component_type, uint32_t width, void *elements);

#ifdef __cplusplus
}
#endif
