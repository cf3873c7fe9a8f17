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

// The table has linear probing, and grows by linear hashing: when it has doubled, the next few puts each open some more
// of its upper half, and move up the keys that belong there.
#define SLOTS_A_PUT 32

// The slot that holds `key`, or the free one where it belongs.
static MapSlot *slot_for(const Map *map, uint64_t key) {
    size_t at = hash_u64(key) & (map->capacity - 1);
    if (at >= map->open_slots) at -= map->capacity / 2;
    while (map->slots[at].used && map->slots[at].key != key) at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

uint32_t map_get(const Map *map, uint64_t key) {
    if (!map->count) return MAP_ABSENT;
    const MapSlot *slot = slot_for(map, key);
    return slot->used ? slot->value : MAP_ABSENT;
}

// Inserts the keys of some slots again, and those that follow without a gap, which probing may have pushed past them.
static void reinsert(Map *map, size_t first, size_t end) {
    for (size_t at = first;; at++) {
        MapSlot *slot = &map->slots[at & (map->capacity - 1)], moved = *slot;
        if (!moved.used && at >= end) return;
        slot->used = false;
        if (moved.used) *slot_for(map, moved.key) = moved;
    }
}

static void open_more_slots(Map *map) {
    size_t half = map->capacity / 2, first = map->open_slots - half, count = half < SLOTS_A_PUT ? half : SLOTS_A_PUT;
    map->open_slots += count;
    reinsert(map, first, first + count);
}

static bool double_capacity(Context *cx, Map *map) {
    size_t half = map->capacity ? map->capacity : 8;
    MapSlot *slots = mem_extend(cx, map->slots, 2 * half, sizeof *slots);
    if (slots) *map = (Map){slots, map->count, .capacity = 2 * half, .open_slots = half};
    return slots != NULL;
}

bool map_put(Context *cx, Map *map, uint64_t key, uint32_t value) {
    if (map->count * 2 >= map->capacity && !double_capacity(cx, map)) return false;
    if (map->open_slots < map->capacity) open_more_slots(map);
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
    size_t next = (size_t)(gap - map->slots) + 1;
    reinsert(map, next, next);
}

void map_free(Map *map) {
    mem_free(map->slots);
    *map = (Map){0};
}
