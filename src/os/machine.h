// The cores and the memory that this process may use.
#pragma once

#include <stdint.h>

uint32_t os_core_count(void); // At least 1.

// Bytes: the least of the physical memory, the container's limit and the limit on the address space.
uint64_t os_memory_limit(void);

// Bytes: the most that the process has had resident so far.
uint64_t os_peak_memory(void);

uint32_t os_process_id(void);
