#include "bake/unwrap/welded_mesh.h"

#include "bake/unwrap/buckets.h"
#include "base/map.h"

#define CREASE_COSINE 0.935f // A little over 20 degrees.
#define FOLD_COSINE (-0.2f)  // Faces that turn further than this are creased whatever their vertex normals say.
#define MAX_RIVALS 16        // How far the search for a twin goes among the faces that share one edge.

// Points are the same when they round to one node of a grid: 15 microns, or finer for a geometry under a metre.
static bool weld(Context *cx, const Geometry *geometry, const Affine *world_from_local, WeldedMesh *surface) {
    OWNED uint32_t *point_of_vertex = NEW(cx, uint32_t, geometry->vertex_count);
    OWNED Map nodes = {0};
    if (!point_of_vertex) return false;
    float size = length(affine_vector(world_from_local, geometry->bounds.max - geometry->bounds.min));
    double nodes_per_meter = 65536.0 / clampf(size, 1e-6f, 1);

    for (uint32_t i = 0; i < geometry->vertex_count; i++) {
        vec3 point = affine_vector(world_from_local, unpack3(geometry->positions[i]));
        double node[3];
        for (int axis = 0; axis < 3; axis++) node[axis] = floor(point[axis] * nodes_per_meter + 0.5);
        uint64_t key = hash_bytes(0, node, sizeof node);
        point_of_vertex[i] = map_get(&nodes, key);
        if (point_of_vertex[i] != MAP_ABSENT) continue;
        if (!map_put(cx, &nodes, key, surface->point_count)) return false;
        point_of_vertex[i] = surface->point_count;
        surface->points[surface->point_count++] = pack3(point);
    }
    for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i++)
        surface->point_of[i] = point_of_vertex[geometry->indices[i]];
    return true;
}

// By the cofactor matrix, which turns normals as it does the cross products of edges, mirrored or not.
static void turn_normals(const Geometry *geometry, const Affine *world_from_local, Float3 *turned) {
    vec3 x = affine_vector(world_from_local, vec3(1, 0, 0));
    vec3 y = affine_vector(world_from_local, vec3(0, 1, 0));
    vec3 z = affine_vector(world_from_local, vec3(0, 0, 1));
    for (uint32_t i = 0; i < geometry->vertex_count; i++) {
        Float3 local = geometry->normals[i];
        vec3 normal = cross(y, z) * local.x + cross(z, x) * local.y + cross(x, y) * local.z;
        if (length(normal) > 0) turned[i] = pack3(normalize(normal));
    }
}

static void measure_faces(WeldedMesh *surface, uint32_t triangle_count) {
    for (uint32_t t = 0; t < triangle_count; t++) {
        uint32_t edge = middle_edge(surface, t);
        vec3 along = edge_vector(surface, edge);
        vec3 normal = cross(along, edge_vector(surface, next_corner(edge)));
        float doubled_area = length(normal);
        surface->faces[t].patch = NONE;
        // Any thinner, and the normal is rounding noise.
        if (doubled_area > 1e-6f * dot(along, along) && isfinite(doubled_area)) {
            surface->faces[t].normal = pack3(normal / doubled_area);
            surface->faces[t].area = doubled_area / 2;
        } else {
            surface->degenerate_count++;
        }
    }
}

uint32_t middle_edge(const WeldedMesh *surface, uint32_t triangle) {
    float squares[3];
    for (uint32_t k = 0; k < 3; k++) {
        vec3 edge = edge_vector(surface, 3 * triangle + k);
        squares[k] = dot(edge, edge);
    }
    if ((squares[0] >= squares[1]) != (squares[0] >= squares[2])) return 3 * triangle;
    return 3 * triangle + ((squares[0] >= squares[1]) == (squares[1] >= squares[2]) ? 1 : 2);
}

vec3 shading_normal(const WeldedMesh *surface, uint32_t corner) {
    if (surface->vertex_normals) {
        vec3 normal = unpack3(surface->vertex_normals[surface->indices[corner]]);
        if (dot(normal, normal) > 0) return normal;
    }
    return unpack3(surface->faces[corner / 3].normal);
}

static float face_cosine(const WeldedMesh *surface, uint32_t edge, uint32_t twin) {
    return dot(unpack3(surface->faces[edge / 3].normal), unpack3(surface->faces[twin / 3].normal));
}

static bool shades_smoothly(const WeldedMesh *surface, uint32_t edge, uint32_t twin) {
    return face_cosine(surface, edge, twin) > FOLD_COSINE &&
           dot(shading_normal(surface, edge), shading_normal(surface, next_corner(twin))) > CREASE_COSINE &&
           dot(shading_normal(surface, next_corner(edge)), shading_normal(surface, twin)) > CREASE_COSINE;
}

// Pairs off edges that lie between the same two points, each with the flattest that runs the other way.
static void pair_edges(WeldedMesh *surface, const uint32_t *edges, uint32_t count, bool creased) {
    for (uint32_t i = 0; i + 1 < count; i++) {
        uint32_t edge = edges[i], best = NONE;
        if (surface->twins[edge] != NONE) continue;
        for (uint32_t j = i + 1; j < minu(count, i + MAX_RIVALS); j++) {
            uint32_t twin = edges[j];
            if (surface->twins[twin] != NONE || surface->point_of[twin] == surface->point_of[edge]) continue;
            if (!creased && !shades_smoothly(surface, edge, twin)) continue;
            if (best == NONE || face_cosine(surface, edge, twin) > face_cosine(surface, edge, best)) best = twin;
        }
        if (best == NONE) continue;
        surface->twins[edge] = best;
        surface->twins[best] = edge;
        surface->faces[edge / 3].creases |= creased << edge % 3;
        surface->faces[best / 3].creases |= creased << best % 3;
    }
}

static uint32_t low_point(const WeldedMesh *surface, uint32_t edge) {
    return minu(surface->point_of[edge], surface->point_of[next_corner(edge)]);
}

static uint32_t high_point(const WeldedMesh *surface, uint32_t edge) {
    return maxu(surface->point_of[edge], surface->point_of[next_corner(edge)]);
}

static bool find_twins(Context *cx, WeldedMesh *surface, uint32_t edge_count) {
    OWNED uint32_t *keys = NEW(cx, uint32_t, edge_count);
    SCOPED(buckets_free) Buckets by_high = {0}, by_low = {0};
    if (!keys) return false;
    memset(surface->twins, 0xff, edge_count * sizeof *surface->twins);

    // A radix sort by both ends. The edges of degenerate triangles go in a last bucket, which is not read.
    for (uint32_t edge = 0; edge < edge_count; edge++) keys[edge] = high_point(surface, edge);
    if (!buckets_fill(cx, keys, edge_count, surface->point_count, &by_high)) return false;
    for (uint32_t i = 0; i < edge_count; i++) {
        uint32_t edge = by_high.items[i];
        keys[i] = surface->faces[edge / 3].area > 0 ? low_point(surface, edge) : surface->point_count;
    }
    if (!buckets_fill(cx, keys, edge_count, surface->point_count + 1, &by_low)) return false;
    uint32_t *edges = by_low.items;
    for (uint32_t i = 0; i < edge_count; i++) edges[i] = by_high.items[edges[i]];

    for (uint32_t point = 0; point < surface->point_count; point++) {
        for (uint32_t first = by_low.starts[point], end = first; first < by_low.starts[point + 1]; first = end) {
            uint32_t high = high_point(surface, edges[first]);
            while (end < by_low.starts[point + 1] && high_point(surface, edges[end]) == high) end++;
            pair_edges(surface, edges + first, end - first, false);
            pair_edges(surface, edges + first, end - first, true);
        }
    }
    return true;
}

static SmoothGroup measure_patch(const WeldedMesh *surface, const Geometry *geometry, const uint32_t *triangles,
                                 size_t count) {
    SmoothGroup patch = {.local_bounds = BOUNDS_EMPTY};
    Bounds bounds = BOUNDS_EMPTY;
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        const Face *face = &surface->faces[triangles[i]];
        patch.normal += unpack3(face->normal) * face->area;
        area += face->area;
        for (int k = 0; k < 3; k++) {
            patch.local_bounds = bounds_add(patch.local_bounds, corner_position(geometry, triangles[i], k));
            bounds = bounds_add(bounds, corner_point(surface, 3 * triangles[i] + k));
        }
    }
    patch.diameter = length(bounds.max - bounds.min);
    patch.mean_flatness = (float)(length(patch.normal) / area);
    if (length(patch.normal) > 0) patch.normal = normalize(patch.normal);
    patch.flatness = 1;
    for (size_t i = 0; i < count; i++)
        patch.flatness = minf(patch.flatness, dot(unpack3(surface->faces[triangles[i]].normal), patch.normal));
    return patch;
}

static bool find_patches(Context *cx, WeldedMesh *surface, const Geometry *geometry) {
    OWNED uint32_t *queue = NEW(cx, uint32_t, geometry->triangle_count);
    if (!queue) return false;
    for (uint32_t seed = 0; seed < geometry->triangle_count; seed++) {
        if (surface->faces[seed].patch != NONE || surface->faces[seed].area == 0) continue;
        uint32_t patch = surface->faces[seed].patch = (uint32_t)surface->patches.count;
        size_t count = 0;
        queue[count++] = seed;
        for (size_t i = 0; i < count; i++) {
            for (uint32_t edge = 3 * queue[i]; edge < 3 * queue[i] + 3; edge++) {
                uint32_t twin = surface->twins[edge];
                if (twin == NONE || is_crease(surface, edge) || surface->faces[twin / 3].patch != NONE) continue;
                surface->faces[twin / 3].patch = patch;
                queue[count++] = twin / 3;
            }
        }
        if (!array_push(cx, &surface->patches, measure_patch(surface, geometry, queue, count))) return false;
    }
    return true;
}

bool surface_build(Context *cx, const Geometry *geometry, const Affine *world_from_local, WeldedMesh *surface) {
    uint32_t corner_count = 3 * geometry->triangle_count;
    surface->indices = geometry->indices;
    surface->points = NEW(cx, Float3, geometry->vertex_count);
    surface->point_of = NEW(cx, uint32_t, corner_count);
    surface->twins = NEW(cx, uint32_t, corner_count);
    surface->faces = NEW(cx, Face, geometry->triangle_count);
    if (!surface->points || !surface->point_of || !surface->twins || !surface->faces) return false;
    if (geometry->normals) {
        surface->vertex_normals = NEW(cx, Float3, geometry->vertex_count);
        if (!surface->vertex_normals) return false;
        turn_normals(geometry, world_from_local, surface->vertex_normals);
    }
    if (!weld(cx, geometry, world_from_local, surface)) return false;
    measure_faces(surface, geometry->triangle_count);
    return find_twins(cx, surface, corner_count) && find_patches(cx, surface, geometry);
}

void surface_free(WeldedMesh *surface) {
    mem_free(surface->points);
    mem_free(surface->vertex_normals);
    mem_free(surface->point_of);
    mem_free(surface->twins);
    mem_free(surface->faces);
    mem_free(surface->patches.at);
    *surface = (WeldedMesh){0};
}
