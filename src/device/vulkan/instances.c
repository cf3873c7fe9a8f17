#include "device/vulkan/instances.h"

static void put(Instances *set, size_t place, uint64_t key, Instance instance) {
    set->list.at[place] = instance;
    set->keys.at[place] = key;
    if (!set->end_unsent || place < set->first_unsent) set->first_unsent = place;
    if (place >= set->end_unsent) set->end_unsent = place + 1;
}

static void take_out(Instances *set, uint32_t place) {
    size_t last = set->keys.count = --set->list.count;
    map_replace(&set->place_by_key, set->keys.at[last], place);
    map_remove(&set->place_by_key, set->keys.at[place]);
    if (place < last) put(set, place, set->keys.at[last], set->list.at[last]);
}

bool instances_set(Context *cx, Instances *set, uint64_t key, Instance instance) {
    uint32_t place = map_get(&set->place_by_key, key);
    if (!instance.mask) {
        if (place != MAP_ABSENT) take_out(set, place);
        return true;
    }
    if (place == MAP_ABSENT) {
        place = (uint32_t)set->list.count;
        if (!array_push(cx, &set->list, instance) || !array_push(cx, &set->keys, key) ||
            !map_put(cx, &set->place_by_key, key, place))
            return false;
    }
    put(set, place, key, instance);
    return true;
}

static bool send_changes(Context *cx, Gpu *gpu, Instances *set) {
    size_t first = set->first_unsent, end = set->end_unsent < set->list.count ? set->end_unsent : set->list.count;
    set->end_unsent = 0;
    return first >= end ||
           (buffer_reserve(cx, &gpu->device, set->list.count * sizeof(Instance), set->buffer.size, &set->buffer) &&
            buffer_write(cx, &set->buffer, first * sizeof(Instance), &set->list.at[first],
                         (end - first) * sizeof(Instance)));
}

bool instances_build(Context *cx, Gpu *gpu, Instances *set, Buffer *scratch, VkDeviceAddress *address) {
    size_t count = set->list.count;
    *address = 0;
    if (!count) return true;
    if (!send_changes(cx, gpu, set)) return false;
    VkAccelerationStructureGeometryKHR geometry = geometry_of_instances(set->buffer.address);
    if (!set->structure || set->structure->capacity < count) {
        size_t capacity = set->buffer.size / sizeof(Instance); // That has room to grow.
        if (capacity > gpu->vk.structure_limits.maxInstanceCount) capacity = count;
        structure_free(gpu, set->structure);
        set->structure = structure_create(cx, gpu, geometry, capacity, FAST_TO_TRACE);
        if (!set->structure) return false;
    }
    set->structure->geometry = geometry;
    set->structure->count = (uint32_t)count;
    *address = set->structure->address;
    return structures_build(cx, gpu, &set->structure, 1, scratch);
}

void instances_free(Gpu *gpu, Instances *set) {
    array_free(&set->list);
    array_free(&set->keys);
    map_free(&set->place_by_key);
    buffer_free(&set->buffer);
    structure_free(gpu, TAKE(set->structure));
}
