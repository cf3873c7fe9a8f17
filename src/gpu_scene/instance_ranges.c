#include "gpu_scene/store.h"

static bool allocate_range(Context *cx, GpuScene *scene, uint32_t count, InstanceRange *range) {
    InstanceRanges *ranges = &scene->store->ranges;
    uint32_t entry = map_get(&ranges->free_by_length, count);
    *range = (InstanceRange){entry == MAP_ABSENT ? scene->instance_count : ranges->free.at[entry].first, count};
    if (entry == MAP_ABSENT) return scene_add_instances(cx, scene, count);
    uint32_t next = ranges->free.at[entry].next;
    ranges->free.at[entry].next = ranges->unused_entry;
    ranges->unused_entry = entry;
    if (next == NONE) map_remove(&ranges->free_by_length, count);
    return next == NONE || map_put(cx, &ranges->free_by_length, count, next);
}

static bool free_range(Context *cx, GpuScene *scene, InstanceRange range) {
    _Static_assert(MAP_ABSENT == NONE, "an absent list is an empty one");
    InstanceRanges *ranges = &scene->store->ranges;
    if (!range.count) return true;
    for (uint32_t i = 0; i < range.count; i++)
        if (!scene_set_instance(cx, scene, range.first + i, &(InstanceDesc){0})) return false;
    uint32_t entry = ranges->unused_entry;
    if (entry != NONE) {
        ranges->unused_entry = ranges->free.at[entry].next;
    } else {
        entry = (uint32_t)ranges->free.count;
        if (!array_push(cx, &ranges->free, (FreeRange){0})) return false;
    }
    ranges->free.at[entry] = (FreeRange){range.first, map_get(&ranges->free_by_length, range.count)};
    return map_put(cx, &ranges->free_by_length, range.count, entry);
}

const InstanceRange *scene_resize_range(Context *cx, GpuScene *scene, uint32_t index, uint32_t count) {
    InstanceRanges *ranges = &scene->store->ranges;
    while (ranges->by_mesh.count <= index)
        if (!array_push(cx, &ranges->by_mesh, (InstanceRange){0})) return NULL;
    InstanceRange *range = &ranges->by_mesh.at[index];
    if (range->count == count) return range;
    return free_range(cx, scene, *range) && allocate_range(cx, scene, count, range) ? range : NULL;
}

void instance_ranges_clear(InstanceRanges *ranges) {
    array_free(&ranges->by_mesh);
    array_free(&ranges->free);
    map_free(&ranges->free_by_length);
    ranges->unused_entry = NONE;
}
