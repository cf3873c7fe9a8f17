// Ulrich, "Loose Octrees", Game Programming Gems, 2000.
// Andrew, "Another Efficient Algorithm for Convex Hulls in Two Dimensions", 1979.
// Freeman and Shapira, "Determining the Minimum-Area Encasing Rectangle for an Arbitrary Closed Curve", 1975.
#include "bake/unwrap/geometry_2d.h"

#include "bake/unwrap/buckets.h"

#include <stdlib.h>

#define MAX_DEPTH 24
#define MAX_BOX_TRIALS 128
#define MAX_VISITS 2048

// A box is (low x, low y, -high x, -high y), so that a union is one min3() and a test one comparison. Links are
// indices plus one, and 0 is none.
typedef struct SetNode {
    vec4 box;
    vec3 least_normal, greatest_normal;
    uint32_t children[4];
    uint32_t first_entry;
} SetNode;

typedef struct SetEntry {
    vec4 box;
    vec3 normal;
    vec2 corners[3];
    uint32_t next;
} SetEntry;

static vec2 low_of(const vec2 corners[3]) { return min2(min2(corners[0], corners[1]), corners[2]); }
static vec2 high_of(const vec2 corners[3]) { return max2(max2(corners[0], corners[1]), corners[2]); }

void triangle_set_reset(TriangleSet *set, float radius) {
    set->nodes.count = set->entries.count = set->roots.count = 0;
    set->first_radius = 4 * radius;
}

bool triangle_set_add(Context *cx, TriangleSet *set, const vec2 corners[3], vec3 normal) {
    vec2 low = low_of(corners), high = high_of(corners);
    vec4 box = vec4(low[0], low[1], -high[0], -high[1]);
    vec2 offset = (low + high) / 2;
    float radius = set->first_radius, size = larger_of(high - low);
    size_t root = 0;
    for (; radius < larger_of(offset); root++) radius *= 2;
    while (set->roots.count <= root)
        if (!array_push(cx, &set->roots, 0)) return false;
    if (!array_reserve(cx, &set->nodes, set->nodes.count + MAX_DEPTH + 1)) return false;

    uint32_t *link = &set->roots.at[root];
    for (int depth = 0;; depth++) {
        if (!*link) {
            set->nodes.at[set->nodes.count++] =
                (SetNode){.box = box, .least_normal = normal, .greatest_normal = normal};
            *link = (uint32_t)set->nodes.count;
        }
        SetNode *node = &set->nodes.at[*link - 1];
        node->box = min3(node->box, box);
        node->least_normal = min3(node->least_normal, normal);
        node->greatest_normal = max3(node->greatest_normal, normal);
        if (radius < 1.5f * size || depth == MAX_DEPTH) {
            SetEntry entry = {box, normal, {corners[0], corners[1], corners[2]}, node->first_entry};
            node->first_entry = (uint32_t)set->entries.count + 1;
            return array_push(cx, &set->entries, entry);
        }
        radius /= 2;
        link = &node->children[(offset[0] > 0) + 2 * (offset[1] > 0)];
        offset -= vec2(offset[0] > 0 ? radius : -radius, offset[1] > 0 ? radius : -radius);
    }
}

typedef struct Query {
    vec4 reach; // (high x, high y, -low x, -low y), shrunk by the tolerance.
    vec3 normal;
    const vec2 *corners;
    float tolerance;
    float cosine; // Only triangles whose normals give less than this with `normal` count.
    uint32_t visits;
} Query;

static bool reaches(const Query *query, vec4 box) {
    Lanes inside = box < query->reach;
    return inside[0] & inside[1] & inside[2] & inside[3];
}

static bool may_hold(const SetNode *node, const Query *query) {
    if (!reaches(query, node->box)) return false;
    vec3 least = min3(node->least_normal * query->normal, node->greatest_normal * query->normal);
    return least[0] + least[1] + least[2] < query->cosine;
}

static bool an_edge_separates(const vec2 a[3], const vec2 b[3], float tolerance) {
    for (int k = 0; k < 3; k++) {
        vec2 from = a[k], to = a[(k + 1) % 3];
        double slack = tolerance * larger_of(to - from);
        if (doubled_area(from, to, b[0]) <= slack && doubled_area(from, to, b[1]) <= slack &&
            doubled_area(from, to, b[2]) <= slack)
            return true;
    }
    return false;
}

static bool node_overlaps(const TriangleSet *set, const SetNode *node, Query *query) {
    for (uint32_t link = node->first_entry; link; link = set->entries.at[link - 1].next) {
        const SetEntry *entry = &set->entries.at[link - 1];
        if (++query->visits > MAX_VISITS) return true;
        if (reaches(query, entry->box) && dot(entry->normal, query->normal) < query->cosine &&
            !an_edge_separates(query->corners, entry->corners, query->tolerance) &&
            !an_edge_separates(entry->corners, query->corners, query->tolerance))
            return true;
    }
    for (int k = 0; k < 4; k++) {
        if (!node->children[k]) continue;
        const SetNode *child = &set->nodes.at[node->children[k] - 1];
        if (may_hold(child, query) && node_overlaps(set, child, query)) return true;
    }
    return false;
}

static bool any_overlaps(const TriangleSet *set, const vec2 corners[3], float tolerance, vec3 normal, float cosine) {
    vec2 low = low_of(corners), high = high_of(corners);
    Query query = {vec4(high[0], high[1], -low[0], -low[1]) - tolerance, normal, corners, tolerance, cosine, 0};
    for (size_t i = 0; i < set->roots.count; i++) {
        if (!set->roots.at[i]) continue;
        const SetNode *root = &set->nodes.at[set->roots.at[i] - 1];
        if (may_hold(root, &query) && node_overlaps(set, root, &query)) return true;
    }
    return false;
}

bool triangle_set_overlaps(const TriangleSet *set, const vec2 corners[3], float tolerance) {
    return any_overlaps(set, corners, tolerance, vec3(0, 0, 0), 1);
}

bool triangle_set_opposes(const TriangleSet *set, const vec2 corners[3], float reach, vec3 normal, float cosine) {
    return any_overlaps(set, corners, -reach, normal, cosine);
}

void triangle_set_free(TriangleSet *set) {
    array_free(&set->nodes);
    array_free(&set->entries);
    array_free(&set->roots);
}

static int compare_points(const void *first, const void *second) {
    vec2 a = *(const vec2 *)first, b = *(const vec2 *)second;
    return a[0] != b[0] ? COMPARE(a[0], b[0]) : COMPARE(a[1], b[1]);
}

// The last point that it writes repeats the first, and is not counted.
static size_t convex_hull(vec2 *points, size_t count, vec2 *hull) {
    qsort(points, count, sizeof *points, compare_points);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        while (size >= 2 && doubled_area(hull[size - 2], hull[size - 1], points[i]) <= 0) size--;
        hull[size++] = points[i];
    }
    for (size_t i = count - 1, lower = size; i-- > 0;) {
        while (size > lower && doubled_area(hull[size - 2], hull[size - 1], points[i]) <= 0) size--;
        hull[size++] = points[i];
    }
    return size - 1;
}

static TurnedBox box_along(const vec2 *points, size_t count, vec2 axis) {
    vec2 low = vec2(INFINITY, INFINITY), high = -low;
    for (size_t i = 0; i < count; i++) {
        vec2 turned = vec2(dot2(points[i], axis), dot2(points[i], left_of(axis)));
        low = min2(low, turned);
        high = max2(high, turned);
    }
    return (TurnedBox){axis, low, high - low};
}

static float box_cost(TurnedBox box, float padding) { return (box.size[0] + padding) * (box.size[1] + padding); }

TurnedBox smallest_box(vec2 *points, size_t count, vec2 *hull, float padding, float max_side) {
    size_t size = convex_hull(points, count, hull);
    TurnedBox best = box_along(hull, size, vec2(1, 0));
    // The best box has a side along the hull. Of a hull with many edges, the longest in each stretch is tried.
    size_t stride = size / MAX_BOX_TRIALS + 1;
    for (size_t first = 0; first < size; first += stride) {
        vec2 edge = vec2(0, 0);
        for (size_t i = first; i < first + stride && i < size; i++)
            if (length2(hull[i + 1] - hull[i]) > length2(edge)) edge = hull[i + 1] - hull[i];
        if (length2(edge) == 0) continue;
        TurnedBox box = box_along(hull, size, edge / length2(edge));
        if (larger_of(box.size) <= max_side && box_cost(box, padding) < 0.9999f * box_cost(best, padding)) best = box;
    }
    return best;
}
