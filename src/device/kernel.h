// A compiled kernel. cmake/kernels.cmake makes one of each line of shaders/kernels.inc.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define KERNEL_ARGS_LIMIT 112 // Bytes: the push constants that every GPU has, less the entry shader's own.

typedef struct Spirv {
    const uint32_t *words;
    size_t size; // In bytes.
} Spirv;

typedef struct Kernel {
    const char *name;
    size_t args_size;
    void (*run)(const void *args, uint32_t first, uint32_t end); // Natively, for the indices from `first` to `end`.
    Spirv spirv;
    Spirv query_spirv; // With ray queries in place of the traversal. Empty for a kernel that does not trace.
} Kernel;
