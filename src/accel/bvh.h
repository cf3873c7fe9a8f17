// Builds the GPU's ray-tracing structure, which kernels/bvh_format.h describes.
#pragma once

#include "accel/builder.h"
#include "accel/parts.h"
#include "base/array.h"
#include "kernels/bvh_format.h"

typedef union BvhCell {
    struct {
        uint32_t boxes[3][4];
        Float3 origin;
        uint32_t link;
    } node;
    struct {
        float rows[3][4];
        uint32_t part;
        uint32_t elements[2]; // An instance's first is the reference to its shape's root.
        uint32_t bits;
    } leaf;
} BvhCell;

typedef ARRAY(BvhCell) BvhCells;

// `cells` starts empty, and is freed whatever the result. The bytes depend on the parts alone.
bool bvh_build(Context *cx, Builder *builder, const TracedPart *parts, uint32_t part_count, BvhCells *cells);
