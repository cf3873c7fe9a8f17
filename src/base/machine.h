// What the machine lets this process have.
#pragma once

#include <stdint.h>

// Bytes: the least of the physical memory, the container's limit and the limit on the address space.
uint64_t memory_limit(void);

// The least limit on the Linux control groups that the file `membership` lists and on their ancestors, under the mount
// point `root`. UINT64_MAX where there is none.
uint64_t cgroup_memory_limit(const char *membership, const char *root);
