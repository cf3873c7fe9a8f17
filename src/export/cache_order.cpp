#include "export/cache_order.h"

#include <meshoptimizer.h>
#include <new>

bool order_triangles(uint32_t *indices, size_t index_count, size_t vertex_count) {
    try {
        meshopt_optimizeVertexCacheStrip(indices, indices, index_count, vertex_count);
        return true;
    } catch (const std::bad_alloc &) {
        return false;
    }
}
