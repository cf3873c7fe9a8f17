// Splits a chart into pieces, none of which comes near a contact from both sides.
//
// Each stretch of a contact has a triangular zone on either side, as deep as a fetch reaches. A piece grows across its
// longest edges first, and refuses a triangle in a zone that is back to back with one that it has entered. So a wall
// that ends inside a chart parts its two sides as well, with a seam past its end.
#include "bake/unwrap/cut.h"

#include "bake/unwrap/heap.h"
#include "base/map.h"

#define MAX_STRETCH_LENGTH (2 * CUT_SEPARATION)
#define OPPOSITE_COSINE (-0.5) // The two sides of a blunter corner are in one room.

// Anticlockwise, with its base first. Zones 2k and 2k + 1 are opposite.
typedef struct Zone {
    dvec2 corners[3];
    dvec2 middle, normal;           // Of its base.
    uint32_t entered_by, closed_to; // Pieces, counted from 1.
} Zone;

// Triangles are numbered as `members` lists them.
typedef struct Splitter {
    ChartCut *cut;
    UnwrapMesh *mesh;
    const uint32_t *members;
    uint32_t count;
    ARRAY(Zone) zones;
    BoxTree pairs; // Of opposite zones.
    Indices found;
    Indices first_entries, entries; // For each triangle, the zones that it enters.

    Map triangle_at_edge;
    uint32_t *piece_of;
    uint32_t piece_count;
} Splitter;

static void splitter_free(Splitter *splitter) {
    array_free(&splitter->zones);
    array_free(&splitter->first_entries);
    array_free(&splitter->entries);
    box_tree_free(&splitter->pairs);
    array_free(&splitter->found);
    map_free(&splitter->triangle_at_edge);
    mem_free(splitter->piece_of);
}

static vec2 *uvs_of(const Splitter *splitter, uint32_t triangle) {
    return &splitter->mesh->uvs[3 * (size_t)splitter->members[triangle]];
}

// Zones keep clear of their contact by more than a cut can miss it.
static bool add_zones(Context *cx, Splitter *splitter, const Contact *contact) {
    double length = dlength(contact->ends[1] - contact->ends[0]), clearance = 3 * splitter->cut->tolerance;
    dvec2 along = (contact->ends[1] - contact->ends[0]) / length, left = {-along[1], along[0]};
    int count = (int)ceil(length / MAX_STRETCH_LENGTH);
    double step = length / count, half = fmax(step / 2 - clearance, step / 8);
    for (int i = 0; i < 2 * count; i++) {
        int stretch = i / 2;
        double sign = i % 2 ? -1 : 1;
        dvec2 middle = contact->ends[0] + along * (step * (stretch + 0.5)), base = middle + left * (sign * clearance);
        Zone zone = {
            {base - along * (sign * half), base + along * (sign * half), middle + left * (sign * CUT_SEPARATION)},
            base,
            left * sign,
            0,
            0};
        if (!array_push(cx, &splitter->zones, zone)) return false;
    }
    return true;
}

static bool an_edge_separates(const dvec2 a[3], const dvec2 b[3]) {
    for (int k = 0; k < 3; k++) {
        dvec2 edge = a[(k + 1) % 3] - a[k];
        if (dcross(edge, b[0] - a[k]) <= 0 && dcross(edge, b[1] - a[k]) <= 0 && dcross(edge, b[2] - a[k]) <= 0)
            return true;
    }
    return false;
}

// Of a pair of zones, or NONE. A triangle that enters both counts on the side of its centre.
static uint32_t zone_entered(const Splitter *splitter, uint32_t pair, const dvec2 corners[3]) {
    const Zone *zones = &splitter->zones.at[2 * (size_t)pair];
    dvec2 centre = (corners[0] + corners[1] + corners[2]) / 3;
    uint32_t first = ddot(zones->normal, centre - zones->middle) < 0;
    for (uint32_t i = 0; i < 2; i++) {
        const dvec2 *zone = zones[first ^ i].corners;
        if (!an_edge_separates(zone, corners) && !an_edge_separates(corners, zone)) return 2 * pair + (first ^ i);
    }
    return NONE;
}

static bool find_entries(Context *cx, Splitter *splitter) {
    uint32_t pair_count = (uint32_t)splitter->zones.count / 2;
    OWNED Bounds *boxes = NEW(cx, Bounds, pair_count);
    Indices *found = &splitter->found;
    if (!boxes) return false;
    for (uint32_t i = 0; i < pair_count; i++) {
        boxes[i] = BOUNDS_EMPTY;
        for (uint32_t k = 0; k < 6; k++)
            boxes[i] = bounds_add(boxes[i], in_plane(splitter->zones.at[2 * i + k / 3].corners[k % 3]));
    }
    if (!box_tree_build(cx, boxes, pair_count, &splitter->pairs) || !array_push(cx, &splitter->first_entries, 0))
        return false;
    for (uint32_t t = 0; t < splitter->count; t++) {
        dvec2 corners[3];
        for (uint32_t k = 0; k < 3; k++)
            corners[k] = corner_in_texels(splitter->cut, splitter->mesh, 3 * splitter->members[t] + k);
        BoxQuery query = prism_query(in_plane(corners[0]), in_plane(corners[1] - corners[0]),
                                     in_plane(corners[2] - corners[0]), vec3(0, 0, 1), 0);
        if (!box_tree_query(cx, &splitter->pairs, &query, found)) return false;
        for (size_t i = 0; i < found->count; i++) {
            uint32_t zone = zone_entered(splitter, found->at[i], corners);
            if (zone != NONE && !array_push(cx, &splitter->entries, zone)) return false;
        }
        if (!array_push(cx, &splitter->first_entries, (uint32_t)splitter->entries.count)) return false;
    }
    return true;
}

// Whether a fetch could span the two, with a wall between.
static bool are_back_to_back(const Zone *a, const Zone *b) {
    dvec2 apart = b->middle - a->middle;
    if (ddot(a->normal, b->normal) > OPPOSITE_COSINE || (ddot(apart, a->normal) > 0 && ddot(apart, b->normal) < 0))
        return false;
    dvec2 on_a = nearest_on_segment(a->corners, nearest_on_segment(b->corners, a->middle));
    return dlength(nearest_on_segment(b->corners, on_a) - on_a) < CUT_SEPARATION;
}

// These two are for the newest piece.
static bool may_enter_zones(const Splitter *splitter, uint32_t triangle) {
    for (uint32_t i = splitter->first_entries.at[triangle]; i < splitter->first_entries.at[triangle + 1]; i++)
        if (splitter->zones.at[splitter->entries.at[i]].closed_to == splitter->piece_count) return false;
    return true;
}

static bool enter_zones(Context *cx, Splitter *splitter, uint32_t triangle) {
    for (uint32_t i = splitter->first_entries.at[triangle]; i < splitter->first_entries.at[triangle + 1]; i++) {
        Zone *zone = &splitter->zones.at[splitter->entries.at[i]];
        if (zone->entered_by == splitter->piece_count) continue;
        zone->entered_by = splitter->piece_count;
        Bounds base = bounds_add(bounds_add(BOUNDS_EMPTY, in_plane(zone->corners[0])), in_plane(zone->corners[1]));
        if (!box_tree_query(cx, &splitter->pairs, &(BoxQuery){.box = bounds_widen(base, CUT_SEPARATION)},
                            &splitter->found))
            return false;
        for (size_t k = 0; k < 2 * splitter->found.count; k++) {
            Zone *other = &splitter->zones.at[2 * (size_t)splitter->found.at[k / 2] + k % 2];
            if (other->closed_to != splitter->piece_count && are_back_to_back(zone, other))
                other->closed_to = splitter->piece_count;
        }
    }
    return true;
}

static bool try_whole(Context *cx, Splitter *splitter, bool *whole) {
    splitter->piece_count = 1;
    *whole = true;
    for (uint32_t t = 0; t < splitter->count && *whole; t++) {
        *whole = may_enter_zones(splitter, t);
        if (!enter_zones(cx, splitter, t)) return false;
    }
    for (size_t i = 0; i < splitter->zones.count; i++)
        splitter->zones.at[i].entered_by = splitter->zones.at[i].closed_to = 0;
    splitter->piece_count = 0;
    return true;
}

static uint64_t uv_key(vec2 uv) { return position_key(vec3(uv[0], uv[1], 0)); }
static uint64_t edge_key(vec2 from, vec2 to) { return hash_u64(uv_key(from)) + uv_key(to); }

// A triangle with no area has all its UVs at a corner of another.
static bool is_collapsed(const vec2 uvs[3]) { return larger_of(uvs[1] - uvs[0]) + larger_of(uvs[2] - uvs[0]) == 0; }

static bool grow_piece(Context *cx, Splitter *splitter, uint32_t seed) {
    OWNED Heap front = {0};
    splitter->piece_count++;
    if (!heap_push(cx, &front, 0, seed)) return false;
    while (front.count) {
        uint32_t triangle = heap_pop(&front);
        if (splitter->piece_of[triangle] != NONE || !may_enter_zones(splitter, triangle)) continue;
        if (!enter_zones(cx, splitter, triangle)) return false;
        splitter->piece_of[triangle] = splitter->piece_count - 1;
        const vec2 *uvs = uvs_of(splitter, triangle);
        for (int k = 0; k < 3; k++) {
            uint32_t next = map_get(&splitter->triangle_at_edge, edge_key(uvs[(k + 1) % 3], uvs[k]));
            if (next != MAP_ABSENT && splitter->piece_of[next] == NONE &&
                !heap_push(cx, &front, -length2(uvs[(k + 1) % 3] - uvs[k]), next))
                return false;
        }
    }
    return true;
}

static bool grow_pieces(Context *cx, Splitter *splitter) {
    OWNED Heap seeds = {0};
    splitter->piece_of = NEW(cx, uint32_t, splitter->count);
    if (!splitter->piece_of) return false;
    for (uint32_t t = 0; t < splitter->count; t++) {
        const vec2 *uvs = uvs_of(splitter, t);
        splitter->piece_of[t] = NONE;
        if (is_collapsed(uvs)) continue;
        if (!heap_push(cx, &seeds, -(float)doubled_area(uvs[0], uvs[1], uvs[2]), t)) return false;
        for (int k = 0; k < 3; k++)
            if (!map_put(cx, &splitter->triangle_at_edge, edge_key(uvs[k], uvs[(k + 1) % 3]), t)) return false;
    }
    while (seeds.count) {
        uint32_t seed = heap_pop(&seeds);
        if (splitter->piece_of[seed] == NONE && !grow_piece(cx, splitter, seed)) return false;
    }
    return true;
}

static bool adopt_collapsed(Context *cx, Splitter *splitter) {
    OWNED Map piece_at = {0};
    uint32_t collapsed = 0;
    for (uint32_t t = 0; t < splitter->count; t++) collapsed += splitter->piece_of[t] == NONE;
    for (uint32_t i = 0; collapsed && i < 3 * splitter->count; i++)
        if (splitter->piece_of[i / 3] != NONE &&
            !map_put(cx, &piece_at, uv_key(uvs_of(splitter, i / 3)[i % 3]), splitter->piece_of[i / 3]))
            return false;
    for (uint32_t t = 0; t < splitter->count; t++)
        if (splitter->piece_of[t] == NONE)
            splitter->piece_of[t] = minu(map_get(&piece_at, uv_key(*uvs_of(splitter, t))), splitter->piece_count - 1);
    return true;
}

// Turns a piece into its smallest box.
static bool finish_piece(Context *cx, const Plan *plan, Splitter *splitter, const uint32_t *triangles, uint32_t count) {
    ChartCut *cut = splitter->cut;
    Chart whole = cut->mesh->charts.at[cut->chart], piece = whole;
    size_t corner_count = 3 * (size_t)count;
    OWNED vec2 *points = NEW(cx, vec2, 3 * corner_count); // And their hull.
    if (!points) return false;
    for (size_t i = 0; i < corner_count; i++) points[i] = uvs_of(splitter, triangles[i / 3])[i % 3];
    TurnedBox box = smallest_box(points, corner_count, points + corner_count, (float)(1 / cut->density),
                                 max_chart_side(plan, cut->mesh, whole.level));
    double area = 0;
    for (uint32_t i = 0; i < count; i++) {
        vec2 *uvs = uvs_of(splitter, triangles[i]);
        area += fabs(doubled_area(uvs[0], uvs[1], uvs[2])) / 2;
        for (int k = 0; k < 3; k++) {
            vec2 turned = vec2(dot2(uvs[k], box.axis), dot2(uvs[k], left_of(box.axis))) - box.low;
            uvs[k] = min2(max2(turned, vec2(0, 0)), box.size);
        }
        splitter->mesh->chart_of[splitter->members[triangles[i]]] = (uint32_t)cut->pieces.count;
    }
    vec2 curvature = whole.bend / whole.size, axis = vec2(fabsf(box.axis[0]), fabsf(box.axis[1]));
    piece.size = box.size;
    piece.area = (float)area;
    piece.bend = box.size * vec2(dot2(curvature, axis), dot2(curvature, vec2(axis[1], axis[0])));
    return array_push(cx, &cut->pieces, piece);
}

bool split_chart(Context *cx, const Plan *plan, ChartCut *cut, UnwrapMesh *result) {
    SCOPED(splitter_free)
    Splitter splitter = {.cut = cut,
                         .mesh = result,
                         .members = bucket_items(&result->triangles, cut->chart),
                         .count = bucket_size(&result->triangles, cut->chart)};
    for (uint32_t t = 0; t < splitter.count; t++) result->chart_of[splitter.members[t]] = 0;
    if (!cut->contacts.count) return true;
    for (size_t i = 0; i < cut->contacts.count; i++)
        if (!add_zones(cx, &splitter, &cut->contacts.at[i])) return false;
    bool whole;
    if (!find_entries(cx, &splitter) || !try_whole(cx, &splitter, &whole)) return false;
    if (whole) return true;

    SCOPED(buckets_free) Buckets pieces = {0};
    if (!grow_pieces(cx, &splitter) || !adopt_collapsed(cx, &splitter) ||
        !buckets_fill(cx, splitter.piece_of, splitter.count, splitter.piece_count, &pieces))
        return false;
    for (uint32_t i = 0; i < splitter.piece_count; i++)
        if (!finish_piece(cx, plan, &splitter, bucket_items(&pieces, i), bucket_size(&pieces, i))) return false;
    return true;
}
