// The leaves over which a BVH is built, for either device: pairs of triangles, and instances.
#pragma once

#include "accel/instances.h"
#include "base/array.h"
#include "shaders/layout/bvh_format.h"

// See bvh_format.h.
typedef union BvhCell {
    struct {
        uint32_t boxes[3][4];
        Float3 origin;
        uint32_t link;
    } node;
    struct {
        float rows[3][4];
        uint32_t instance;
        uint32_t elements[2]; // An instance's first is the reference to its mesh's root.
        uint32_t bits;
    } leaf;
} BvhCell;

typedef struct BvhLeaf {
    BvhCell cell;
    Bounds bounds;
} BvhLeaf;

typedef ARRAY(BvhLeaf) Leaves;

// Adds the triangles of the instance `number`, in world space.
bool add_merged_leaves(Context *cx, const AccelInstance *instance, uint32_t number, Leaves *leaves);
// These two add those of its mesh, for a BLAS. Their instance is NONE.
bool add_mesh_leaves(Context *cx, const AccelInstance *instance, Leaves *leaves);
bool add_deformable_leaves(Context *cx, const AccelInstance *instance, Leaves *leaves); // With no corners yet.

static inline uint32_t leaf_bits(const AccelInstance *instance) {
    return (instance->mask & 0xffu) | (instance->two_sided ? BVH_TWO_SIDED : 0);
}

static inline vec3 bvh_corner(const BvhCell *pair, int corner) {
    return vec3(pair->leaf.rows[0][corner], pair->leaf.rows[1][corner], pair->leaf.rows[2][corner]);
}
