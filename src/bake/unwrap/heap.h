// A binary heap that gives its least key first.
#pragma once

#include "base/array.h"

typedef struct HeapEntry {
    float key;
    uint32_t value;
} HeapEntry;

typedef ARRAY(HeapEntry) Heap;

static inline bool heap_push(Context *cx, Heap *heap, float key, uint32_t value) {
    if (!array_push(cx, heap, (HeapEntry){key, value})) return false;
    size_t at = heap->count - 1;
    for (; at && key < heap->at[(at - 1) / 2].key; at = (at - 1) / 2) heap->at[at] = heap->at[(at - 1) / 2];
    heap->at[at] = (HeapEntry){key, value};
    return true;
}

static inline uint32_t heap_pop(Heap *heap) {
    size_t count = --heap->count, at = 0;
    HeapEntry least = heap->at[0], last = heap->at[count];
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && heap->at[child + 1].key < heap->at[child].key) child++;
        if (last.key <= heap->at[child].key) break;
        heap->at[at] = heap->at[child];
    }
    heap->at[at] = last;
    return least.value;
}
