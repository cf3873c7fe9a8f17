// Joins smooth groups into the surfaces that a viewer sees, so that ground is one surface however it is made: of a
// sheet, of flat-shaded facets, of tiles that may be instances or slabs, and of any number of materials.
#pragma once

#include "bake/unwrap/plan.h"

// What a smooth group is a part of. With several instances, it is the largest such surface.
typedef struct Surface {
    float diameter; // Metres.
    bool is_ground; // It is not steep, or it is a rim that hangs from ground.
} Surface;

typedef struct Surfaces {
    Surface *of_smooth_group; // Through all the plan's meshes.
    uint32_t *firsts;         // For each of those meshes.
} Surfaces;

// `surfaces` starts as all zeros, and is to be freed even after a failure.
bool surfaces_find(Context *cx, const Plan *plan, Surfaces *surfaces);
void surfaces_free(Surfaces *surfaces);
