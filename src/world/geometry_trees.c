#include "world/geometry_trees.h"

enum { RAYS_PER_BUILD = 64 }; // A tree costs about as much to build as this many rays that try every triangle.

static void entry_free(GeometryTree *entry) {
    cpu_accel_free(entry->tree);
    release_from_cache(entry->geometry);
}

void geometry_trees_sweep(GeometryTrees *trees, size_t count) {
    for (size_t left = count < trees->list.count ? count : trees->list.count; left; left--) {
        trees->cursor = sweep_next(trees->cursor, trees->list.count);
        GeometryTree *entry = &trees->list.at[trees->cursor];
        if (!is_only_cached(entry->geometry)) continue;
        const GeometryTree *last = &trees->list.at[--trees->list.count];
        map_replace(&trees->index_by_geometry, pointer_key(last->geometry), (uint32_t)trees->cursor);
        map_remove(&trees->index_by_geometry, pointer_key(entry->geometry));
        entry_free(entry);
        *entry = *last;
    }
}

static GeometryTree *find_or_add(Context *cx, GeometryTrees *trees, const Geometry *geometry) {
    uint32_t index = map_get(&trees->index_by_geometry, pointer_key(geometry));
    if (index != MAP_ABSENT) return &trees->list.at[index];
    geometry_trees_sweep(trees, 4); // Which outpaces the arrivals.
    index = (uint32_t)trees->list.count;
    if (!array_reserve(cx, &trees->list, index + 1) ||
        !map_put(cx, &trees->index_by_geometry, pointer_key(geometry), index))
        return NULL;
    trees->list.at[trees->list.count++] = (GeometryTree){.geometry = retain_in_cache(geometry)};
    return &trees->list.at[index];
}

static bool build(Context *cx, GeometryTrees *trees, GeometryTree *entry) {
    if (entry->tree) return true;
    if (!trees->builder) trees->builder = builder_create(cx);
    const Geometry *geometry = entry->geometry;
    AccelInstance instance = {.positions = geometry->positions,
                              .indices = geometry->indices,
                              .vertex_count = geometry->vertex_count,
                              .triangle_count = geometry->triangle_count,
                              .world_from_local = AFFINE_IDENTITY,
                              .mask = 1,
                              .movable = true,
                              .in_haste = true};
    entry->tree = trees->builder ? cpu_accel_build(cx, trees->builder, &instance, 1) : NULL;
    trees->built += entry->tree != NULL;
    return entry->tree != NULL;
}

bool geometry_trees_build(Context *cx, GeometryTrees *trees, const Geometry *geometry) {
    GeometryTree *entry = find_or_add(cx, trees, geometry);
    return entry && build(cx, trees, entry);
}

bool geometry_trees_find(Context *cx, GeometryTrees *trees, const Geometry *geometry, const CpuAccel **tree) {
    GeometryTree *entry = find_or_add(cx, trees, geometry);
    if (!entry) return false;
    bool waits = !entry->tree && geometry->revision && entry->rays++ < RAYS_PER_BUILD;
    if (!waits && !build(cx, trees, entry)) return false;
    *tree = entry->tree;
    return true;
}

bool geometry_trees_take(Context *cx, GeometryTrees *trees, GeometryTrees *from) {
    for (size_t i = 0; i < from->list.count; i++) {
        GeometryTree *entry = find_or_add(cx, trees, from->list.at[i].geometry);
        if (!entry) return false;
        if (!entry->tree) entry->tree = TAKE(from->list.at[i].tree);
    }
    return true;
}

void geometry_trees_free(GeometryTrees *trees) {
    for (size_t i = 0; i < trees->list.count; i++) entry_free(&trees->list.at[i]);
    array_free(&trees->list);
    map_free(&trees->index_by_geometry);
    builder_destroy(TAKE(trees->builder));
}
