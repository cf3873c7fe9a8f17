// What rays are traced against. A hit names an instance by its place in the list that was given.
#pragma once

#include "base/transform.h"

typedef enum GeometryKind { GEOMETRY_TRIANGLES } GeometryKind;

// Vertices that a kernel has moved from where an instance's `positions` have them. Such an instance is only ever
// dynamic, and has a tree of its own that is refitted to each new pose. All zeros is none.
typedef struct DeformedVertices {
    Float3 *positions; // These two are on the device.
    uint32_t *indices;
    uint64_t stamp; // Instances of one mesh with the same stamp have the same pose.
    Bounds bounds;  // Holds them all.
} DeformedVertices;

// Instances with the same `positions` and `indices` share a mesh. The arrays outlive the structure.
typedef struct AccelInstance {
    GeometryKind kind;
    const Float3 *positions;
    const uint32_t *indices;
    uint32_t vertex_count, triangle_count;
    Affine world_from_local; // Invertible. Under a mirror, a triangle's front is still the one that it has locally.
    uint32_t mask;           // Eight bits.
    bool two_sided;
    bool movable;  // What is not may be merged with its neighbours, in world space.
    bool in_haste; // A frame waits for its mesh's own tree, which is then built without spatial splits.
    DeformedVertices deformed;
    const struct SharedBlas
        *blas; // Of its mesh, or null. Only updates use it, and it lasts while the instance is dynamic.
    const struct Geometry *geometry; // That owns the arrays, for the caller's own use.
} AccelInstance;

// A box round some or all of a leaf, made safe for rays. The triangle test moves corners by a rounding error of their
// distance from the ray's origin. A traversal allows for the distance to the box; this allows for the rest, which is
// the leaf's size, and for the rounding of a clipped edge.
static inline Bounds bounds_with_margin(Bounds box, Bounds leaf) {
    vec3 size = leaf.max - leaf.min;
    vec3 margin = max3(abs3(box.min), abs3(box.max)) * 0x1p-22f + maxf(maxf(size[0], size[1]), size[2]) * 0x1p-20f;
    return (Bounds){box.min - margin, box.max + margin};
}

// Makes a built structure follow its instances, at a cost that depends on these changes alone. What was built stays
// where it was, and only its masks can change. An instance that has moved, or is new, is dynamic: it lies in a second
// tree, that of dynamic_tlas.h. Unless it brings one, a mesh's own tree is built when it first becomes dynamic, and is
// kept.
typedef struct InstanceChanges {
    const uint8_t *masks;   // One for each instance that was built. 0 for one that is dynamic.
    const uint32_t *masked; // Those whose masks have changed, perhaps twice.
    uint32_t masked_count;
    const AccelInstance *instances;
    // Places in `instances`, none of them twice.
    const uint32_t *dynamic; // Those that are dynamic and have changed.
    const uint32_t *gone;    // Those that may have been dynamic, and are not now.
    uint32_t dynamic_count, gone_count;
} InstanceChanges;
