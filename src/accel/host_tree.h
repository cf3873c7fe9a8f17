// The ray query of kernels/trace.h, on the host.
#pragma once

#include "accel/builder.h"
#include "accel/parts.h"
#include "kernels/trace.h"

typedef struct HostTree HostTree;

HostTree *host_tree_build(Context *cx, Builder *builder, const TracedPart *parts, uint32_t part_count);
// After a failure the tree can only be freed.
bool host_tree_update(Context *cx, HostTree *tree, const PartChanges *changes);
void host_tree_free(HostTree *tree); // Accepts null.

// Any number of threads may trace at once.
Hit host_tree_trace(const HostTree *tree, const Ray *ray);
