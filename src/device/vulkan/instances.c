#include "device/vulkan/instances.h"

static bool put(Context *cx, Instances *set, uint32_t place, uint64_t key, Instance instance) {
    set->list.at[place] = instance;
    set->keys.at[place] = key;
    return table_mark_dirty(cx, &set->table, place);
}

static bool take_out(Context *cx, Instances *set, uint32_t place) {
    size_t last = set->keys.count = --set->list.count;
    map_replace(&set->place_by_key, set->keys.at[last], place);
    map_remove(&set->place_by_key, set->keys.at[place]);
    return place == last || put(cx, set, place, set->keys.at[last], set->list.at[last]);
}

bool instances_set(Context *cx, Instances *set, uint64_t key, Instance instance) {
    uint32_t place = map_get(&set->place_by_key, key);
    if (!instance.mask) return place == MAP_ABSENT || take_out(cx, set, place);
    if (place == MAP_ABSENT) {
        place = (uint32_t)set->list.count;
        if (!array_push(cx, &set->list, instance) || !array_push(cx, &set->keys, key) ||
            !map_put(cx, &set->place_by_key, key, place))
            return false;
    }
    return put(cx, set, place, key, instance);
}

bool instances_build(Context *cx, Gpu *gpu, Instances *set, Buffer *scratch, VkDeviceAddress *address) {
    size_t count = set->list.count;
    *address = 0;
    if (!count) return true;
    if (!table_send(cx, &gpu->device, &set->scatter, &set->table, set->list.at, count, sizeof(Instance))) return false;
    VkAccelerationStructureGeometryKHR geometry = geometry_of_instances(set->table.buffer.address);
    if (!set->structure || set->structure->capacity < count) {
        size_t capacity = set->table.buffer.size / sizeof(Instance); // That has room to grow.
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
    table_free(&set->table);
    scatter_buffer_free(&set->scatter);
    structure_free(gpu, TAKE(set->structure));
}
