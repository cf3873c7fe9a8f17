// Arrays that grow. All zeros is an empty one; `OWNED ARRAY(int) list = {0}` is freed with its scope.
#pragma once

#include "base/memory.h"

#define ARRAY(type)             \
    struct {                    \
        type *at; /* NOLINT */  \
        size_t count, capacity; \
    }

typedef ARRAY(uint8_t) Bytes;
typedef ARRAY(uint32_t) Indices;

// Makes room for `wanted` items in all.
#define array_reserve(cx, array, wanted) \
    array_grow(cx, &(array)->at, &(array)->capacity, wanted, sizeof(__typeof__(*(array)->at)))

#define array_push(cx, array, ...)                                                           \
    (((array)->count < (array)->capacity || array_reserve(cx, array, (array)->count + 1)) && \
     ((array)->at[(array)->count] = (__VA_ARGS__), ++(array)->count))

#define array_free(array) (mem_free((array)->at), (array)->at = NULL, (array)->count = (array)->capacity = 0)

bool array_grow(Context *cx, void *items_variable, size_t *capacity, size_t wanted, size_t item_size);
int compare_indices(const void *a, const void *b); // For qsort and bsearch.
bool bytes_append(Context *cx, Bytes *bytes, const void *data, size_t size);
