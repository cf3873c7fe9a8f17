#include "bake/raster/chart_edges.h"

#define SPACING 0.6f // Texels.

// By UVs and not by vertex numbers, since a vertex is repeated wherever any attribute changes.
static uint64_t edge_key(const Geometry *geometry, uint32_t triangle, uint32_t opposite) {
    uint64_t key = 0;
    for (uint32_t i = 1; i < 3; i++) {
        Float2 uv = geometry->lightmap_uvs[geometry->indices[3 * (size_t)triangle + (opposite + i) % 3]];
        key += hash_u64((uint64_t)float_bits(uv.x) << 32 | float_bits(uv.y));
    }
    return key;
}

bool list_chart_edges(Context *cx, const PrimitiveSide *side, Indices *edges) {
    const Geometry *geometry = side->geometry;
    uint32_t count = 3 * geometry->triangle_count;
    OWNED Map first_with_key = {0};
    OWNED bool *is_shared = NEW(cx, bool, count);
    if (!is_shared) return false;
    for (uint32_t edge = 0; edge < count; edge++) {
        uint64_t key = edge_key(geometry, edge / 3, edge % 3);
        uint32_t first = map_get(&first_with_key, key);
        if (first != MAP_ABSENT)
            is_shared[first] = is_shared[edge] = true;
        else if (!map_put(cx, &first_with_key, key, edge))
            return false;
    }
    for (uint32_t edge = 0; edge < count; edge++)
        if (!is_shared[edge] && world_area(geometry, edge / 3, &side->placed->world_from_local) > 0 &&
            !array_push(cx, edges, edge))
            return false;
    return true;
}

bool next_edge_point(EdgeWalk *walk, EdgePoint *point) {
    const vec2 corner_weights[] = {vec2(0, 0), vec2(1, 0), vec2(0, 1)};
    const PrimitiveSide *side = walk->side;
    for (walk->along += SPACING; walk->edge < walk->edges->count; walk->edge++) {
        uint32_t triangle = walk->edges->at[walk->edge] / 3, opposite = walk->edges->at[walk->edge] % 3;
        uint32_t from = (opposite + 1) % 3, to = (opposite + 2) % 3;
        const uint32_t *corners = &side->geometry->indices[3 * (size_t)triangle];
        const Float2 *uvs = side->geometry->lightmap_uvs;
        vec2 edge = (unpack2(uvs[corners[to]]) - unpack2(uvs[corners[from]])) * side->scale;
        float span = sqrtf(square(edge[0]) + square(edge[1]));
        if (walk->along >= span) {
            walk->along -= span;
            continue;
        }
        vec2 barycentrics = corner_weights[from] + (corner_weights[to] - corner_weights[from]) * (walk->along / span);
        *point = (EdgePoint){
            {side->instance, triangle, pack2(barycentrics)}, side->back ? TEXEL_BACK : 0, opposite, side->texel_size};
        return true;
    }
    return false;
}
