// Which instances keep a BLAS of their own, and which are merged into one tree in world space.
//
// A ray through overlapping instances walks each of their trees in turn, so merging is faster. It costs a copy of the
// triangles, which is free for a mesh that is used once.
#pragma once

#include "accel/instances.h"
#include "base/array.h"
#include "base/map.h"
#include "shaders/layout/bvh_format.h"

typedef struct Shape {
    const Float3 *positions;
    const uint32_t *indices;
    uint32_t triangle_count;
} Shape;

static inline bool has_shape(const AccelInstance *instance, const Shape *blas) {
    return instance->positions == blas->positions && instance->indices == blas->indices &&
           instance->triangle_count == blas->triangle_count;
}

// Numbers meshes in the order in which they are met. All zeros is an empty one.
typedef struct BlasIndex {
    ARRAY(Shape) blases;
    Map number_by_hash;
} BlasIndex;

bool blas_number(Context *cx, BlasIndex *index, const AccelInstance *instance, uint32_t *number);
void blas_index_free(BlasIndex *index);

// For each instance, whether it is merged. The caller frees the list. Null on failure.
bool *choose_merged(Context *cx, const AccelInstance *instances, uint32_t instance_count);

bool can_be_hit(const AccelInstance *instance);

// False for NaN too.
static inline bool point_in_range(vec3 point) {
    Lanes within = abs3(point) < BVH_LARGEST_VALUE;
    return within[0] && within[1] && within[2];
}

// Whether it is in range, and has an area.
static inline bool triangle_can_be_hit(const vec3 corners[3]) {
    double u[3], v[3];
    for (int i = 0; i < 3; i++) {
        if (!point_in_range(corners[i])) return false;
        u[i] = (double)corners[1][i] - corners[0][i];
        v[i] = (double)corners[2][i] - corners[0][i];
    }
    return u[0] * v[1] != u[1] * v[0] || u[1] * v[2] != u[2] * v[1] || u[2] * v[0] != u[0] * v[2];
}
