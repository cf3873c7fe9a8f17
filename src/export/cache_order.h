// meshoptimizer's ordering of triangles, which can throw, made safe to call from C.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// In place, for the smallest compressed indices. False for want of memory.
bool order_triangles(uint32_t *indices, size_t index_count, size_t vertex_count);

#ifdef __cplusplus
}
#endif
