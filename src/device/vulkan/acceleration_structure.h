// The driver's acceleration structures: their memory, their builds, and their deferred destruction.
#pragma once

#include "device/vulkan/gpu.h"

#define FAST_TO_TRACE VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR
#define FAST_TO_CHANGE \
    (VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR | VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR)

typedef struct Structure {
    VkAccelerationStructureKHR handle;
    VkDeviceAddress address;
    VkBuildAccelerationStructureFlagsKHR flags;
    VkAccelerationStructureBuildSizesInfoKHR sizes;
    uint32_t capacity; // In triangles or instances.
    Buffer storage;

    // What its next build takes.
    VkAccelerationStructureGeometryKHR geometry;
    uint32_t count;
    bool refit;   // Keeps its tree. Only the positions may differ from the last build's.
    Buffer input; // Freed once it is built.

    struct Structure *next_retired;
    uint64_t last_submission;
} Structure;

typedef ARRAY(Structure *) Structures;

// Of device addresses.
VkAccelerationStructureGeometryKHR geometry_of_triangles(const void *positions, uint32_t vertex_count,
                                                         const void *indices);
VkAccelerationStructureGeometryKHR geometry_of_instances(const void *instances);

// It has its address at once, and holds nothing until it is built.
Structure *structure_create(Context *cx, Gpu *gpu, VkAccelerationStructureGeometryKHR geometry, size_t capacity,
                            VkBuildAccelerationStructureFlagsKHR flags);

// They are built side by side, so none may refer to another. `scratch` grows as they need.
bool structures_build(Context *cx, Gpu *gpu, Structure *const *structures, size_t count, Buffer *scratch);

void structure_free(Gpu *gpu, Structure *structure); // Accepts null. Safe while work that uses it is under way.

// Destroys those that have been freed, and that no work uses any more.
void structures_sweep(Gpu *gpu, bool idle);
