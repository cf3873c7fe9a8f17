#include "bake/unwrap/shells.h"

#include "bake/unwrap/welded_mesh.h"
#include "base/map.h"

#define WELD_STEPS 0x1p18 // Across the mesh.
#define LEAST_VOLUME 1e-6 // Of a closed shell, over its area to the power of 3/2.
#define SHARED (NONE - 1) // In place of a twin, for an edge of more than two triangles.

void shell_triangle_corners(const Shells *shells, uint32_t triangle, vec3 corners[3]) {
    uint32_t low = 0, high = shells->mesh->primitive_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(shells->first_triangles[middle] <= triangle ? &low : &high) = middle;
    }
    for (int k = 0; k < 3; k++)
        corners[k] =
            corner_position(shells->mesh->primitives[low].geometry, triangle - shells->first_triangles[low], k);
}

// Gives each corner of the geometry the number of its point.
static bool weld(Context *cx, const Geometry *geometry, Bounds bounds, Map *points, uint32_t *point_of_corner) {
    OWNED uint32_t *point_of_vertex = NEW(cx, uint32_t, geometry->vertex_count);
    if (!point_of_vertex) return false;
    double steps_per_unit = WELD_STEPS / fmax(length(bounds.max - bounds.min), 1e-30);
    for (uint32_t i = 0; i < geometry->vertex_count; i++) {
        vec3 offset = unpack3(geometry->positions[i]) - bounds.min;
        uint64_t key = 0;
        // The odd fraction keeps round coordinates away from the steps' borders.
        for (int axis = 0; axis < 3; axis++) key = key << 20 | (uint64_t)(offset[axis] * steps_per_unit + 0.37);
        point_of_vertex[i] = map_get(points, key);
        if (point_of_vertex[i] != MAP_ABSENT) continue;
        point_of_vertex[i] = (uint32_t)points->count;
        if (!map_put(cx, points, key, point_of_vertex[i])) return false;
    }
    for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i++)
        point_of_corner[i] = point_of_vertex[geometry->indices[i]];
    return true;
}

// The corners of a primitive that is left out all stay at point 0, so its triangles are degenerate.
static bool weld_primitives(Context *cx, const Shells *shells, const bool *included, uint32_t *point_of_corner,
                            uint32_t *point_count) {
    const Mesh *mesh = shells->mesh;
    Bounds bounds = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        if (included[i]) bounds = bounds_join(bounds, mesh->primitives[i].geometry->bounds);
    OWNED Map points = {0};
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        if (included[i] && !weld(cx, mesh->primitives[i].geometry, bounds, &points,
                                 point_of_corner + 3 * (size_t)shells->first_triangles[i]))
            return false;
    *point_count = maxu((uint32_t)points.count, 1);
    return true;
}

static bool is_degenerate(const uint32_t *point_of_corner, uint32_t triangle) {
    const uint32_t *points = point_of_corner + 3 * (size_t)triangle;
    return points[0] == points[1] || points[1] == points[2] || points[2] == points[0];
}

static uint32_t low_end(const uint32_t *point_of_corner, uint32_t edge) {
    return minu(point_of_corner[edge], point_of_corner[next_corner(edge)]);
}

// Edges are sorted by their lower point, and those of one point then meet at their higher one.
static bool find_twins(Context *cx, const uint32_t *point_of_corner, uint32_t point_count, uint32_t edge_count,
                       uint32_t *twins) {
    SCOPED(buckets_free) Buckets sorted = {0};
    OWNED uint32_t *first_edges = NEW(cx, uint32_t, point_count); // Plus one, by their higher point.
    for (uint32_t edge = 0; edge < edge_count; edge++) twins[edge] = low_end(point_of_corner, edge);
    if (!first_edges || !buckets_fill(cx, twins, edge_count, point_count, &sorted)) return false;
    for (uint32_t i = 0; i < edge_count; i++) {
        uint32_t edge = sorted.items[i], low = twins[edge];
        twins[edge] = NONE;
        if (is_degenerate(point_of_corner, edge / 3)) continue;
        uint32_t high = maxu(point_of_corner[edge], point_of_corner[next_corner(edge)]), first = first_edges[high] - 1;
        if (first == NONE || low_end(point_of_corner, first) != low) {
            first_edges[high] = edge + 1;
        } else if (twins[first] == NONE) {
            twins[first] = edge;
            twins[edge] = first;
        } else {
            if (twins[first] != SHARED) twins[twins[first]] = SHARED;
            twins[first] = twins[edge] = SHARED;
        }
    }
    return true;
}

// Adds the shell that `seed` is in. Neighbours face the same way where they run along their edge in opposite ways.
static bool grow_shell(Context *cx, Shells *shells, const uint32_t *point_of_corner, const uint32_t *twins,
                       uint32_t seed, uint32_t *queue) {
    uint32_t *sides = shells->front_sides, count = 0;
    size_t open_before = shells->open_edge_list.count;
    bool one_sided = false;
    double area = 0, volume = 0;
    vec3 corners[3];
    shell_triangle_corners(shells, seed, corners);
    vec3 origin = corners[0];
    sides[seed] = 2 * (uint32_t)shells->list.count;
    queue[count++] = seed;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t triangle = queue[i];
        shell_triangle_corners(shells, triangle, corners);
        vec3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
        area += length(normal) / 2;
        volume += dot(corners[0] - origin, normal) / (sides[triangle] % 2 ? -6 : 6);
        for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
            uint32_t twin = twins[edge];
            if (twin >= SHARED) {
                if (!array_push(cx, &shells->open_edge_list, edge)) return false;
                continue;
            }
            uint32_t side = sides[triangle] ^ (point_of_corner[edge] == point_of_corner[twin]);
            if (sides[twin / 3] == NONE) sides[queue[count++] = twin / 3] = side;
            one_sided |= sides[twin / 3] != side;
        }
    }
    for (uint32_t i = 0; volume < 0 && i < count; i++) sides[queue[i]] ^= 1;
    bool closed = shells->open_edge_list.count == open_before && fabs(volume) > LEAST_VOLUME * area * sqrt(area);
    ShellKind kind = one_sided ? SHELL_ONE_SIDED : closed ? SHELL_CLOSED : SHELL_OPEN;
    return array_push(cx, &shells->list, (Shell){kind, (float)area});
}

// `keys` has room for a number for each edge.
static bool sort_by_shell(Context *cx, Shells *shells, uint32_t triangle_count, uint32_t *keys) {
    uint32_t count = (uint32_t)shells->list.count;
    for (uint32_t t = 0; t < triangle_count; t++) keys[t] = minu(shells->front_sides[t] / 2, count);
    if (!buckets_fill(cx, keys, triangle_count, count + 1, &shells->triangles)) return false;
    const Indices *open = &shells->open_edge_list;
    for (size_t i = 0; i < open->count; i++) keys[i] = shells->front_sides[open->at[i] / 3] / 2;
    return buckets_fill(cx, keys, (uint32_t)open->count, count + 1, &shells->open_edges);
}

bool shells_find(Context *cx, const Mesh *mesh, const bool *included, Shells *shells) {
    shells->mesh = mesh;
    shells->first_triangles = NEW(cx, uint32_t, (size_t)mesh->primitive_count + 1);
    if (!shells->first_triangles) return false;
    uint64_t total = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        total += mesh->primitives[i].geometry->triangle_count;
        shells->first_triangles[i + 1] = (uint32_t)total;
    }
    if (3 * total >= SHARED) return fail(cx, LX_ERROR_LIMIT, "a mesh has over %u triangles", SHARED / 3);

    uint32_t count = (uint32_t)total, point_count;
    OWNED uint32_t *point_of_corner = NEW(cx, uint32_t, 3 * total);
    OWNED uint32_t *twins = NEW(cx, uint32_t, 3 * total);
    OWNED uint32_t *queue = NEW(cx, uint32_t, count);
    shells->front_sides = NEW(cx, uint32_t, count);
    if (!point_of_corner || !twins || !queue || !shells->front_sides ||
        !weld_primitives(cx, shells, included, point_of_corner, &point_count) ||
        !find_twins(cx, point_of_corner, point_count, 3 * count, twins))
        return false;
    memset(shells->front_sides, 0xff, count * sizeof *shells->front_sides);
    for (uint32_t t = 0; t < count; t++)
        if (shells->front_sides[t] == NONE && !is_degenerate(point_of_corner, t) &&
            !grow_shell(cx, shells, point_of_corner, twins, t, queue))
            return false;
    return sort_by_shell(cx, shells, count, twins);
}

void shells_free(Shells *shells) {
    mem_free(shells->first_triangles);
    mem_free(shells->front_sides);
    array_free(&shells->list);
    buckets_free(&shells->triangles);
    buckets_free(&shells->open_edges);
    array_free(&shells->open_edge_list);
}
