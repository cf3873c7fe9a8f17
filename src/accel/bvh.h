// Builds the GPU's ray-tracing structure, which shaders/layout/bvh_format.h describes.
#pragma once

#include "accel/builder.h"
#include "accel/deformed_index.h"
#include "accel/dynamic_tlas.h"
#include "accel/leaves.h"

// A run of cells.
typedef struct BvhCells {
    BvhCell *at;
    size_t count, capacity;
    uint32_t first; // The number of at[0].
} BvhCells;

typedef struct Blas {
    uint32_t root, stack_needed;
    Bounds bounds;
} Blas;

// A row for the kernel scatter_rows.
typedef struct BvhEdit {
    uint32_t number;
    BvhCell cell;
} BvhEdit;

// Its cells are the head and the built tree, and then meshes' trees and dynamic nodes' children as they come.
enum { BVH_ROOT, BVH_BUILT_ROOT, BVH_DYNAMIC_ROOT, BVH_HEAD_CELLS };

// What the host keeps of a structure. It starts as zeros, and is freed whatever the result.
typedef struct Bvh {
    BvhCell head[BVH_HEAD_CELLS]; // These, `fresh` and then `edits` are the cells that the latest call has set.
    BvhCells fresh;
    ARRAY(BvhEdit) edits;
    ARRAY(struct BlasCopy) copies; // What it leaves for the kernel copy_blas: the cells that come just before `fresh`.
    uint32_t copied_cells;
    Indices built_leaves; // The cells that hold the masks of built instances.

    uint32_t cell_count;
    Bounds built_bounds;
    BlasIndex index;
    ARRAY(Blas) blases;

    DynamicTlas dynamic;
    ARRAY(BvhCell) dynamic_leaves; // For each of its leaves.
    Indices dynamic_children;      // For each of its nodes, the first of the cells that it keeps for them.

    DeformedIndex deformed_index;               // These four are bvh_refit.c's.
    ARRAY(struct DeformedBlas) deformed_blases; // By mesh.
    Indices deformed_roots;                     // By copy.
    ARRAY(struct Refit) refits;
    // What an update leaves for the kernel refit_bvh: one dispatch after another, each up to the next of these ends.
    ARRAY(struct RefitJob) refit_jobs;
    Indices refit_ends;
} Bvh;

// Adds the tree of the instance's mesh to `cells`, its root first. A deformed one's is built to be refitted.
bool bvh_build_blas(Context *cx, Builder *builder, const AccelInstance *instance, BvhCells *cells, Blas *blas);

// The bytes depend on the instances alone.
bool bvh_build(Context *cx, Builder *builder, const AccelInstance *instances, uint32_t instance_count, Bvh *bvh);
// Takes in the dynamic instances, and leaves the masks to the caller.
bool bvh_update(Context *cx, Builder *builder, const InstanceChanges *changes, Bvh *bvh);
void bvh_free(Bvh *bvh);
