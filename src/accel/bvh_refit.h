// Trees for deformed instances, for bvh.c. A mesh's tree is chosen once, at rest. Each instance has a copy, which the
// kernel refit_bvh fits to its pose from the leaves up.
#pragma once

#include "accel/bvh.h"

// Before the first instance of an update.
void bvh_begin_posing(Bvh *bvh, const InstanceChanges *changes);

// Gives the instance its tree, and lists it for refitting unless it has that pose already.
bool bvh_pose_instance(Context *cx, Builder *builder, const AccelInstance *instance, uint32_t number, Bvh *bvh,
                       Blas *tree);

// After the last instance: fills `refit_jobs` and `refit_ends`.
bool bvh_plan_refits(Context *cx, Bvh *bvh);

void bvh_free_deformed(Bvh *bvh);
