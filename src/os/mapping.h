// Memory that is backed by a temporary file, so that it can be larger than the physical memory.
#pragma once

#include <stddef.h>

// `size` bytes of zeros, in a file in `folder` that goes when it is unmapped or the process ends. The disk space is
// reserved at once. Null on failure, with errno set.
void *os_map_temporary(const char *folder, size_t size);
void os_unmap(void *address, size_t size);

// Takes a mapping's pages out of the process's resident memory. Their content is kept.
void os_evict_pages(void *address, size_t size);

// Asks for huge pages behind a large block that is yet to be touched, where the system has them for the asking.
void os_prefer_huge_pages(void *block, size_t size);
