// A stable counting sort.
#pragma once

#include "base/memory.h"

// The items with key k are items[starts[k]] up to items[starts[k + 1]], in their first order.
typedef struct Buckets {
    uint32_t *items, *starts;
} Buckets;

// Sorts the numbers below `count` by their `keys`, which are below `key_count`.
bool buckets_fill(Context *cx, const uint32_t *keys, uint32_t count, uint32_t key_count, Buckets *buckets);
void buckets_free(Buckets *buckets);

static inline uint32_t bucket_size(const Buckets *buckets, size_t key) {
    return buckets->starts[key + 1] - buckets->starts[key];
}

static inline uint32_t *bucket_items(const Buckets *buckets, size_t key) {
    return buckets->items + buckets->starts[key];
}

// For qsort: negative, zero or positive as `a` is below, at or above `b`.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
