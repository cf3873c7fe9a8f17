// Cuts triangles into convex polygons along their contacts, by binary space partitioning, and triangulates those.
//
// Each split of an edge is recorded for the whole mesh, by the positions of the edge's ends. Every polygon on that
// edge, in any triangle or primitive, takes in the new point, so there are no T-junctions.
//
// Fuchs, Kedem and Naylor, "On Visible Surface Generation by A Priori Tree Structures", 1980.
#include "bake/unwrap/cut.h"

#include "base/map.h"
#include "base/pool.h"

#define CROWDED 12 // A polygon with more segments is halved first, which keeps their lines from running far.

typedef struct Corner {
    double weights[3]; // Of its triangle's corners.
    uint32_t point;    // The same wherever the position is.
} Corner;

// A run of the cutter's corners, anticlockwise in the chart.
typedef struct Polygon {
    uint32_t first, count;
} Polygon;

typedef struct Segment {
    dvec2 ends[2];
} Segment;

typedef ARRAY(Segment) Segments;

typedef struct Line {
    dvec2 origin, direction; // Of unit length.
} Line;

typedef struct EdgeSplit {
    double along; // From the end with the lower number.
    uint32_t point;
} EdgeSplit;

// For each vertex its point, and for each triangle a run of the cutter's polygons, which is empty if it has no contact.
typedef struct MeshPolygons {
    uint32_t *points;
    struct {
        uint32_t first, count;
    } * runs;
} MeshPolygons;

typedef struct Cutter {
    ARRAY(MeshPolygons) meshes;
    uint32_t point_count;
    Map split_of_edge;
    ARRAY(EdgeSplit) splits;
    ARRAY(Corner) corners;
    ARRAY(Polygon) polygons;

    // The triangle at hand.
    dvec2 uvs[3];
    double tolerance;
} Cutter;

static void cutter_free(Cutter *cutter) {
    for (size_t i = 0; i < cutter->meshes.count; i++) {
        mem_free(cutter->meshes.at[i].points);
        mem_free(cutter->meshes.at[i].runs);
    }
    array_free(&cutter->meshes);
    map_free(&cutter->split_of_edge);
    array_free(&cutter->splits);
    array_free(&cutter->corners);
    array_free(&cutter->polygons);
}

static dvec2 uv_of(const Cutter *cutter, Corner corner) {
    return cutter->uvs[0] * corner.weights[0] + cutter->uvs[1] * corner.weights[1] + cutter->uvs[2] * corner.weights[2];
}

static Corner corner_of(const Cutter *cutter, Polygon polygon, uint32_t index) {
    return cutter->corners.at[polygon.first + index % polygon.count];
}

static double side_of(Line line, dvec2 point) { return dcross(line.direction, point - line.origin); }
static uint64_t edge_key(Corner a, Corner b) { return (uint64_t)minu(a.point, b.point) << 32 | maxu(a.point, b.point); }

static Corner corner_between(Corner a, Corner b, EdgeSplit split) {
    if (a.point > b.point) return corner_between(b, a, split);
    for (int k = 0; k < 3; k++) a.weights[k] += (b.weights[k] - a.weights[k]) * split.along;
    a.point = split.point;
    return a;
}

// Appends an edge's start and the points at which it has been split.
static bool append_edge(Context *cx, Cutter *cutter, Corner from, Corner to) {
    for (uint32_t split; (split = map_get(&cutter->split_of_edge, edge_key(from, to))) != MAP_ABSENT;) {
        Corner middle = corner_between(from, to, cutter->splits.at[split]);
        if (!append_edge(cx, cutter, from, middle)) return false;
        from = middle;
    }
    return array_push(cx, &cutter->corners, from);
}

// Replaces the polygon with a copy that has every split of its edges.
static bool take_in_splits(Context *cx, Cutter *cutter, Polygon *polygon) {
    uint32_t first = (uint32_t)cutter->corners.count;
    for (uint32_t i = 0; i < polygon->count; i++)
        if (!append_edge(cx, cutter, corner_of(cutter, *polygon, i), corner_of(cutter, *polygon, i + 1))) return false;
    *polygon = (Polygon){first, (uint32_t)cutter->corners.count - first};
    return true;
}

// Where a line crosses a polygon: a corner, and the numbers of the corners before and after it.
typedef struct Crossing {
    Corner corner;
    uint32_t before, after;
} Crossing;

// Between two corners on opposite sides of the line. It is a corner that is on the line, or else a new one.
static bool find_crossing(Context *cx, Cutter *cutter, Polygon polygon, Line line, uint32_t from, uint32_t to,
                          Crossing *crossing) {
    uint32_t nearest = from, change = from;
    double least = INFINITY, first = side_of(line, uv_of(cutter, corner_of(cutter, polygon, from)));
    for (uint32_t i = from; i != to; i = (i + 1) % polygon.count) {
        double side = side_of(line, uv_of(cutter, corner_of(cutter, polygon, i)));
        if (side * first > 0) change = i;
        if (fabs(side) >= least) continue;
        least = fabs(side);
        nearest = i;
    }
    if (least <= cutter->tolerance) {
        *crossing = (Crossing){corner_of(cutter, polygon, nearest), (nearest + polygon.count - 1) % polygon.count,
                               (nearest + 1) % polygon.count};
        return true;
    }
    Corner a = corner_of(cutter, polygon, change), b = corner_of(cutter, polygon, change + 1);
    double a_side = side_of(line, uv_of(cutter, a)), b_side = side_of(line, uv_of(cutter, b));
    EdgeSplit split = {a.point < b.point ? a_side / (a_side - b_side) : b_side / (b_side - a_side),
                       cutter->point_count++};
    *crossing = (Crossing){corner_between(a, b, split), change, (change + 1) % polygon.count};
    return map_put(cx, &cutter->split_of_edge, edge_key(a, b), (uint32_t)cutter->splits.count) &&
           array_push(cx, &cutter->splits, split);
}

static bool make_half(Context *cx, Cutter *cutter, Polygon whole, Crossing from, Crossing to, Polygon *half) {
    uint32_t between = (to.before + whole.count - from.after) % whole.count + 1;
    *half = (Polygon){(uint32_t)cutter->corners.count, between + 2};
    if (!array_push(cx, &cutter->corners, from.corner)) return false;
    for (uint32_t i = 0; i < between; i++)
        if (!array_push(cx, &cutter->corners, corner_of(cutter, whole, from.after + i))) return false;
    return array_push(cx, &cutter->corners, to.corner);
}

// The left half comes first. One that would be thinner than the tolerance has no corners.
static bool split_polygon(Context *cx, Cutter *cutter, Polygon polygon, Line line, Polygon halves[2]) {
    if (!take_in_splits(cx, cutter, &polygon)) return false;
    uint32_t furthest[2] = {NONE, NONE};
    double distances[2] = {cutter->tolerance, cutter->tolerance};
    for (uint32_t i = 0; i < polygon.count; i++) {
        double side = side_of(line, uv_of(cutter, corner_of(cutter, polygon, i)));
        if (!(fabs(side) > distances[side < 0])) continue;
        distances[side < 0] = fabs(side);
        furthest[side < 0] = i;
    }
    if (furthest[0] == NONE || furthest[1] == NONE) {
        halves[furthest[0] == NONE] = polygon;
        halves[furthest[0] != NONE] = (Polygon){0};
        return true;
    }
    Crossing leaving, entering;
    return find_crossing(cx, cutter, polygon, line, furthest[0], furthest[1], &leaving) &&
           find_crossing(cx, cutter, polygon, line, furthest[1], furthest[0], &entering) &&
           make_half(cx, cutter, polygon, entering, leaving, &halves[0]) &&
           make_half(cx, cutter, polygon, leaving, entering, &halves[1]);
}

// Those on the line go to neither side.
static bool split_segments(Context *cx, const Segments *segments, Line line, double tolerance, Segments *left,
                           Segments *right) {
    left->count = right->count = 0;
    for (size_t i = 0; i < segments->count; i++) {
        Segment halves[2] = {segments->at[i], segments->at[i]};
        const dvec2 *ends = segments->at[i].ends;
        double from = side_of(line, ends[0]), to = side_of(line, ends[1]);
        bool on_left = dmax(from, to) > tolerance, on_right = dmin(from, to) < -tolerance;
        if (on_left && on_right)
            halves[0].ends[from > 0] = halves[1].ends[from < 0] = ends[0] + (ends[1] - ends[0]) * (from / (from - to));
        if ((on_left && !array_push(cx, left, halves[0])) || (on_right && !array_push(cx, right, halves[1])))
            return false;
    }
    return true;
}

static dvec2 span_of(Segment segment) { return segment.ends[1] - segment.ends[0]; }
static dvec2 middle_of(Segment segment) { return (segment.ends[0] + segment.ends[1]) / 2; }
static Line line_along(Segment segment) {
    return (Line){segment.ends[0], span_of(segment) / dlength(span_of(segment))};
}

static Line longest_line(const Segments *segments) {
    Segment best = segments->at[0];
    for (size_t i = 1; i < segments->count; i++)
        if (dlength(span_of(segments->at[i])) > dlength(span_of(best))) best = segments->at[i];
    return line_along(best);
}

// Along an axis of the chart, through the middle of the segments.
static Line halving_line(const Segments *segments) {
    Bounds box = BOUNDS_EMPTY;
    for (size_t i = 0; i < segments->count; i++) box = bounds_add(box, in_plane(middle_of(segments->at[i])));
    vec3 size = box.max - box.min, centre = box.min + size / 2;
    return (Line){{centre[0], centre[1]}, {size[0] < size[1], size[0] >= size[1]}};
}

static Line line_nearest(const Segments *segments, dvec2 point) {
    Segment best = segments->at[0];
    for (size_t i = 1; i < segments->count; i++)
        if (dlength(middle_of(segments->at[i]) - point) < dlength(middle_of(best) - point)) best = segments->at[i];
    return line_along(best);
}

static bool partition(Context *cx, Cutter *cutter, Polygon polygon, const Segments *segments) {
    if (!polygon.count) return true;
    size_t count = segments->count;
    if (!count) return array_push(cx, &cutter->polygons, polygon);
    OWNED Segments left = {0};
    OWNED Segments right = {0};
    Line line = count > CROWDED ? halving_line(segments) : longest_line(segments);
    if (!split_segments(cx, segments, line, cutter->tolerance, &left, &right)) return false;
    if (count > CROWDED && (left.count == count || right.count == count || left.count + right.count > count * 5 / 4)) {
        line = line_nearest(segments, line.origin); // They are too long for halving to thin them out.
        if (!split_segments(cx, segments, line, cutter->tolerance, &left, &right)) return false;
    }
    Polygon halves[2];
    return split_polygon(cx, cutter, polygon, line, halves) && partition(cx, cutter, halves[0], &left) &&
           partition(cx, cutter, halves[1], &right);
}

static bool whole_triangle(Context *cx, Cutter *cutter, const UnwrapMesh *mesh, const MeshPolygons *polygons,
                           uint32_t triangle, Polygon *polygon) {
    *polygon = (Polygon){(uint32_t)cutter->corners.count, 3};
    for (uint32_t k = 0; k < 3; k++) {
        Corner corner = {{k == 0, k == 1, k == 2}, polygons->points[mesh->geometry->indices[3 * triangle + k]]};
        if (!array_push(cx, &cutter->corners, corner)) return false;
    }
    return true;
}

static bool partition_chart(Context *cx, Cutter *cutter, const ChartCut *cut, MeshPolygons *polygons) {
    OWNED Segments segments = {0};
    cutter->tolerance = cut->tolerance;
    for (size_t i = 0; i < cut->contacts.count; i++) {
        const Contact *contact = &cut->contacts.at[i];
        uint32_t triangle = contact->triangle, first = (uint32_t)cutter->polygons.count;
        if (!contact->on_edge && !array_push(cx, &segments, (Segment){{contact->ends[0], contact->ends[1]}}))
            return false;
        if (!segments.count || (i + 1 < cut->contacts.count && contact[1].triangle == triangle)) continue;

        for (uint32_t k = 0; k < 3; k++) cutter->uvs[k] = corner_in_texels(cut, cut->mesh, 3 * triangle + k);
        Polygon whole;
        if (!whole_triangle(cx, cutter, cut->mesh, polygons, triangle, &whole) ||
            !partition(cx, cutter, whole, &segments))
            return false;
        polygons->runs[triangle].first = first;
        polygons->runs[triangle].count = (uint32_t)cutter->polygons.count - first;
        segments.count = 0;
    }
    return true;
}

// The triangles of one mesh, as they are made.
typedef struct Output {
    const UnwrapMesh *mesh;
    uint32_t parent;
    ARRAY(VertexOrigin) origins;
    Map vertex_of_origin;
    Indices indices, parents;
    ARRAY(vec2) uvs;
} Output;

static void output_free(Output *output) {
    array_free(&output->origins);
    map_free(&output->vertex_of_origin);
    array_free(&output->indices);
    array_free(&output->parents);
    array_free(&output->uvs);
}

// The weights are multiples of 2^-24 that sum to exactly 1, in falling order. So a point has the same position in every
// triangle, and stays exactly in a plane that is square to an axis.
static VertexOrigin origin_at(const UnwrapMesh *mesh, uint32_t triangle, Corner corner) {
    uint32_t vertices[3] = {0}, count = 0;
    double weights[3] = {0};
    for (uint32_t k = 0; k < 9; k++) {
        VertexOrigin origin = origin_of(mesh, mesh->geometry->indices[3 * triangle + k / 3]);
        double weight = corner.weights[k / 3] * origin.weights[k % 3];
        if (weight == 0) continue;
        uint32_t slot = 0;
        while (slot < minu(count, 2) && vertices[slot] != origin.vertices[k % 3]) slot++;
        count = maxu(count, slot + 1);
        vertices[slot] = origin.vertices[k % 3];
        weights[slot] += weight;
    }
    VertexOrigin result = {{0}, {0}};
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t rank = 0;
        for (uint32_t i = 0; i < 3; i++) rank += weights[i] != weights[k] ? weights[i] > weights[k] : i < k;
        result.vertices[rank] = vertices[k < count ? k : 0];
        result.weights[rank] = (float)(round(weights[k] * 0x1p24) * 0x1p-24);
    }
    result.weights[0] = 1 - result.weights[1] - result.weights[2];
    for (uint32_t k = count; k < 3; k++) result.vertices[k] = result.vertices[0];
    return result;
}

static bool emit_corner(Context *cx, const Cutter *cutter, Output *output, Corner corner) {
    uint32_t vertex = NONE;
    for (uint32_t k = 0; k < 3; k++)
        if (corner.weights[k] == 1) vertex = output->mesh->geometry->indices[3 * output->parent + k];
    if (vertex == NONE) {
        VertexOrigin origin = origin_at(output->mesh, output->parent, corner);
        uint64_t key = hash_bytes(0, &origin, sizeof origin);
        vertex = minu(map_get(&output->vertex_of_origin, key), (uint32_t)output->origins.count);
        if (vertex == output->origins.count &&
            (!array_push(cx, &output->origins, origin) || !map_put(cx, &output->vertex_of_origin, key, vertex)))
            return false;
    }
    dvec2 uv = uv_of(cutter, corner);
    return array_push(cx, &output->indices, vertex) && array_push(cx, &output->uvs, vec2((float)uv[0], (float)uv[1]));
}

// As a share of the triangle, so that one whose UVs have collapsed is no special case.
static double area_of(Corner a, Corner b, Corner c) {
    return (b.weights[1] - a.weights[1]) * (c.weights[2] - a.weights[2]) -
           (b.weights[2] - a.weights[2]) * (c.weights[1] - a.weights[1]);
}

// Whether it is a triangle with two corners at one point. Its other two edges pair up, so it leaves no crack if whole.
static bool is_collapsed(const Cutter *cutter, Polygon polygon) {
    for (uint32_t i = 0; i < 3 && polygon.count == 3; i++)
        if (corner_of(cutter, polygon, i).point == corner_of(cutter, polygon, i + 1).point) return true;
    return false;
}

// Ear clipping. The best ear is compact and leaves a polygon that has area, so no triangle has its corners in a line.
static bool emit_polygon(Context *cx, Cutter *cutter, Output *output, Polygon polygon) {
    if (!is_collapsed(cutter, polygon) && !take_in_splits(cx, cutter, &polygon)) return false;
    Corner *corners = &cutter->corners.at[polygon.first];
    double remaining = 0;
    for (uint32_t i = 2; i < polygon.count; i++) remaining += area_of(corners[0], corners[i - 1], corners[i]);
    for (uint32_t count = polygon.count; count >= 3; count--) {
        uint32_t ear = 1;
        double best = -INFINITY;
        for (uint32_t i = 0; i < count && count > 3; i++) {
            Corner a = corners[(i + count - 1) % count], b = corners[i], c = corners[(i + 1) % count];
            dvec2 ab = uv_of(cutter, b) - uv_of(cutter, a), bc = uv_of(cutter, c) - uv_of(cutter, b);
            double area = area_of(a, b, c);
            double score = dmin(area, remaining - area) / (ddot(ab, ab) + ddot(bc, bc) + ddot(ab, bc) + 1e-60);
            if (!(score > best)) continue;
            best = score;
            ear = i;
        }
        Corner triangle[3] = {corners[(ear + count - 1) % count], corners[ear], corners[(ear + 1) % count]};
        remaining -= area_of(triangle[0], triangle[1], triangle[2]);
        memmove(&corners[ear], &corners[ear + 1], (count - 1 - ear) * sizeof *corners);
        for (int k = 0; k < 3; k++)
            if (!emit_corner(cx, cutter, output, triangle[k])) return false;
        if (!array_push(cx, &output->parents, output->parent)) return false;
    }
    return true;
}

static bool copy_polygon(Context *cx, const Cutter *from, Polygon polygon, Cutter *to, Polygon *copy) {
    *copy = (Polygon){(uint32_t)to->corners.count, polygon.count};
    for (uint32_t i = 0; i < polygon.count; i++)
        if (!array_push(cx, &to->corners, from->corners.at[polygon.first + i])) return false;
    return true;
}

static void free_corners(Cutter *cutter) { array_free(&cutter->corners); }

// It works in corners of its own, so that the meshes can share what has been cut.
static bool triangulate(Context *cx, const Cutter *shared, const MeshPolygons *polygons, Output *output) {
    const UnwrapMesh *mesh = output->mesh;
    SCOPED(free_corners) Cutter cutter = {.split_of_edge = shared->split_of_edge, .splits = shared->splits};
    for (uint32_t i = 0; i < mesh->geometry->vertex_count; i++)
        if (!array_push(cx, &output->origins, origin_of(mesh, i))) return false;
    for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
        cutter.corners.count = 0;
        output->parent = t;
        for (uint32_t k = 0; k < 3; k++) cutter.uvs[k] = (dvec2){mesh->uvs[3 * t + k][0], mesh->uvs[3 * t + k][1]};
        Polygon polygon;
        if (!polygons->runs[t].count &&
            (!whole_triangle(cx, &cutter, mesh, polygons, t, &polygon) || !emit_polygon(cx, &cutter, output, polygon)))
            return false;
        for (uint32_t i = 0; i < polygons->runs[t].count; i++)
            if (!copy_polygon(cx, shared, shared->polygons.at[polygons->runs[t].first + i], &cutter, &polygon) ||
                !emit_polygon(cx, &cutter, output, polygon))
                return false;
    }
    return true;
}

static bool build_mesh(Context *cx, Output *output, UnwrapMesh *result) {
    const UnwrapMesh *mesh = output->mesh;
    uint32_t count = (uint32_t)output->parents.count;
    *result = (UnwrapMesh){.group = mesh->group,
                           .primitive = mesh->primitive,
                           .density = mesh->density,
                           .geometry = geometry_resample(cx, source_geometry(mesh), output->origins.at,
                                                         (uint32_t)output->origins.count, output->indices.at, count),
                           .parents = NEW(cx, uint32_t, count),
                           .sides = NEW(cx, uint8_t, count),
                           .chart_of = NEW(cx, uint32_t, count),
                           .uvs = TAKE(output->uvs.at)};
    if (!result->geometry || !result->parents || !result->sides || !result->chart_of) return false;
    for (uint32_t t = 0; t < count; t++) {
        uint32_t parent = output->parents.at[t];
        result->parents[t] = mesh->parents ? mesh->parents[parent] : parent;
        result->sides[t] = mesh->sides[parent];
        result->chart_of[t] = mesh->chart_of[parent];
    }
    return buckets_fill(cx, result->chart_of, count, (uint32_t)mesh->charts.count, &result->triangles);
}

static bool number_points(Context *cx, Cutter *cutter, const Group *group) {
    OWNED Map point_at = {0};
    for (uint32_t i = 0; i < group->mesh_count; i++) {
        const Geometry *geometry = group->meshes[i].geometry;
        if (!array_push(cx, &cutter->meshes, (MeshPolygons){0})) return false;
        MeshPolygons *polygons = &cutter->meshes.at[i];
        polygons->points = NEW(cx, uint32_t, geometry->vertex_count);
        polygons->runs = mem_alloc(cx, geometry->triangle_count, sizeof *polygons->runs);
        if (!polygons->points || !polygons->runs) return false;
        for (uint32_t v = 0; v < geometry->vertex_count; v++) {
            uint64_t key = position_key(unpack3(geometry->positions[v]));
            polygons->points[v] = minu(map_get(&point_at, key), cutter->point_count);
            if (polygons->points[v] == cutter->point_count && !map_put(cx, &point_at, key, cutter->point_count++))
                return false;
        }
    }
    return true;
}

typedef struct Rebuilding {
    const Cutter *cutter;
    const Group *group;
    UnwrapMesh *results;
} Rebuilding;

static bool rebuild_mesh(Context *cx, void *user, size_t index) {
    const Rebuilding *job = user;
    SCOPED(output_free) Output output = {.mesh = &job->group->meshes[index]};
    return triangulate(cx, job->cutter, &job->cutter->meshes.at[index], &output) &&
           build_mesh(cx, &output, &job->results[index]);
}

bool cut_triangles(Context *cx, const Group *group, const ChartCut *cuts, UnwrapMesh *results) {
    SCOPED(cutter_free) Cutter cutter = {0};
    if (!number_points(cx, &cutter, group)) return false;
    for (uint32_t i = 0; i < group->mesh_count; i++)
        for (size_t k = 0; k < group->meshes[i].charts.count; k++)
            if (!partition_chart(cx, &cutter, cuts++, &cutter.meshes.at[i])) return false;
    return parallel_for(cx, group->mesh_count, rebuild_mesh, &(Rebuilding){&cutter, group, results});
}
