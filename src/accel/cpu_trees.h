// What a CpuAccel holds: cpu_accel.c builds it, and cpu_traversal.h walks it.
#pragma once

#include "accel/cpu_accel.h"
#include "accel/deformed_index.h"
#include "accel/dynamic_tlas.h"
#include "accel/wide_bvh.h"

// An instance that is not merged.
typedef struct PlacedBlas {
    Affine local_from_world;
    WideCell *blas;
    uint32_t instance;
    uint32_t bits; // As in bvh_format.h.
} PlacedBlas;

struct CpuAccel {
    WideBvh merged, instances;
    ARRAY(PlacedBlas) placed; // The leaves of `instances`.
    Bytes masks;              // Of every instance that was built.
    uint32_t common_mask;     // Bits that all of those have which can be hit.

    DynamicTlas dynamic;
    ARRAY(PlacedBlas) dynamic_placed; // For each of its leaves.

    Builder *builder;
    BlasIndex index;
    ARRAY(WideBvh) blases;
    DeformedIndex deformed_index;
    ARRAY(WideBvh) deformed; // By copy.
    Indices first_copies;    // By mesh.
};

// For any processor, and for those with AVX2. Their results have the same bits.
__typeof__(trace_on_host) cpu_traverse, cpu_traverse_avx2;
