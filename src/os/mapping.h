// Pages that come straight from the system.
#pragma once

#include <stddef.h>

// Grows some pages, or null, without copying them or touching the zeros that it adds. They may move. It returns null on
// failure, and leaves them as they were.
void *os_extend_pages(void *address, size_t old_size, size_t size);
void os_free_pages(void *address, size_t size);

// `size` bytes of zeros, in a file in `folder` that goes when it is unmapped or the process ends. So they may be more
// than the physical memory. The disk space is reserved at once. Null on failure, with errno set.
void *os_map_temporary(const char *folder, size_t size);
void os_unmap(void *address, size_t size);

// Takes a mapping's pages out of the process's resident memory. Their content is kept.
void os_evict_pages(void *address, size_t size);

// Asks for huge pages behind a large block that is yet to be touched, where the system has them for the asking.
void os_prefer_huge_pages(void *block, size_t size);
