// What rays are traced against. A hit names a part by its place in the list that was given.
#pragma once

#include "base/transform.h"

typedef enum ShapeKind { SHAPE_TRIANGLES } ShapeKind;

// Parts with the same `positions` and `indices` are instances of one shape. The arrays outlive the structure.
typedef struct TracedPart {
    ShapeKind kind;
    const Float3 *positions;
    const uint32_t *indices;
    uint32_t vertex_count, triangle_count;
    Affine world_from_local; // Invertible. Under a mirror, a triangle's front is still the one that it has locally.
    uint32_t mask;           // Eight bits.
    bool two_sided;
    bool movable; // What is not may be merged with its neighbours, in world space.
} TracedPart;
