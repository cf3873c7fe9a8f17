// What rays are traced against. A hit names a part by its place in the list that was given.
#pragma once

#include "base/transform.h"

typedef enum ShapeKind { SHAPE_TRIANGLES } ShapeKind;

// Vertices that a kernel has moved from where a part's `positions` have them. Such a part is only ever loose, and has a
// tree of its own that is refitted to each new pose. All zeros is none.
typedef struct PosedVertices {
    Float3 *positions; // These two are on the device.
    uint32_t *indices;
    uint64_t stamp; // Parts of one shape with the same stamp have the same pose.
    Bounds bounds;  // Holds them all.
} PosedVertices;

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
    PosedVertices posed;
} TracedPart;

// Makes a built structure follow its parts, at a cost that depends on the loose ones alone. What was built stays where
// it was, and only its masks can change. A part that has moved, or is new, is loose: an instance in a small second
// tree, which is made anew each time. A shape's own tree is built when it first comes loose, and is kept.
typedef struct PartChanges {
    const uint8_t *masks; // One for each part that was built, or null if none has changed. 0 for one that is loose.
    const TracedPart *parts;
    const uint32_t *loose; // Places in `parts`.
    uint32_t loose_count;
} PartChanges;
