// A mesh's tree (BLAS) that is built ahead of time, on any thread, and belongs to no acceleration structure. Each of
// those takes it in at once when an instance of the mesh becomes dynamic.
#pragma once

#include "accel/bvh.h"
#include "accel/ray_query_geometry.h"
#include "accel/wide_bvh.h"

// What a kind of device traces.
typedef enum BlasFormat { BLAS_FOR_CPU, BLAS_FOR_GPU, BLAS_FOR_RAY_QUERIES } BlasFormat;

// It starts as zeros, and is freed whatever the result. A GPU frees the host's arrays once it has them.
typedef struct SharedBlas {
    BlasFormat format;
    // It is chosen at rest, and stays on the host. Each deformed instance has a copy, which is fitted to its pose.
    bool is_deformable;
    WideBvh wide;           // The CPU's.
    BvhCells cells;         // A GPU's, numbered from the root,
    Blas tree;              // with what an instance needs of them,
    uint32_t cell_count;    // and their count.
    TriangleList triangles; // From which a driver builds its own.
    void *on_device;        // The address of the cells, or the driver's structure.
} SharedBlas;

// The one that an instance brings, if that suits it, or else null.
static inline const SharedBlas *shared_blas_of(const AccelInstance *instance) {
    return instance->blas && instance->blas->is_deformable == (instance->deformed.stamp != 0) ? instance->blas : NULL;
}

bool shared_blas_build(Context *cx, Builder *builder, const AccelInstance *instance, BlasFormat format,
                       SharedBlas *blas);
void shared_blas_free(SharedBlas *blas);
