// Disjoint sets, as an array in which each item has its parent, and a root itself.
#pragma once

#include "base/vector.h"

// Halves the path as it goes.
static inline uint32_t union_find_root(uint32_t *parents, uint32_t item) {
    for (; parents[item] != item; item = parents[item]) parents[item] = parents[parents[item]];
    return item;
}

// The lower root stays one.
static inline void union_find_join(uint32_t *parents, uint32_t a, uint32_t b) {
    a = union_find_root(parents, a);
    b = union_find_root(parents, b);
    parents[maxu(a, b)] = minu(a, b);
}
