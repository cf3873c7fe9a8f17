#include "device/vulkan/acceleration_structure.h"

// Of a structure in its buffer. No driver may ask more of scratch memory.
#define ALIGNMENT 256u

// What one command builds, unless a single structure needs more.
#define BATCH_STRUCTURES 256
#define BATCH_SCRATCH_BYTES (24u << 20)

static VkDeviceSize aligned(VkDeviceSize bytes) { return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT; }

VkAccelerationStructureGeometryKHR geometry_of_triangles(const void *positions, uint32_t vertex_count,
                                                         const void *indices) {
    return (VkAccelerationStructureGeometryKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                               .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                               .vertexData.deviceAddress = (uintptr_t)positions,
                               .vertexStride = sizeof(Float3),
                               .maxVertex = vertex_count - 1,
                               .indexType = VK_INDEX_TYPE_UINT32,
                               .indexData.deviceAddress = (uintptr_t)indices},
        .flags = VK_GEOMETRY_OPAQUE_BIT_KHR,
    };
}

VkAccelerationStructureGeometryKHR geometry_of_instances(const void *instances) {
    return (VkAccelerationStructureGeometryKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances = {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                               .data.deviceAddress = (uintptr_t)instances},
    };
}

static VkAccelerationStructureBuildGeometryInfoKHR describe_build(const Structure *structure) {
    bool top = structure->geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
    return (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = structure->flags,
        .mode = structure->refit ? VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR
                                 : VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR,
        .srcAccelerationStructure = structure->refit ? structure->handle : VK_NULL_HANDLE,
        .dstAccelerationStructure = structure->handle,
        .geometryCount = 1,
        .pGeometries = &structure->geometry,
    };
}

static bool make_handle(Context *cx, Gpu *gpu, Structure *structure) {
    Driver *vk = &gpu->vk;
    VkAccelerationStructureBuildGeometryInfoKHR build = describe_build(structure);
    structure->sizes.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR;
    vk->table.vkGetAccelerationStructureBuildSizesKHR(vk->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                                      &build, &structure->capacity, &structure->sizes);
    if (!buffer_create(cx, &gpu->device, structure->sizes.accelerationStructureSize + ALIGNMENT, &structure->storage))
        return false;
    VkAccelerationStructureCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = block_of(&structure->storage)->buffer,
        .offset = aligned(offset_of(&structure->storage)),
        .size = structure->sizes.accelerationStructureSize,
        .type = build.type,
    };
    VkAccelerationStructureDeviceAddressInfoKHR made = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR};
    VkResult result = vk->table.vkCreateAccelerationStructureKHR(vk->device, &info, NULL, &made.accelerationStructure);
    if (result == VK_SUCCESS) {
        structure->handle = made.accelerationStructure;
        structure->address = vk->table.vkGetAccelerationStructureDeviceAddressKHR(vk->device, &made);
    }
    return driver_check(cx, vk, result, "make a ray-tracing structure");
}

Structure *structure_create(Context *cx, Gpu *gpu, VkAccelerationStructureGeometryKHR geometry, size_t capacity,
                            VkBuildAccelerationStructureFlagsKHR flags) {
    bool top = geometry.geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR;
    uint64_t limit = top ? gpu->vk.structure_limits.maxInstanceCount : gpu->vk.structure_limits.maxPrimitiveCount;
    if (capacity > limit) {
        error_set(cx, LX_ERROR_LIMIT, "ray queries take at most %.0f %s; " RAY_QUERIES_SWITCH "=0 turns them off",
                  (double)limit, top ? "instances" : "triangles in a mesh");
        return NULL;
    }
    Structure *structure = NEW(cx, Structure, 1);
    if (!structure) return NULL;
    *structure =
        (Structure){.flags = flags, .capacity = (uint32_t)capacity, .geometry = geometry, .count = (uint32_t)capacity};
    if (make_handle(cx, gpu, structure)) return structure;
    structure_free(gpu, structure);
    return NULL;
}

static VkDeviceSize scratch_for(const Structure *structure) {
    return aligned(structure->refit ? structure->sizes.updateScratchSize : structure->sizes.buildScratchSize);
}

static bool build_batch(Context *cx, Gpu *gpu, Structure *const *structures, uint32_t count, const Buffer *scratch) {
    VkAccelerationStructureBuildGeometryInfoKHR builds[BATCH_STRUCTURES];
    VkAccelerationStructureBuildRangeInfoKHR ranges[BATCH_STRUCTURES];
    const VkAccelerationStructureBuildRangeInfoKHR *range_lists[BATCH_STRUCTURES];
    VkDeviceAddress free_scratch = aligned((uintptr_t)scratch->address);
    for (uint32_t i = 0; i < count; i++) {
        builds[i] = describe_build(structures[i]);
        builds[i].scratchData.deviceAddress = free_scratch;
        free_scratch += scratch_for(structures[i]);
        ranges[i] = (VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = structures[i]->count};
        range_lists[i] = &ranges[i];
    }
    VkCommandBuffer commands = stream_next(&gpu->stream);
    if (commands) gpu->vk.table.vkCmdBuildAccelerationStructuresKHR(commands, count, builds, range_lists);
    for (uint32_t i = 0; i < count; i++) buffer_free(&structures[i]->input);
    return driver_check(cx, &gpu->vk, stream_submit(&gpu->stream), "build ray-tracing structures");
}

bool structures_build(Context *cx, Gpu *gpu, Structure *const *structures, size_t count, Buffer *scratch) {
    structures_sweep(gpu, false);
    for (size_t first = 0, end; first < count; first = end) {
        VkDeviceSize bytes = scratch_for(structures[first]);
        for (end = first + 1; end < count && end - first < BATCH_STRUCTURES; end++) {
            if (bytes + scratch_for(structures[end]) > BATCH_SCRATCH_BYTES) break;
            bytes += scratch_for(structures[end]);
        }
        if (!buffer_reserve(cx, &gpu->device, bytes + ALIGNMENT, 0, scratch) ||
            !build_batch(cx, gpu, &structures[first], (uint32_t)(end - first), scratch))
            return false;
    }
    return true;
}

// Its memory can be used again at once, as a buffer's can. Only the handle has to outlive the work.
void structure_free(Gpu *gpu, Structure *structure) {
    if (!structure) return;
    Buffer storage = structure->storage;
    buffer_free(&structure->input);
    structure->last_submission = gpu->stream.submissions + gpu->stream.recording;
    structure->next_retired = gpu->retired;
    gpu->retired = structure;
    buffer_free(&storage);
}

void structures_sweep(Gpu *gpu, bool idle) {
    for (Structure **link = &gpu->retired; *link;) {
        Structure *structure = *link;
        uint64_t last = structure->last_submission;
        // A stream that has failed says that all is done, though the GPU may still be at work.
        if (idle || (last <= gpu->stream.submissions && stream_has_done(&gpu->stream, last) && !gpu->stream.failure)) {
            *link = structure->next_retired;
            gpu->vk.table.vkDestroyAccelerationStructureKHR(gpu->vk.device, structure->handle, NULL);
            mem_free(structure);
        } else {
            link = &structure->next_retired;
        }
    }
}
