// The least-squares problem that makes the two sides of some seams read alike.
#pragma once

#include "bake/stages.h"
#include "bake/unwrap/buckets.h"
#include "shaders/bake/find_seams.h"

// Unknowns that no stitch joins are solved apart, in parallel. Each connected set falls into one of this many parts.
#define SEAM_PARTS 64

// All zeros is an empty one.
typedef struct SeamSystem {
    ARRAY(struct Stitch) stitches;
    ARRAY(struct Unknown) unknowns;
    Buckets stitches_by_part, unknowns_by_part;
    size_t peak_bytes; // While it was built.
} SeamSystem;

// It reads no light, so any number may be built before the first is solved.
bool seam_system_build(Context *cx, const Bake *bake, const Seam *seams, uint32_t count, SeamSystem *system);
bool seam_system_solve(Context *cx, Bake *bake, SeamSystem *system); // Changes the bake's layers.
void seam_system_free(SeamSystem *system);
