// A set of instances, each under a key, and the driver's structure over them.
#pragma once

#include "base/map.h"
#include "device/table.h"
#include "device/vulkan/acceleration_structure.h"

typedef VkAccelerationStructureInstanceKHR Instance;

// All zeros is an empty set.
typedef struct Instances {
    ARRAY(Instance) list;
    ARRAY(uint64_t) keys;
    Map place_by_key;
    Table table;
    ScatterBuffer scatter;
    Structure *structure;
} Instances;

// One with no mask is taken out: lavapipe 26 builds a broken tree over such instances, and no ray could meet it.
bool instances_set(Context *cx, Instances *set, uint64_t key, Instance instance);

// Builds the structure anew, after those below it. `address` is 0 for an empty set.
bool instances_build(Context *cx, Gpu *gpu, Instances *set, Buffer *scratch, VkDeviceAddress *address);

void instances_free(Gpu *gpu, Instances *set);
