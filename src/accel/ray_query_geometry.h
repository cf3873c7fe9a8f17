// Sorts instances into the lists of triangles from which a driver builds its own ray-tracing structures. It needs no
// device.
#pragma once

#include "accel/blas_index.h"
#include "shaders/layout/ray_query_format.h"

// Safe to hand to a driver: every position is finite, and a triangle that no ray can hit has one corner three times.
typedef struct TriangleList {
    ARRAY(Float3) positions;
    Indices indices;
    Bounds bounds; // Of the triangles that can be hit.
} TriangleList;

// Merged instances with one mask and sidedness, which become one instance of the driver's.
typedef struct MergedGroup {
    TriangleList triangles;
    ARRAY(Owner) owners;
    uint32_t instance_count;
    uint8_t mask;
    bool two_sided;
} MergedGroup;

typedef struct UnmergedInstance {
    AccelInstance instance;
    uint32_t number;
} UnmergedInstance;

// It starts as zeros, and is freed whatever the result.
typedef struct QueryPlan {
    ARRAY(MergedGroup) groups;
    Indices group_of_instance;         // NONE for one that is not merged.
    ARRAY(UnmergedInstance) instanced; // The other instances that can be hit.
    Bytes masks;                       // Of every instance.
    BlasIndex index;
    ARRAY(TriangleList) blases;
} QueryPlan;

bool query_plan_make(Context *cx, const AccelInstance *instances, uint32_t instance_count, QueryPlan *plan);
// Finds the instance's place in `blases`, which gain its own if they lack it.
bool query_plan_find_blas(Context *cx, QueryPlan *plan, const AccelInstance *instance, uint32_t *number);
void query_plan_free(QueryPlan *plan);

bool triangle_list_of(Context *cx, const AccelInstance *instance,
                      TriangleList *list);   // Its mesh. `list` starts as zeros.
void triangle_list_free(TriangleList *list); // Its bounds stay.
