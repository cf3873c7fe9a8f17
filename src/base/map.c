#include "base/map.h"

#include <string.h>

typedef struct MapSlot {
    uint64_t key;
    uint32_t value;
    bool used;
} MapSlot;

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    const uint8_t *bytes = data;
    hash = hash_u64(hash + 0x9e3779b97f4a7c15u + size);
    uint64_t word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash_u64(hash ^ word);
    }
    if (!size) return hash;
    word = 0;
    memcpy(&word, bytes, size);
    return hash_u64(hash ^ word);
}

// The slot that holds `key`, or the free one where it belongs.
static MapSlot *slot_for(const Map *map, uint64_t key) {
    size_t at = hash_u64(key) & (map->capacity - 1);
    while (map->slots[at].used && map->slots[at].key != key) at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

uint32_t map_get(const Map *map, uint64_t key) {
    if (!map->count) return MAP_ABSENT;
    const MapSlot *slot = slot_for(map, key);
    return slot->used ? slot->value : MAP_ABSENT;
}

static bool map_grow(Context *cx, Map *map) {
    Map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    grown.slots = NEW(cx, MapSlot, grown.capacity);
    if (!grown.slots) return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].used) *slot_for(&grown, map->slots[i].key) = map->slots[i];
    mem_free(map->slots);
    *map = grown;
    return true;
}

bool map_put(Context *cx, Map *map, uint64_t key, uint32_t value) {
    if (map->count * 2 >= map->capacity && !map_grow(cx, map)) return false;
    MapSlot *slot = slot_for(map, key);
    map->count += !slot->used;
    *slot = (MapSlot){key, value, true};
    return true;
}

void map_replace(Map *map, uint64_t key, uint32_t value) { slot_for(map, key)->value = value; }

void map_remove(Map *map, uint64_t key) {
    if (map_get(map, key) == MAP_ABSENT) return;
    MapSlot *gap = slot_for(map, key);
    gap->used = false;
    map->count--;
    // Linear probing may have pushed the keys that follow past this slot, so they are inserted again.
    size_t mask = map->capacity - 1;
    for (size_t at = (size_t)(gap - map->slots + 1) & mask; map->slots[at].used; at = (at + 1) & mask) {
        MapSlot moved = map->slots[at];
        map->slots[at].used = false;
        *slot_for(map, moved.key) = moved;
    }
}

void map_free(Map *map) {
    mem_free(map->slots);
    *map = (Map){0};
}
