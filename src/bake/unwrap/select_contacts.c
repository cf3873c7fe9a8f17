// Keeps the contacts that are worth a cut. Grass, table legs and clutter part no rooms, and cutting round them would
// shatter a chart; the texels that they hide are filled in afterwards (filter/invalid_texels.c).
#include "bake/unwrap/cut.h"

#include "base/map.h"
#include "base/union_find.h"

// All in texels.
#define MIN_OBSTACLE_AREA 16.0f // A smaller obstacle never cuts.
#define MIN_WALL_AREA 64.0f     // One this large cuts right across a chart, however narrow the chart is.
#define LARGE_AREA 1024.0f      // Obstacles this large have LARGE_ALLOWANCE times the usual length of cuts.
#define LARGE_ALLOWANCE 4
#define MIN_EXTENT 4.0f // Of a connected line of contacts, within a chart.
#define JOINING_GRID 0.5

static void keep_marked(ChartCut *cut, const bool *keep) {
    size_t count = 0;
    for (size_t i = 0; i < cut->contacts.count; i++)
        if (keep[i]) cut->contacts.at[count++] = cut->contacts.at[i];
    cut->contacts.count = count;
}

static double length_of_cuts(const ChartCut *cut, float least_area) {
    double sum = 0;
    for (const Contact *contact = cut->contacts.at; contact < cut->contacts.at + cut->contacts.count; contact++)
        if (!contact->on_border && contact->obstacle_area >= least_area)
            sum += dlength(contact->ends[1] - contact->ends[0]);
    return sum;
}

// In a thicket the smallest obstacles go first, until the cuts are in proportion to the chart's texels.
static void mark_large_obstacles(const ChartCut *cut, bool *keep) {
    const Chart *chart = &cut->mesh->charts.at[cut->chart];
    double allowed =
        chart->area * cut->density * cut->density / 2 + 4 * (chart->size[0] + chart->size[1]) * cut->density;
    float least = MIN_OBSTACLE_AREA;
    while (isfinite(least) && length_of_cuts(cut, least) > allowed * (least < LARGE_AREA ? 1 : LARGE_ALLOWANCE))
        least *= 4;
    for (size_t i = 0; i < cut->contacts.count; i++) keep[i] = cut->contacts.at[i].obstacle_area >= least;
}

static Bounds bounds_of(const Contact *contact) {
    return bounds_add(bounds_add(BOUNDS_EMPTY, in_plane(contact->ends[0])), in_plane(contact->ends[1]));
}

// A finely divided wall that touches also has edges that hover. Those within a texel of a touch add nothing.
static bool mark_all_but_repeats(Context *cx, const ChartCut *cut, bool *keep) {
    const Contact *contacts = cut->contacts.at;
    uint32_t count = (uint32_t)cut->contacts.count, touch_count = 0;
    OWNED Bounds *boxes = NEW(cx, Bounds, count);
    OWNED uint32_t *touches = NEW(cx, uint32_t, count);
    if (!boxes || !touches) return false;
    for (uint32_t i = 0; i < count; i++) {
        keep[i] = !contacts[i].hovers;
        if (contacts[i].hovers) continue;
        boxes[touch_count] = bounds_widen(bounds_of(&contacts[i]), 1);
        touches[touch_count++] = i;
    }
    SCOPED(box_tree_free) BoxTree tree = {0};
    OWNED Indices found = {0};
    if (touch_count < count && !box_tree_build(cx, boxes, touch_count, &tree)) return false;
    for (uint32_t i = 0; i < count; i++) {
        for (int step = 0; step <= 2 && !keep[i]; step++) {
            dvec2 point = contacts[i].ends[0] + (contacts[i].ends[1] - contacts[i].ends[0]) * (step / 2.0);
            if (!box_tree_query(cx, &tree, &(BoxQuery){.box = {in_plane(point), in_plane(point)}}, &found))
                return false;
            keep[i] = true;
            for (size_t k = 0; k < found.count && keep[i]; k++)
                keep[i] = dlength(nearest_on_segment(contacts[touches[found.at[k]]].ends, point) - point) > 1;
        }
    }
    return true;
}

// Joins contacts whose ends share one of the four nodes of a grid that are round each.
static bool join_contacts(Context *cx, const ChartCut *cut, uint32_t *parents) {
    OWNED Map contact_at = {0};
    for (uint32_t i = 0; i < cut->contacts.count; i++) {
        parents[i] = i;
        for (uint32_t node = 0; node < 8; node++) {
            dvec2 end = cut->contacts.at[i].ends[node / 4] / JOINING_GRID + 2;
            uint32_t x = (uint32_t)(int64_t)end[0], y = (uint32_t)(int64_t)end[1]; // Either may be negative.
            uint64_t key = (uint64_t)(x + node % 2) << 32 | (y + node / 2 % 2);
            uint32_t other = map_get(&contact_at, key);
            if (other != MAP_ABSENT)
                parents[union_find_root(parents, i)] = union_find_root(parents, other);
            else if (!map_put(cx, &contact_at, key, i))
                return false;
        }
    }
    return true;
}

static bool mark_long_lines(Context *cx, const ChartCut *cut, bool *keep) {
    uint32_t count = (uint32_t)cut->contacts.count;
    OWNED uint32_t *parents = NEW(cx, uint32_t, count);
    OWNED Bounds *boxes = NEW(cx, Bounds, count);
    if (!parents || !boxes || !join_contacts(cx, cut, parents)) return false;
    for (uint32_t i = 0; i < count; i++) {
        boxes[i] = BOUNDS_EMPTY;
        keep[i] = false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const Contact *contact = &cut->contacts.at[i];
        uint32_t root = union_find_root(parents, i);
        boxes[root] = bounds_join(boxes[root], bounds_of(contact));
        vec3 extent = boxes[root].max - boxes[root].min;
        keep[root] |= maxf(extent[0], extent[1]) >= MIN_EXTENT ||
                      (contact->reaches_border && !contact->on_border && contact->obstacle_area >= MIN_WALL_AREA);
    }
    for (uint32_t i = 0; i < count; i++) keep[i] = keep[union_find_root(parents, i)];
    return true;
}

bool select_contacts(Context *cx, ChartCut *cut) {
    if (!cut->contacts.count) return true;
    OWNED bool *keep = NEW(cx, bool, cut->contacts.count);
    if (!keep) return false;
    mark_large_obstacles(cut, keep);
    keep_marked(cut, keep);
    if (!mark_all_but_repeats(cx, cut, keep)) return false;
    keep_marked(cut, keep);
    if (!mark_long_lines(cx, cut, keep)) return false;
    keep_marked(cut, keep);
    return true;
}
