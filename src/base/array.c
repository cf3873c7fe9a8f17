#include "base/array.h"

#include <string.h>

bool array_grow(Context *cx, void *items_variable, size_t *capacity, size_t wanted, size_t item_size) {
    if (wanted <= *capacity) return true;
    size_t grown = *capacity + *capacity / 2 + 8;
    if (grown < wanted) grown = wanted;

    void *items;
    memcpy(&items, items_variable, sizeof items);
    items = mem_extend(cx, items, grown, item_size);
    if (!items) return false;
    memcpy(items_variable, &items, sizeof items);
    *capacity = grown;
    return true;
}

bool bytes_append(Context *cx, Bytes *bytes, const void *data, size_t size) {
    if (!size) return true;
    if (!array_reserve(cx, bytes, bytes->count + size)) return false;
    memcpy(bytes->at + bytes->count, data, size);
    bytes->count += size;
    return true;
}

int compare_indices(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}
