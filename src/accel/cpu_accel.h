// The ray query of shaders/layout/ray.h, on the host.
#pragma once

#include "accel/builder.h"
#include "accel/instances.h"
#include "shaders/layout/ray.h"

typedef struct CpuAccel CpuAccel;

CpuAccel *cpu_accel_build(Context *cx, Builder *builder, const AccelInstance *instances, uint32_t instance_count);
// After a failure the tree can only be freed.
bool cpu_accel_update(Context *cx, CpuAccel *tree, const InstanceChanges *changes);
void cpu_accel_free(CpuAccel *tree); // Accepts null.

// Any number of threads may trace at once.
static inline Hit cpu_accel_trace(const CpuAccel *tree, const Ray *ray) { return trace(tree, *ray); }
