// Grows charts a triangle at a time, and flattens them as they grow: a flat smooth group by projection, and a curved
// one by unfolding. A triangle that would be stretched, flipped or laid over another is left for a later chart.
//
// Sorkine, Cohen-Or, Goldenthal and Lischinski, "Bounded-distortion Piecewise Mesh Parameterization", 2002.
// Schmidt, Grimm and Wyvill, "Interactive Decal Compositing with Discrete Exponential Maps", 2006.
#include "bake/unwrap/plan.h"

#include "bake/unwrap/clearance.h"
#include "bake/unwrap/heap.h"

#define MAX_STRETCH 1.5f      // In any direction, either way.
#define MAX_TEARS 0.3         // The length of a chart's tears, over the side of a square of its area.
#define FLAT_COSINE 0.9f      // A smooth group whose faces are all this close to its normal is projected,
#define PLANE_COSINE 0.9999f  // and one this close cannot curl back on itself.
#define RELIEF_COSINE 0.85f   // One whose faces are this close on average is projected if it will not unfold.
#define RIM_COSINE (-0.2f)    // A surface that turns further than this within a texel is cut.
#define SLIVER_TEXELS 0.25f   // A triangle thinner than this may be stretched, up to twice this.
#define OVERLAP_TEXELS 0.001f // Rounding, where triangles touch without sharing corners.
#define TINY_TEXELS 1.0f      // Smooth groups smaller than this may share a chart across creases,
#define TINY_COSINE 0.72f     // as far as they face the same way as its seed.

typedef struct PointState {
    uint32_t attempt; // The rest is stale unless this is the one at hand.
    bool placed;
    float weight; // Until it is placed, `uv` is the mean of the places that the front would give it.
    vec2 uv;
} PointState;

typedef struct Grower {
    const Plan *plan;
    UnwrapMesh *mesh;
    const WeldedMesh *welded;
    PointState *points;
    Heap front;            // The edges across which a triangle may join, nearest the seed first.
    vec2 *edge_directions; // For each edge of an unfolded chart, the direction that it would have if nothing stretched.
    uint32_t *torn_from;   // For each triangle, the last attempt to refuse it.
    TriangleSet laid;
    Clearance clearance;
    Indices members;
    ARRAY(vec2) outline, hull;

    // The chart at hand.
    uint32_t chart;
    uint32_t attempt; // Counts the charts begun, from 1.
    uint8_t level;
    bool projected, tiny, may_curl;
    double area, tears; // Square metres and metres.
    uint32_t torn_count;
    vec3 origin, u_axis, v_axis, normal;
    vec2 low, high;
    float texel, max_side; // Metres.
} Grower;

// A triangle's true shape: its base runs from (0, 0) to (base, 0), and its apex is at (along, height).
typedef struct TrueShape {
    float base, along, height;
} TrueShape;

static TrueShape true_shape(const WeldedMesh *welded, uint32_t edge) {
    vec3 base = edge_vector(welded, edge);
    float meters = length(base);
    return (TrueShape){meters, -dot(edge_vector(welded, previous_corner(edge)), base) / meters,
                       2 * welded->faces[edge / 3].area / meters};
}

static vec2 project(const Grower *grower, uint32_t corner) {
    vec3 offset = corner_point(grower->welded, corner) - grower->origin;
    return vec2(dot(offset, grower->u_axis), dot(offset, grower->v_axis));
}

// Where the corner opposite `edge` would lie, given where the edge's twin does.
static vec2 natural_apex(const Grower *grower, uint32_t edge) {
    if (grower->projected) return project(grower, previous_corner(edge));
    uint32_t twin = grower->welded->twins[edge];
    vec2 from = grower->mesh->uvs[next_corner(twin)], base = grower->mesh->uvs[twin] - from;
    TrueShape shape = true_shape(grower->welded, edge);
    // Only the base passes on its stretch. Past its ends that would grow with each triangle.
    float within = clampf(shape.along, 0, shape.base);
    vec2 direction = -grower->edge_directions[twin];
    return from + base * (within / shape.base) + direction * (shape.along - within) + left_of(direction) * shape.height;
}

static bool is_low_distortion(const Grower *grower, uint32_t edge, const vec2 uvs[3]) {
    float uv_area = (float)doubled_area(uvs[0], uvs[1], uvs[2]);
    if (!(uv_area > 0)) return false;
    TrueShape shape = true_shape(grower->welded, edge);
    vec2 du = (uvs[1] - uvs[0]) / shape.base, dv = (uvs[2] - uvs[0] - du * shape.along) / shape.height;
    // The singular values of the Jacobian are the sum and the difference of these.
    float conformal = length2(du - left_of(dv)) / 2, skew = length2(du + left_of(dv)) / 2;
    if (conformal + skew <= MAX_STRETCH && conformal - skew >= 1 / MAX_STRETCH) return true;

    float longest = 0, slack = SLIVER_TEXELS * grower->texel;
    for (int k = 0; k < 3; k++, edge = next_corner(edge)) {
        float meters = length(edge_vector(grower->welded, edge)), laid = length2(uvs[(k + 1) % 3] - uvs[k]);
        if (laid > meters * MAX_STRETCH + slack || laid < meters / MAX_STRETCH - slack) return false;
        longest = maxf(longest, meters);
    }
    return shape.base * shape.height < slack * longest && uv_area < 2 * slack * longest;
}

static bool in_chart(const Grower *grower, uint32_t edge) {
    return edge != NONE && grower->mesh->chart_of[edge / 3] == grower->chart;
}

// Whether two places for one point are so far apart that the chart has come round to it from both sides, as round a
// column, and it needs both.
static bool has_wrapped(const Grower *grower, uint32_t edge, vec2 a, vec2 b) {
    return length2(a - b) > 2 * true_shape(grower->welded, edge).height;
}

// Chooses where the corner opposite `edge` goes, which is uvs[2]. False when no place will do.
static bool choose_apex(const Grower *grower, uint32_t edge, vec2 uvs[3]) {
    const WeldedMesh *welded = grower->welded;
    const PointState *point = &grower->points[welded->point_of[previous_corner(edge)]];
    uint32_t after = welded->twins[next_corner(edge)], before = welded->twins[previous_corner(edge)];
    vec2 natural = natural_apex(grower, edge), known[3];
    int count = 0;
    if (in_chart(grower, after)) known[count++] = grower->mesh->uvs[after];
    if (in_chart(grower, before)) known[count++] = grower->mesh->uvs[next_corner(before)];
    bool committed = count > 0 || point->placed;
    known[count++] = point->uv;

    bool needs_its_own = true;
    for (int k = 0; k < count; k++) {
        uvs[2] = known[k];
        if (is_low_distortion(grower, edge, uvs)) return true;
        needs_its_own &= has_wrapped(grower, edge, natural, known[k]);
    }
    uvs[2] = natural;
    return (!committed || needs_its_own) && is_low_distortion(grower, edge, uvs);
}

// A crease that ends within a smooth group can be reached from both sides without being crossed.
static bool closes_crease(const Grower *grower, uint32_t edge, const vec2 uvs[3]) {
    for (int k = 1; k < 3 && !grower->tiny; k++) {
        edge = next_corner(edge);
        uint32_t twin = grower->welded->twins[edge];
        if (!is_crease(grower->welded, edge) || !in_chart(grower, twin)) continue;
        vec2 middles = uvs[k] + uvs[(k + 1) % 3] - grower->mesh->uvs[twin] - grower->mesh->uvs[next_corner(twin)];
        if (length2(middles) / 2 < 3 * grower->texel) return true;
    }
    return false;
}

// Round the rim of a thin plate, or a wire, the light of one side would be fetched on the other.
static bool rounds_rim(const Grower *grower, uint32_t edge, const vec2 uvs[3]) {
    vec3 normal = unpack3(grower->welded->faces[edge / 3].normal);
    return !grower->projected && triangle_set_opposes(&grower->laid, uvs, grower->texel, normal, RIM_COSINE);
}

static bool is_tiny(const Grower *grower, uint32_t triangle) {
    uint32_t smooth_group = grower->welded->faces[triangle].smooth_group;
    return grower->welded->smooth_groups.at[smooth_group].diameter < TINY_TEXELS * grower->texel;
}

static bool may_cross(const Grower *grower, uint32_t edge) {
    uint32_t twin = grower->welded->twins[edge];
    if (twin == NONE || grower->mesh->chart_of[twin / 3] != NONE) return false;
    if (triangle_level(grower->mesh, twin / 3) != grower->level) return false;
    if (!grower->tiny) return !is_crease(grower->welded, edge);
    return is_tiny(grower, twin / 3) &&
           dot(unpack3(grower->welded->faces[twin / 3].normal), grower->normal) > TINY_COSINE;
}

static PointState *point_state(Grower *grower, uint32_t corner) {
    PointState *point = &grower->points[grower->welded->point_of[corner]];
    if (point->attempt != grower->attempt) *point = (PointState){.attempt = grower->attempt};
    return point;
}

static bool extend_front(Context *cx, Grower *grower, uint32_t edge) {
    vec2 apex = natural_apex(grower, edge);
    PointState *point = point_state(grower, previous_corner(edge));
    if (!point->placed && (point->weight == 0 || !has_wrapped(grower, edge, apex, point->uv))) {
        TrueShape shape = true_shape(grower->welded, edge);
        float weight = shape.base / length2(vec2(shape.along - shape.base / 2, shape.base + shape.height));
        point->weight += weight;
        point->uv += (apex - point->uv) * (weight / point->weight);
    }
    // Flat charts grow as squares, which suit a page, and curved ones as discs, which stretch least.
    return heap_push(cx, &grower->front, grower->projected ? larger_of(apex) : length2(apex), edge);
}

static Mark mark_at(const Grower *grower, uint32_t corner, vec2 uv) {
    return (Mark){corner_point(grower->welded, corner), uv};
}

static bool keeps_clear(const Grower *grower, uint32_t edge, const vec2 uvs[3]) {
    for (int k = 1; k < 3 && grower->may_curl; k++) {
        edge = next_corner(edge);
        if (!clearance_allows(&grower->clearance, mark_at(grower, edge, uvs[k]),
                              mark_at(grower, next_corner(edge), uvs[(k + 1) % 3])))
            return false;
    }
    return true;
}

static bool leave_marks(Context *cx, Grower *grower, uint32_t edge, const vec2 uvs[3]) {
    for (int k = 0; k < 3 && grower->may_curl; k++, edge = next_corner(edge)) {
        if (k == 0 && grower->members.count) continue;
        if (!clearance_add(cx, &grower->clearance, mark_at(grower, edge, uvs[k]),
                           mark_at(grower, next_corner(edge), uvs[(k + 1) % 3])))
            return false;
    }
    return true;
}

// Counts a triangle towards the chart's tears, or no longer.
static void set_torn(Grower *grower, uint32_t triangle, bool torn) {
    if (torn == (grower->torn_from[triangle] == grower->attempt)) return;
    grower->torn_from[triangle] = torn ? grower->attempt : 0;
    grower->torn_count += torn ? 1 : -1;
    grower->tears += (torn ? 1 : -1.0) * sqrtf(grower->welded->faces[triangle].area);
}

// Whether the chart holds the edge's twin, with its ends at these places.
static bool is_joined(const Grower *grower, uint32_t edge, vec2 from, vec2 to) {
    uint32_t twin = grower->welded->twins[edge];
    const vec2 *uvs = grower->mesh->uvs;
    return in_chart(grower, twin) && larger_of(from - uvs[next_corner(twin)]) == 0 && larger_of(to - uvs[twin]) == 0;
}

// Headings pass from neighbour to neighbour. Read off the UVs instead, they would feed each error into the next.
static void carry_edge_directions(Grower *grower, uint32_t edge, const vec2 uvs[3]) {
    TrueShape shape = true_shape(grower->welded, edge);
    vec2 apex = vec2(shape.along, shape.height), sides[3] = {vec2(shape.base, 0), apex - vec2(shape.base, 0), -apex};
    vec2 direction = vec2(0, 0);
    for (int k = 0; k < 3; k++, edge = next_corner(edge))
        if (is_joined(grower, edge, uvs[k], uvs[(k + 1) % 3]))
            direction -= turn_by(grower->edge_directions[grower->welded->twins[edge]], sides[k] * vec2(1, -1));
    if (length2(direction) == 0) direction = uvs[1] - uvs[0];
    direction /= length2(direction);
    for (int k = 0; k < 3; k++, edge = next_corner(edge))
        grower->edge_directions[edge] = turn_by(sides[k] / length2(sides[k]), direction);
}

// `uvs` begin at the corner `edge`.
static bool add_triangle(Context *cx, Grower *grower, uint32_t edge, const vec2 uvs[3]) {
    if (!leave_marks(cx, grower, edge, uvs)) return false;
    if (!grower->projected) carry_edge_directions(grower, edge, uvs);
    grower->mesh->chart_of[edge / 3] = grower->chart;
    grower->area += grower->welded->faces[edge / 3].area;
    set_torn(grower, edge / 3, false);
    for (int k = 0; k < 3; k++, edge = next_corner(edge)) {
        PointState *point = point_state(grower, edge);
        point->placed = true;
        point->uv = grower->mesh->uvs[edge] = uvs[k];
        grower->low = min2(grower->low, uvs[k]);
        grower->high = max2(grower->high, uvs[k]);
    }
    for (int k = 0; k < 3; k++, edge = next_corner(edge))
        if (may_cross(grower, edge) && !extend_front(cx, grower, grower->welded->twins[edge])) return false;
    vec3 normal = unpack3(grower->welded->faces[edge / 3].normal);
    return array_push(cx, &grower->members, edge / 3) && triangle_set_add(cx, &grower->laid, uvs, normal);
}

static bool begin_chart(Context *cx, Grower *grower, uint32_t seed, bool flat) {
    const WeldedMesh *welded = grower->welded;
    const SmoothGroup *smooth_group = &welded->smooth_groups.at[welded->faces[seed].smooth_group];
    grower->chart = (uint32_t)grower->mesh->charts.count;
    grower->attempt++;
    grower->level = triangle_level(grower->mesh, seed);
    grower->texel = 1 / mesh_density(grower->plan, grower->mesh, grower->level);
    grower->max_side = max_chart_side(grower->plan, grower->mesh, grower->level);
    grower->tiny = is_tiny(grower, seed);
    grower->projected = flat || grower->tiny;
    grower->may_curl = smooth_group->flatness < PLANE_COSINE && smooth_group->diameter > 2 * grower->texel;
    grower->normal = flat ? smooth_group->normal : unpack3(welded->faces[seed].normal);

    uint32_t edge = middle_edge(welded, seed);
    TrueShape shape = true_shape(welded, edge);
    grower->origin = corner_point(welded, edge);
    grower->v_axis = normalize(cross(grower->normal, edge_vector(welded, edge)));
    grower->u_axis = cross(grower->v_axis, grower->normal);
    vec2 uvs[3] = {vec2(0, 0), vec2(shape.base, 0), vec2(shape.along, shape.height)};
    if (grower->projected) {
        uvs[1] = project(grower, next_corner(edge));
        uvs[2] = project(grower, previous_corner(edge));
    }
    grower->low = grower->high = uvs[0];
    grower->members.count = grower->torn_count = 0;
    grower->area = grower->tears = 0;
    triangle_set_reset(&grower->laid, shape.base);
    clearance_reset(&grower->clearance, grower->texel);
    return add_triangle(cx, grower, edge, uvs);
}

static void shrink_chart(Grower *grower, size_t count) {
    while (grower->members.count > count) {
        uint32_t triangle = grower->members.at[--grower->members.count];
        grower->mesh->chart_of[triangle] = NONE;
        grower->area -= grower->welded->faces[triangle].area;
    }
}

// Once it tears, a chart would only creep on in ragged strands. So it stops, and goes back to when it was whole.
static bool grow(Context *cx, Grower *grower) {
    size_t whole_count = 1;
    while (grower->front.count) {
        uint32_t edge = heap_pop(&grower->front), twin = grower->welded->twins[edge];
        if (in_chart(grower, edge)) continue;
        vec2 uvs[3] = {grower->mesh->uvs[next_corner(twin)], grower->mesh->uvs[twin]};
        bool flattens = choose_apex(grower, edge, uvs);
        if (larger_of(max2(grower->high, uvs[2]) - min2(grower->low, uvs[2])) > grower->max_side) continue;
        if (flattens && rounds_rim(grower, edge, uvs)) continue;
        if (flattens && !closes_crease(grower, edge, uvs) &&
            !triangle_set_overlaps(&grower->laid, uvs, OVERLAP_TEXELS * grower->texel) &&
            keeps_clear(grower, edge, uvs)) {
            if (!add_triangle(cx, grower, edge, uvs)) return false;
        } else if (!grower->projected) {
            set_torn(grower, edge / 3, true);
        }

        if (!grower->torn_count) whole_count = grower->members.count;
        if (grower->tears <= MAX_TEARS * sqrt(grower->area)) continue;
        // Keeping a share of the work keeps the time linear.
        shrink_chart(grower, whole_count > grower->members.count / 4 ? whole_count : grower->members.count);
        grower->front.count = 0;
    }
    return true;
}

// Hills and reliefs tear when they are unfolded, yet lie whole when they are projected.
static bool grow_from(Context *cx, Grower *grower, uint32_t seed) {
    const Face *face = &grower->welded->faces[seed];
    const SmoothGroup *smooth_group = &grower->welded->smooth_groups.at[face->smooth_group];
    if (!begin_chart(cx, grower, seed, smooth_group->flatness > FLAT_COSINE) || !grow(cx, grower)) return false;
    if (!grower->torn_count || smooth_group->mean_flatness < RELIEF_COSINE) return true;
    if (dot(unpack3(face->normal), smooth_group->normal) < 1.05f / MAX_STRETCH) return true;
    shrink_chart(grower, 0);
    return begin_chart(cx, grower, seed, true) && grow(cx, grower);
}

static bool trace_outline(Context *cx, Grower *grower) {
    const vec2 *uvs = grower->mesh->uvs;
    grower->outline.count = 0;
    for (size_t i = 0; i < grower->members.count; i++) {
        for (uint32_t edge = 3 * grower->members.at[i]; edge < 3 * grower->members.at[i] + 3; edge++) {
            if (is_joined(grower, edge, uvs[edge], uvs[next_corner(edge)])) continue;
            if (!array_push(cx, &grower->outline, uvs[edge])) return false;
        }
    }
    return true;
}

// How fast the shading normal turns along u and along v, times twice the triangle's area.
static vec2 normal_gradient(const WeldedMesh *welded, uint32_t triangle, const vec2 uvs[3]) {
    vec3 first = shading_normal(welded, 3 * triangle);
    vec3 to_second = shading_normal(welded, 3 * triangle + 1) - first;
    vec3 to_third = shading_normal(welded, 3 * triangle + 2) - first;
    vec2 a = uvs[1] - uvs[0], b = uvs[2] - uvs[0];
    return vec2(length(to_second * b[1] - to_third * a[1]), length(to_third * a[0] - to_second * b[0]));
}

// Flat facets turn only at their edges. This is the turn of a linear fit to their normals, along u and along v.
static vec2 bend_of_facets(const Grower *grower, const Chart *chart) {
    vec2 mean = vec2(0, 0), squares = vec2(0, 0);
    vec3 normal = vec3(0, 0, 0), by_u = normal, by_v = normal;
    for (size_t i = 0; i < grower->members.count; i++) {
        const Face *face = &grower->welded->faces[grower->members.at[i]];
        const vec2 *uvs = &grower->mesh->uvs[3 * (size_t)grower->members.at[i]];
        float share = face->area / chart->area;
        vec2 centre = (uvs[0] + uvs[1] + uvs[2]) / (3 * chart->size);
        mean += centre * share;
        squares += centre * centre * share;
        normal += unpack3(face->normal) * share;
        by_u += unpack3(face->normal) * (centre[0] * share);
        by_v += unpack3(face->normal) * (centre[1] * share);
    }
    vec2 covariance = vec2(length(by_u - normal * mean[0]), length(by_v - normal * mean[1]));
    return covariance / max2(squares - mean * mean, vec2(1, 1) / 12);
}

// Turns the chart into its smallest box, and scales it to its true area.
static bool finish_chart(Context *cx, Grower *grower) {
    UnwrapMesh *mesh = grower->mesh;
    if (!trace_outline(cx, grower) || !array_reserve(cx, &grower->hull, 2 * grower->outline.count)) return false;
    TurnedBox box =
        smallest_box(grower->outline.at, grower->outline.count, grower->hull.at, grower->texel, grower->max_side);
    double uv_area = 0;
    for (size_t i = 0; i < grower->members.count; i++) {
        const vec2 *uvs = &mesh->uvs[3 * (size_t)grower->members.at[i]];
        uv_area += doubled_area(uvs[0], uvs[1], uvs[2]) / 2;
    }
    float scale = clampf((float)sqrt(grower->area / uv_area), 1 / MAX_STRETCH, MAX_STRETCH);

    Chart chart = {.size = box.size * scale, .area = (float)grower->area, .level = grower->level};
    for (size_t i = 0; i < grower->members.count; i++) {
        uint32_t triangle = grower->members.at[i];
        vec2 *uvs = &mesh->uvs[3 * (size_t)triangle];
        for (int k = 0; k < 3; k++)
            uvs[k] = (vec2(dot2(uvs[k], box.axis), dot2(uvs[k], left_of(box.axis))) - box.low) * scale;
        chart.bend += normal_gradient(&mesh->welded, triangle, uvs);
        chart.sides |= mesh->sides[triangle];
    }
    chart.bend *= chart.size / (2 * chart.area);
    if (chart.size[0] * chart.size[1] > 0) chart.bend = max2(chart.bend, bend_of_facets(grower, &chart));
    return array_push(cx, &mesh->charts, chart);
}

// A triangle with no area shrinks to a corner of one that has: a neighbour's, where there is one.
static bool adopt_degenerates(Context *cx, UnwrapMesh *mesh) {
    const WeldedMesh *welded = &mesh->welded;
    if (!welded->degenerate_count) return true;
    if (!mesh->charts.count) {
        Chart point = {0};
        for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
            mesh->chart_of[t] = 0;
            point.sides |= mesh->sides[t];
        }
        return array_push(cx, &mesh->charts, point);
    }
    OWNED uint32_t *corner_at = NEW(cx, uint32_t, welded->point_count); // Plus one.
    if (!corner_at) return false;
    uint32_t host = 0;
    for (uint32_t corner = 0; corner < 3 * mesh->geometry->triangle_count; corner++)
        if (welded->faces[corner / 3].area > 0) host = corner_at[welded->point_of[corner]] = corner + 1;
    for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
        if (welded->faces[t].area > 0) continue;
        for (uint32_t corner = 3 * t; corner < 3 * t + 3; corner++)
            if (corner_at[welded->point_of[corner]]) host = corner_at[welded->point_of[corner]];
        mesh->chart_of[t] = mesh->chart_of[(host - 1) / 3];
        for (uint32_t corner = 3 * t; corner < 3 * t + 3; corner++) mesh->uvs[corner] = mesh->uvs[host - 1];
    }
    return true;
}

// Larger triangles first, by the exponent of their area.
static bool order_seeds(Context *cx, const UnwrapMesh *mesh, Buckets *seeds) {
    OWNED uint32_t *keys = NEW(cx, uint32_t, mesh->geometry->triangle_count);
    if (!keys) return false;
    for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++)
        keys[t] = 255 - (float_bits(mesh->welded.faces[t].area) >> 23);
    return buckets_fill(cx, keys, mesh->geometry->triangle_count, 256, seeds);
}

static void grower_free(Grower *grower) {
    mem_free(grower->points);
    array_free(&grower->front);
    mem_free(grower->torn_from);
    mem_free(grower->edge_directions);
    triangle_set_free(&grower->laid);
    clearance_free(&grower->clearance);
    array_free(&grower->members);
    array_free(&grower->outline);
    array_free(&grower->hull);
}

bool grow_charts(Context *cx, const Plan *plan, UnwrapMesh *mesh) {
    uint32_t triangle_count = mesh->geometry->triangle_count;
    SCOPED(grower_free) Grower grower = {.plan = plan, .mesh = mesh, .welded = &mesh->welded};
    SCOPED(buckets_free) Buckets seeds = {0};
    grower.points = NEW(cx, PointState, mesh->welded.point_count);
    grower.edge_directions = NEW(cx, vec2, 3 * (size_t)triangle_count);
    grower.torn_from = NEW(cx, uint32_t, triangle_count);
    mesh->chart_of = NEW(cx, uint32_t, triangle_count);
    mesh->uvs = NEW(cx, vec2, 3 * (size_t)triangle_count);
    if (!grower.points || !grower.edge_directions || !grower.torn_from || !mesh->chart_of || !mesh->uvs ||
        !order_seeds(cx, mesh, &seeds))
        return false;
    memset(mesh->chart_of, 0xff, triangle_count * sizeof *mesh->chart_of);

    for (uint32_t i = 0; i < triangle_count; i++) {
        uint32_t seed = seeds.items[i];
        if (mesh->chart_of[seed] != NONE || mesh->welded.faces[seed].area == 0) continue;
        if (!grow_from(cx, &grower, seed) || !finish_chart(cx, &grower)) return false;
    }
    return adopt_degenerates(cx, mesh) &&
           buckets_fill(cx, mesh->chart_of, triangle_count, (uint32_t)mesh->charts.count, &mesh->triangles);
}
