// Linux's control groups, through which a container limits memory.
#pragma once

#include <stdint.h>

// The least limit, in bytes, on the groups that the file `membership` lists and on their ancestors, under the mount
// point `root`. UINT64_MAX where there is none.
uint64_t cgroup_memory_limit(const char *membership, const char *root);
