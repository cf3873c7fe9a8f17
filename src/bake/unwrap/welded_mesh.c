#include "bake/unwrap/welded_mesh.h"

#include "bake/unwrap/buckets.h"
#include "base/map.h"

#define CREASE_COSINE 0.935f   // A little over 20 degrees.
#define FOLD_COSINE (-0.2f)    // Faces that turn further than this are creased whatever their vertex normals say.
#define MAX_TWIN_CANDIDATES 16 // How far the search for a twin goes among the faces that share one edge.

// The geometric mean of the triangles' sizes, to within a factor of 2.
static double typical_size(const Geometry *geometry, const Affine *world_from_local) {
    double sum = 0, count = 0;
    for (uint32_t t = 0; t < geometry->triangle_count; t++) {
        float size =
            length(affine_vector(world_from_local, corner_position(geometry, t, 1) - corner_position(geometry, t, 0)));
        if (!isnormal(size)) continue;
        sum += ilogbf(size);
        count++;
    }
    return count > 0 ? exp2(sum / count) : 1;
}

// Points are the same when they round to one node of a grid, which is fine beside both the geometry and its triangles.
static bool weld(Context *cx, const Geometry *geometry, const Affine *world_from_local, WeldedMesh *welded) {
    OWNED uint32_t *point_of_vertex = NEW(cx, uint32_t, geometry->vertex_count);
    OWNED Map nodes = {0};
    if (!point_of_vertex) return false;
    float size = length(affine_vector(world_from_local, geometry->bounds.max - geometry->bounds.min));
    double nodes_per_meter = fmax(65536.0 / maxf(size, 1e-30f), 4096 / typical_size(geometry, world_from_local));

    for (uint32_t i = 0; i < geometry->vertex_count; i++) {
        vec3 point = affine_vector(world_from_local, unpack3(geometry->positions[i]));
        double node[3];
        for (int axis = 0; axis < 3; axis++) node[axis] = floor(point[axis] * nodes_per_meter + 0.5);
        uint64_t key = hash_bytes(0, node, sizeof node);
        point_of_vertex[i] = map_get(&nodes, key);
        if (point_of_vertex[i] != MAP_ABSENT) continue;
        if (!map_put(cx, &nodes, key, welded->point_count)) return false;
        point_of_vertex[i] = welded->point_count;
        welded->points[welded->point_count++] = pack3(point);
    }
    for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i++)
        welded->point_of[i] = point_of_vertex[geometry->indices[i]];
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

static void measure_faces(WeldedMesh *welded, uint32_t triangle_count) {
    for (uint32_t t = 0; t < triangle_count; t++) {
        uint32_t edge = middle_edge(welded, t);
        vec3 along = edge_vector(welded, edge);
        vec3 normal = cross(along, edge_vector(welded, next_corner(edge)));
        float doubled_area = length(normal);
        welded->faces[t].smooth_group = NONE;
        // Any thinner, and the normal is rounding noise.
        if (doubled_area > 1e-6f * dot(along, along) && isfinite(doubled_area)) {
            welded->faces[t].normal = pack3(normal / doubled_area);
            welded->faces[t].area = doubled_area / 2;
        } else {
            welded->degenerate_count++;
        }
    }
}

uint32_t middle_edge(const WeldedMesh *welded, uint32_t triangle) {
    float squares[3];
    for (uint32_t k = 0; k < 3; k++) {
        vec3 edge = edge_vector(welded, 3 * triangle + k);
        squares[k] = dot(edge, edge);
    }
    if ((squares[0] >= squares[1]) != (squares[0] >= squares[2])) return 3 * triangle;
    return 3 * triangle + ((squares[0] >= squares[1]) == (squares[1] >= squares[2]) ? 1 : 2);
}

vec3 shading_normal(const WeldedMesh *welded, uint32_t corner) {
    if (welded->vertex_normals) {
        vec3 normal = unpack3(welded->vertex_normals[welded->indices[corner]]);
        if (dot(normal, normal) > 0) return normal;
    }
    return unpack3(welded->faces[corner / 3].normal);
}

static float face_cosine(const WeldedMesh *welded, uint32_t edge, uint32_t twin) {
    return dot(unpack3(welded->faces[edge / 3].normal), unpack3(welded->faces[twin / 3].normal));
}

static bool shades_smoothly(const WeldedMesh *welded, uint32_t edge, uint32_t twin) {
    return face_cosine(welded, edge, twin) > FOLD_COSINE &&
           dot(shading_normal(welded, edge), shading_normal(welded, next_corner(twin))) > CREASE_COSINE &&
           dot(shading_normal(welded, next_corner(edge)), shading_normal(welded, twin)) > CREASE_COSINE;
}

// Pairs off edges that lie between the same two points, each with the flattest that runs the other way.
static void pair_edges(WeldedMesh *welded, const uint32_t *edges, uint32_t count, bool creased) {
    for (uint32_t i = 0; i + 1 < count; i++) {
        uint32_t edge = edges[i], best = NONE;
        if (welded->twins[edge] != NONE) continue;
        for (uint32_t j = i + 1; j < minu(count, i + MAX_TWIN_CANDIDATES); j++) {
            uint32_t twin = edges[j];
            if (welded->twins[twin] != NONE || welded->point_of[twin] == welded->point_of[edge]) continue;
            if (!creased && !shades_smoothly(welded, edge, twin)) continue;
            if (best == NONE || face_cosine(welded, edge, twin) > face_cosine(welded, edge, best)) best = twin;
        }
        if (best == NONE) continue;
        welded->twins[edge] = best;
        welded->twins[best] = edge;
        welded->faces[edge / 3].creases |= creased << edge % 3;
        welded->faces[best / 3].creases |= creased << best % 3;
    }
}

static uint32_t low_point(const WeldedMesh *welded, uint32_t edge) {
    return minu(welded->point_of[edge], welded->point_of[next_corner(edge)]);
}

static uint32_t high_point(const WeldedMesh *welded, uint32_t edge) {
    return maxu(welded->point_of[edge], welded->point_of[next_corner(edge)]);
}

static bool find_twins(Context *cx, WeldedMesh *welded, uint32_t edge_count) {
    OWNED uint32_t *keys = NEW(cx, uint32_t, edge_count);
    SCOPED(buckets_free) Buckets by_high = {0}, by_low = {0};
    if (!keys) return false;
    memset(welded->twins, 0xff, edge_count * sizeof *welded->twins);

    // A radix sort by both ends. The edges of degenerate triangles go in a last bucket, which is not read.
    for (uint32_t edge = 0; edge < edge_count; edge++) keys[edge] = high_point(welded, edge);
    if (!buckets_fill(cx, keys, edge_count, welded->point_count, &by_high)) return false;
    for (uint32_t i = 0; i < edge_count; i++) {
        uint32_t edge = by_high.items[i];
        keys[i] = welded->faces[edge / 3].area > 0 ? low_point(welded, edge) : welded->point_count;
    }
    if (!buckets_fill(cx, keys, edge_count, welded->point_count + 1, &by_low)) return false;
    uint32_t *edges = by_low.items;
    for (uint32_t i = 0; i < edge_count; i++) edges[i] = by_high.items[edges[i]];

    for (uint32_t point = 0; point < welded->point_count; point++) {
        for (uint32_t first = by_low.starts[point], end = first; first < by_low.starts[point + 1]; first = end) {
            uint32_t high = high_point(welded, edges[first]);
            while (end < by_low.starts[point + 1] && high_point(welded, edges[end]) == high) end++;
            pair_edges(welded, edges + first, end - first, false);
            pair_edges(welded, edges + first, end - first, true);
        }
    }
    return true;
}

static SmoothGroup measure_smooth_group(const WeldedMesh *welded, const Geometry *geometry, const uint32_t *triangles,
                                        size_t count) {
    SmoothGroup smooth_group = {.local_bounds = BOUNDS_EMPTY};
    Bounds bounds = BOUNDS_EMPTY;
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        const Face *face = &welded->faces[triangles[i]];
        smooth_group.normal += unpack3(face->normal) * face->area;
        area += face->area;
        for (int k = 0; k < 3; k++) {
            smooth_group.local_bounds =
                bounds_add(smooth_group.local_bounds, corner_position(geometry, triangles[i], k));
            bounds = bounds_add(bounds, corner_point(welded, 3 * triangles[i] + k));
        }
    }
    smooth_group.diameter = length(bounds.max - bounds.min);
    smooth_group.mean_flatness = (float)(length(smooth_group.normal) / area);
    if (length(smooth_group.normal) > 0) smooth_group.normal = normalize(smooth_group.normal);
    smooth_group.flatness = 1;
    for (size_t i = 0; i < count; i++)
        smooth_group.flatness =
            minf(smooth_group.flatness, dot(unpack3(welded->faces[triangles[i]].normal), smooth_group.normal));
    return smooth_group;
}

static bool find_smooth_groups(Context *cx, WeldedMesh *welded, const Geometry *geometry) {
    OWNED uint32_t *queue = NEW(cx, uint32_t, geometry->triangle_count);
    if (!queue) return false;
    for (uint32_t seed = 0; seed < geometry->triangle_count; seed++) {
        if (welded->faces[seed].smooth_group != NONE || welded->faces[seed].area == 0) continue;
        uint32_t smooth_group = welded->faces[seed].smooth_group = (uint32_t)welded->smooth_groups.count;
        size_t count = 0;
        queue[count++] = seed;
        for (size_t i = 0; i < count; i++) {
            for (uint32_t edge = 3 * queue[i]; edge < 3 * queue[i] + 3; edge++) {
                uint32_t twin = welded->twins[edge];
                if (twin == NONE || is_crease(welded, edge) || welded->faces[twin / 3].smooth_group != NONE) continue;
                welded->faces[twin / 3].smooth_group = smooth_group;
                queue[count++] = twin / 3;
            }
        }
        if (!array_push(cx, &welded->smooth_groups, measure_smooth_group(welded, geometry, queue, count))) return false;
    }
    return true;
}

bool welded_mesh_build(Context *cx, const Geometry *geometry, const Affine *world_from_local, WeldedMesh *welded) {
    uint32_t corner_count = 3 * geometry->triangle_count;
    welded->indices = geometry->indices;
    welded->points = NEW(cx, Float3, geometry->vertex_count);
    welded->point_of = NEW(cx, uint32_t, corner_count);
    welded->twins = NEW(cx, uint32_t, corner_count);
    welded->faces = NEW(cx, Face, geometry->triangle_count);
    if (!welded->points || !welded->point_of || !welded->twins || !welded->faces) return false;
    if (geometry->normals) {
        welded->vertex_normals = NEW(cx, Float3, geometry->vertex_count);
        if (!welded->vertex_normals) return false;
        turn_normals(geometry, world_from_local, welded->vertex_normals);
    }
    if (!weld(cx, geometry, world_from_local, welded)) return false;
    measure_faces(welded, geometry->triangle_count);
    return find_twins(cx, welded, corner_count) && find_smooth_groups(cx, welded, geometry);
}

void welded_mesh_free(WeldedMesh *welded) {
    mem_free(welded->points);
    mem_free(welded->vertex_normals);
    mem_free(welded->point_of);
    mem_free(welded->twins);
    mem_free(welded->faces);
    mem_free(welded->smooth_groups.at);
    *welded = (WeldedMesh){0};
}
