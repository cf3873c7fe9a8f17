// Hashing, and a hash map from 64-bit keys to 32-bit values.
#pragma once

#include "base/memory.h"

// The finaliser of SplitMix64.
static inline uint64_t hash_u64(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

// Continues `hash` over some bytes. It is not cryptographic. Baked files hold its values, so it must not change.
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);

// These continue a variable named `hash`.
#define HASH(value) (hash = hash_bytes(hash, &(value), sizeof(value)))
// Members that lie one after another, with no padding between them.
#define HASH_RUN(object, first, last)          \
    (hash = hash_bytes(hash, &(object)->first, \
                       (size_t)((const char *)(&(object)->last + 1) - (const char *)&(object)->first)))

#define MAP_ABSENT UINT32_MAX

// All zeros is an empty map; `OWNED Map map = {0}` is freed with its scope.
typedef struct Map {
    struct MapSlot *slots;
    size_t count, capacity, open_slots;
} Map;

uint32_t map_get(const Map *map, uint64_t key);
bool map_put(Context *cx, Map *map, uint64_t key, uint32_t value); // Any value but MAP_ABSENT.
void map_replace(Map *map, uint64_t key, uint32_t value);          // For a key that is there.
void map_remove(Map *map, uint64_t key);
void map_free(Map *map);

static inline uint64_t pointer_key(const void *pointer) { return (uint64_t)(uintptr_t)pointer; }
