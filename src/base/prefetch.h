// Asking for memory before it is needed.
#pragma once

#include <stddef.h>

enum { PREFETCH_AHEAD = 4 }; // Turns of a loop that does a little with each of many large things.

static inline void prefetch_bytes(const void *start, size_t size) {
    for (size_t at = 0; at < size; at += 64) __builtin_prefetch((const char *)start + at);
}
