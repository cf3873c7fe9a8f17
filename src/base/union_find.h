// Disjoint sets, as an array in which each item has its parent, and a root itself.
#pragma once

#include <stdint.h>

// Halves the path as it goes.
static inline uint32_t union_find_root(uint32_t *parents, uint32_t item) {
    for (; parents[item] != item; item = parents[item]) parents[item] = parents[parents[item]];
    return item;
}
