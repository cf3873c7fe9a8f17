// Kernel: copies one cell of a mesh's tree into the GPU's BVH, where its children have other numbers.
#ifndef SHADERS_UPDATE_COPY_BLAS_H
#define SHADERS_UPDATE_COPY_BLAS_H

#include "shaders/layout/bvh_format.h"
#include "shaders/layout/jobs.h"
#include "shaders/layout/math.h"

STRUCT(BlasCopy) {
    Uints cells; // Numbered from the tree's root.
    uint first;
    uint root; // The cell that the root is to be.
};
DEVICE_TABLE(BlasCopies, BlasCopy, 8)

STRUCT(CopyBlasArgs) {
    Uints cells; // As bvh_format.h has them.
    BlasCopies jobs;
    uint job_count, padding;
};

FN void copy_blas(CopyBlasArgs args, uint index) {
    FIND_JOB(number, args.jobs, args.job_count, index)
    BlasCopy job = AT(args.jobs, number);
    uint from = 16u * (index - job.first), to = from + 16u * job.root;
    for (uint i = 0u; i < 15u; i++) AT(args.cells, to + i) = AT(job.cells, from + i);
    // A pair has no instance where a node has its origin, which is never NaN.
    bool is_node = AT(job.cells, from + 12u) != NONE;
    AT(args.cells, to + 15u) = AT(job.cells, from + 15u) + (is_node ? job.root << BVH_CELL_SHIFT : 0u);
}

#endif
