// Sorts parts into the lists of triangles from which a driver builds its own ray-tracing structures. It needs no
// device.
#pragma once

#include "accel/shapes.h"
#include "kernels/query_format.h"

// Safe to hand to a driver: every position is finite, and a triangle that no ray can hit has one corner three times.
typedef struct TriangleList {
    ARRAY(Float3) positions;
    Indices indices;
    Bounds bounds; // Of the triangles that can be hit.
} TriangleList;

// Merged parts that agree in what a driver keeps for a whole instance.
typedef struct PartGroup {
    TriangleList triangles;
    ARRAY(Owner) owners;
    uint8_t mask;
    bool two_sided;
} PartGroup;

typedef struct InstancedPart {
    TracedPart part;
    uint32_t number;
} InstancedPart;

// It starts as zeros, and is freed whatever the result.
typedef struct QueryPlan {
    ARRAY(PartGroup) groups;
    Indices group_of_part;          // NONE for one that is not merged.
    ARRAY(InstancedPart) instanced; // The other parts that can be hit.
    Bytes masks;                    // Of every part.
    ShapeIndex index;
    ARRAY(TriangleList) shapes;
} QueryPlan;

bool query_plan_make(Context *cx, const TracedPart *parts, uint32_t part_count, QueryPlan *plan);
// Finds the part's place in `shapes`, which gain its own if they lack it.
bool query_plan_find_shape(Context *cx, QueryPlan *plan, const TracedPart *part, uint32_t *number);
void query_plan_free(QueryPlan *plan);

void triangle_list_free(TriangleList *list); // Its bounds stay.
