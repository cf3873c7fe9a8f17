// Which parts are traced as instances, and which are merged into one tree in world space.
//
// A ray through overlapping instances walks each of their trees in turn, so merging is faster. It costs a copy of the
// triangles, which is free for a shape that is used once.
#pragma once

#include "accel/parts.h"
#include "base/array.h"
#include "base/map.h"

typedef struct Shape {
    const Float3 *positions;
    const uint32_t *indices;
    uint32_t triangle_count;
} Shape;

// Numbers shapes in the order in which they are met. All zeros is an empty one.
typedef struct ShapeIndex {
    ARRAY(Shape) shapes;
    Map number_by_hash;
} ShapeIndex;

bool shape_number(Context *cx, ShapeIndex *index, const TracedPart *part, uint32_t *number);
void shape_index_free(ShapeIndex *index);

// For each part, whether it is merged rather than an instance. The caller frees the list. Null on failure.
bool *choose_merged(Context *cx, const TracedPart *parts, uint32_t part_count);

bool can_be_hit(const TracedPart *part);
