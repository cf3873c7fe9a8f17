// Which parts are traced as instances, and which are merged into one tree in world space.
//
// A ray through overlapping instances walks each of their trees in turn, so merging is faster. It costs a copy of the
// triangles, which is free for a shape that is used once.
#pragma once

#include "accel/parts.h"
#include "base/array.h"

#define PART_MERGED UINT32_MAX
#define PART_ABSENT (UINT32_MAX - 1) // No ray can hit it.

typedef struct Shapes {
    uint32_t *of_part;  // A shape's number, PART_MERGED or PART_ABSENT.
    Indices first_part; // For each shape, a part that has it.
} Shapes;

// `shapes` starts as zeros, and is freed whatever the result.
bool shapes_find(Context *cx, const TracedPart *parts, uint32_t part_count, Shapes *shapes);
void shapes_free(Shapes *shapes);
