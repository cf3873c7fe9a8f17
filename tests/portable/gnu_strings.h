// What the tests use of glibc's <string.h>, for Windows.
#pragma once

#include <string.h>

static inline void *memmem(const void *data, size_t size, const void *wanted, size_t wanted_size) {
    for (size_t at = 0; at + wanted_size <= size; at++)
        if (!memcmp((const char *)data + at, wanted, wanted_size)) return (char *)data + at;
    return NULL;
}

static inline char *copy_to_end(char *to, const char *from) { return strcpy(to, from) + strlen(from); }
#define stpcpy copy_to_end

static inline char *strsep(char **rest, const char *separators) {
    char *first = *rest;
    *rest = first ? strpbrk(first, separators) : NULL;
    if (*rest) *(*rest)++ = 0;
    return first;
}
