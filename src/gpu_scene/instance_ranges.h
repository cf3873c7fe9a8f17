// Allocates each mesh of a description a range of instances. Ranges that are given up are kept in a free list for each
// length, and reused.
#pragma once

#include "gpu_scene/gpu_scene.h"

typedef struct FreeRange {
    uint32_t first;
    uint32_t next; // Of the same length, or NONE.
} FreeRange;

typedef struct InstanceRanges {
    ARRAY(InstanceRange) by_mesh;
    ARRAY(FreeRange) free;
    Map free_by_length;
    uint32_t unused_entry; // The first entry of `free` that stands for no range, or NONE.
} InstanceRanges;

// Gives the mesh at `index` a range of `count` instances, and vacates any other that it had. Null on failure.
const InstanceRange *scene_resize_range(Context *cx, GpuScene *scene, uint32_t index, uint32_t count);
void instance_ranges_clear(InstanceRanges *ranges); // Also frees them.
