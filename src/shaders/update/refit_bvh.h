// Kernel: refits nodes of the GPU's BVH, and their leaves, to vertices that have moved. A node's child nodes must have
// been refitted by an earlier dispatch.
#ifndef SHADERS_UPDATE_REFIT_BVH_H
#define SHADERS_UPDATE_REFIT_BVH_H

#include "shaders/layout/bvh_format.h"
#include "shaders/layout/jobs.h"
#include "shaders/layout/math.h"

// The nodes of one height in one tree.
STRUCT(RefitJob) {
    Float3s positions;
    Uints indices;
    uint first;
    uint root;     // The tree's first cell.
    uint schedule; // The word of `cells` from which its nodes are listed, counted from the root.
    uint padding;
};
DEVICE_TABLE(RefitJobs, RefitJob, 8)

STRUCT(RefitBvhArgs) {
    Uints cells; // As bvh_format.h has them.
    RefitJobs jobs;
    uint job_count, padding;
};

STRUCT(Extent) { vec3 low, high; };

// A leaf is a lone triangle, from its first corner.
FN Extent refit_leaf(Uints cells, uint cell, RefitJob job) {
    uint first = 3u * AT(cells, 16u * cell + 13u);
    vec3 a = unpack3(AT(job.positions, AT(job.indices, first)));
    vec3 b = unpack3(AT(job.positions, AT(job.indices, first + 1u)));
    vec3 c = unpack3(AT(job.positions, AT(job.indices, first + 2u)));
    for (uint axis = 0u; axis < 3u; axis++) {
        uint row = 16u * cell + 4u * axis;
        AT(cells, row) = float_bits(a[axis]);
        AT(cells, row + 1u) = float_bits(b[axis]);
        AT(cells, row + 2u) = float_bits(c[axis]);
        AT(cells, row + 3u) = float_bits(b[axis]);
    }
    Extent extent = {min3(min3(a, b), c), max3(max3(a, b), c)};
    return extent;
}

FN uint children_of_node(Uints cells, uint cell) {
    uint count = 1u;
    while (count < 4u && AT(cells, 16u * cell + count) != BVH_NO_BOX) count++;
    return count;
}

FN Extent extent_of_node(Uints cells, uint cell) {
    Extent extent = {splat3(0.0f), splat3(0.0f)};
    uint count = children_of_node(cells, cell);
    for (uint axis = 0u; axis < 3u; axis++) {
        float low = FAR_AWAY, high = -FAR_AWAY, origin = bits_float(AT(cells, 16u * cell + 12u + axis));
        for (uint i = 0u; i < count; i++) {
            uint word = AT(cells, 16u * cell + 4u * axis + i);
            float centre = bits_float(word), radius = fabsf(bits_float(word << BVH_RADIUS_SHIFT));
            low = minf(low, centre - radius);
            high = maxf(high, centre + radius);
        }
        extent.low[axis] = origin + low;
        extent.high[axis] = origin + high;
    }
    return extent;
}

// The radius takes the place of the centre's last 15 bits, which moves that by under a 256th. The rest of the margin
// is for the rounding of a slab test.
FN uint word_for_interval(float low, float high) {
    float centre = 0.5f * (low + high);
    float radius = 0.5f * (high - low) + fabsf(centre) / 256.0f + maxf(fabsf(low), fabsf(high)) * 2e-6f + 1e-30f;
    uint tail = (1u << (32u - BVH_RADIUS_SHIFT)) - 1u;
    uint bits = fabsf(centre) < 1e-35f ? 0x01000000u : float_bits(centre); // A GPU may flush a subnormal one.
    return (bits & ~tail) | ((float_bits(radius) >> BVH_RADIUS_SHIFT) + 1u);
}

FN void refit_bvh(RefitBvhArgs args, uint index) {
    FIND_JOB(number, args.jobs, args.job_count, index)
    RefitJob job = AT(args.jobs, number);
    uint cell = job.root + AT(args.cells, job.schedule + index - job.first);
    uint link = AT(args.cells, 16u * cell + 15u), count = children_of_node(args.cells, cell);

    Extent boxes[4], whole = {splat3(FAR_AWAY), splat3(-FAR_AWAY)};
    for (uint i = 0u; i < count; i++) {
        uint child = link + i * BVH_CHILD_STEP;
        Extent box = has(child, BVH_LEAF) ? refit_leaf(args.cells, child >> BVH_CELL_SHIFT, job)
                                          : extent_of_node(args.cells, child >> BVH_CELL_SHIFT);
        // For the rounding of the triangle test, as in accel/bvh_nodes.c.
        vec3 margin = max3(abs3(box.low), abs3(box.high)) * 5e-7f + largest(box.high - box.low) * 1e-6f;
        boxes[i].low = box.low - margin;
        boxes[i].high = box.high + margin;
        whole.low = min3(whole.low, boxes[i].low);
        whole.high = max3(whole.high, boxes[i].high);
    }
    vec3 origin = (whole.low + whole.high) * 0.5f;
    for (uint axis = 0u; axis < 3u; axis++) {
        AT(args.cells, 16u * cell + 12u + axis) = float_bits(origin[axis]);
        for (uint i = 0u; i < count; i++)
            AT(args.cells, 16u * cell + 4u * axis + i) =
                word_for_interval(boxes[i].low[axis] - origin[axis], boxes[i].high[axis] - origin[axis]);
    }
}

#endif
