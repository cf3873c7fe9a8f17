#include "bake/unwrap/buckets.h"

bool buckets_fill(Context *cx, const uint32_t *keys, uint32_t count, uint32_t key_count, Buckets *buckets) {
    uint32_t *items = buckets->items = NEW(cx, uint32_t, count);
    uint32_t *starts = buckets->starts = NEW(cx, uint32_t, (size_t)key_count + 1);
    if (!items || !starts) return false;
    for (uint32_t i = 0; i < count; i++) starts[keys[i]]++;
    for (uint32_t key = 0; key < key_count; key++) starts[key + 1] += starts[key];
    for (uint32_t i = count; i-- > 0;) items[--starts[keys[i]]] = i;
    return true;
}

void buckets_free(Buckets *buckets) {
    mem_free(buckets->items);
    mem_free(buckets->starts);
    *buckets = (Buckets){0};
}
