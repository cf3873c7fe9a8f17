// Finds where obstacles meet a chart.
//
// An obstacle is sliced parallel to each triangle, and each end of a slice slides down its edge as far as the
// triangle's plane or the edge's end. A slice just above the plane finds exactly what crosses or touches it, and one at
// COVER_HEIGHT finds the lower edge of what hovers. Neither depends on winding.
#include "bake/unwrap/cut.h"
#include "shaders/bake/texel.h"

#define PARALLEL_SINE 0.125f // Under a slope this gentle, the covered strip is wide enough to part the two sides.
#define STEEP_SINE 0.7f

// The most triangles that are tested against a chart. In a great fan or a heap of copies each meets all the others, and
// such a chart is left whole.
#define TESTS_A_CHART 4096
#define TESTS_A_TEXEL 256 // And as many for each of its triangles.

typedef struct Search {
    const Obstacles *obstacles;
    const Affine *world_from_local;
    ChartCut *cut;
    Indices instances, triangles;
    size_t tests_left;

    // The chart's triangle at hand. Its frame has the weights of its last two corners, and the height in texels.
    uint32_t triangle;
    Affine world_from_frame, frame_from_world;
    vec3 normal;
    dvec2 corners[3];
    double altitudes[3]; // From each edge to the opposite corner, in texels.
} Search;

// An obstacle's triangle, in that frame.
typedef struct Blocker {
    dvec2 corners[3];
    double heights[3];
    vec3 normal; // In the world.
    float area;  // Of its component, in texels.
} Blocker;

static void search_free(Search *search) {
    array_free(&search->instances);
    array_free(&search->triangles);
}

static vec3 unit_normal(const Geometry *geometry, uint32_t triangle, const Affine *world_from_local) {
    vec3 a = corner_position(geometry, triangle, 0);
    return unit_or(cross(affine_vector(world_from_local, corner_position(geometry, triangle, 1) - a),
                         affine_vector(world_from_local, corner_position(geometry, triangle, 2) - a)),
                   splat3(0));
}

static void transform_corner(const Geometry *geometry, uint32_t triangle, int corner, const Affine *transform,
                             double result[3]) {
    vec3 position = corner_position(geometry, triangle, corner);
    for (int row = 0; row < 3; row++) {
        const double *m = transform->m[row];
        result[row] = m[0] * position[0] + m[1] * position[1] + m[2] * position[2] + m[3];
    }
}

// False for a triangle with no area.
static bool enter_triangle(Search *search, uint32_t triangle) {
    const ChartCut *cut = search->cut;
    double world[3][3];
    search->triangle = triangle;
    for (int k = 0; k < 3; k++) {
        transform_corner(cut->mesh->geometry, triangle, k, search->world_from_local, world[k]);
        search->corners[k] = corner_in_texels(cut, cut->mesh, 3 * triangle + (uint32_t)k);
    }
    const dvec2 *corners = search->corners;
    double doubled = dcross(corners[1] - corners[0], corners[2] - corners[0]);
    if (!(doubled > 0)) return false;
    for (int k = 0; k < 3; k++) search->altitudes[k] = doubled / dlength(corners[(k + 1) % 3] - corners[k]);

    search->normal = unit_normal(cut->mesh->geometry, triangle, search->world_from_local);
    if (affine_determinant(search->world_from_local) < 0) search->normal = -search->normal;
    for (int row = 0; row < 3; row++) {
        double *m = search->world_from_frame.m[row];
        m[0] = world[1][row] - world[0][row];
        m[1] = world[2][row] - world[0][row];
        m[2] = search->normal[row] / cut->density;
        m[3] = world[0][row];
    }
    return affine_invert(&search->world_from_frame, &search->frame_from_world);
}

// The space just over the sides that have texels.
static BoxQuery query_from(const Search *search, const Affine *from_frame) {
    uint8_t sides = search->cut->mesh->charts.at[search->cut->chart].sides;
    vec3 up = unpack3(column_of(from_frame, 2));
    float low = sides & BACK_BIT ? -COVER_HEIGHT : 0, high = sides & FRONT_BIT ? COVER_HEIGHT : 0;
    return prism_query(unpack3(column_of(from_frame, 3)) + up * low, unpack3(column_of(from_frame, 0)),
                       unpack3(column_of(from_frame, 1)), up * (high - low),
                       (float)search->cut->tolerance * length(up));
}

// In texels, and positive inside the triangle.
static double edge_distance(const Search *search, dvec2 weights, int edge) {
    return search->altitudes[edge] * (edge == 0 ? weights[1] : edge == 1 ? 1 - weights[0] - weights[1] : weights[0]);
}

// False if the blocker does not pass through `level`, on the side that `up` of 1 or -1 chooses.
static bool slice(const Blocker *blocker, double up, double level, dvec2 ends[2], double *gap) {
    int count = 0;
    *gap = 0;
    for (int low = 0; low < 3; low++) {
        for (int high = 0; high < 3; high++) {
            double from = up * blocker->heights[low], to = up * blocker->heights[high];
            if (!(from <= level && to > level)) continue;
            dvec2 start = blocker->corners[low];
            ends[count++] = from < 0 ? start + (blocker->corners[high] - start) * (from / (from - to)) : start;
            *gap = dmax(*gap, from);
        }
    }
    return count == 2;
}

static bool clip_to_triangle(const Search *search, dvec2 ends[2]) {
    double first = 0, last = 1, tolerance = search->cut->tolerance;
    for (int edge = 0; edge < 3; edge++) {
        double from = edge_distance(search, ends[0], edge), to = edge_distance(search, ends[1], edge);
        if (fabs(from) <= tolerance && fabs(to) <= tolerance) continue;
        if (from < 0 && to < 0) return false;
        if (from < 0) first = dmax(from / (from - to), first);
        if (to < 0) last = dmin(from / (from - to), last);
    }
    dvec2 span = ends[1] - ends[0];
    ends[1] = ends[0] + span * last;
    ends[0] += span * first;
    return first < last;
}

static bool add_contact(Context *cx, Search *search, const Blocker *blocker, dvec2 ends[2], bool hovers) {
    ChartCut *cut = search->cut;
    const UnwrapMesh *mesh = cut->mesh;
    if (!clip_to_triangle(search, ends)) return true;
    Contact contact = {.triangle = search->triangle, .obstacle_area = blocker->area, .hovers = hovers};
    const dvec2 *corners = search->corners;
    for (int i = 0; i < 2; i++)
        contact.ends[i] = corners[0] + (corners[1] - corners[0]) * ends[i][0] + (corners[2] - corners[0]) * ends[i][1];
    if (!(dlength(contact.ends[1] - contact.ends[0]) > 4 * cut->tolerance)) return true;

    for (int edge = 0; edge < 3; edge++) {
        double from = edge_distance(search, ends[0], edge), to = edge_distance(search, ends[1], edge);
        contact.on_edge |= dmax(from, to) <= 2 * cut->tolerance;
        uint32_t twin = mesh->welded.twins[3 * search->triangle + (uint32_t)edge];
        if (twin == NONE || mesh->chart_of[twin / 3] != cut->chart) {
            contact.on_border |= dmax(from, to) <= 2 * cut->tolerance;
            contact.reaches_border |= dmin(from, to) <= cut->tolerance;
        } else if (dmax(from, to) <= (hovers ? COVER_HEIGHT : 2 * cut->tolerance)) {
            // A concave chart rises from each of its own edges, and so does a copy of it.
            vec3 beyond = unit_normal(mesh->geometry, twin / 3, search->world_from_local);
            if (length(cross(beyond, blocker->normal)) < PARALLEL_SINE) return true;
        }
    }
    return array_push(cx, &cut->contacts, contact);
}

static bool add_contacts_of(Context *cx, Search *search, const Blocker *blocker, uint8_t sides) {
    double tolerance = search->cut->tolerance, gap;
    float sine = length(cross(search->normal, blocker->normal));
    bool crosses = false;
    for (int side = 0; side < SIDES; side++) {
        double up = side == SIDE_FRONT ? 1 : -1;
        double top = dmax(dmax(up * blocker->heights[0], up * blocker->heights[1]), up * blocker->heights[2]);
        dvec2 ends[2];
        if (!(sides >> side & 1)) continue;
        if (!crosses && (sine > PARALLEL_SINE || top > COVER_HEIGHT) && slice(blocker, up, tolerance, ends, &gap)) {
            crosses = true;
            if (!add_contact(cx, search, blocker, ends, false)) return false;
        }
        if (sine > (top > 1 ? PARALLEL_SINE : STEEP_SINE) && slice(blocker, up, COVER_HEIGHT, ends, &gap) &&
            gap > tolerance && !add_contact(cx, search, blocker, ends, true))
            return false;
    }
    return true;
}

// Whether the blocker lies well past one of the triangle's edges, as most that a box query finds do.
static bool is_beside(const Search *search, const Blocker *blocker) {
    for (int edge = 0; edge < 3; edge++) {
        double inmost = -INFINITY;
        for (int k = 0; k < 3; k++) inmost = dmax(edge_distance(search, blocker->corners[k], edge), inmost);
        if (inmost < -2 * search->cut->tolerance) return true;
    }
    return false;
}

static bool search_obstacle(Context *cx, Search *search, const Obstacle *obstacle) {
    const ChartCut *cut = search->cut;
    const ObstacleShape *shape = &search->obstacles->shapes.at[obstacle->shape];
    Affine local_from_frame = affine_multiply(&obstacle->local_from_world, &search->world_from_frame);
    BoxQuery query = query_from(search, &local_from_frame);
    query.limit = search->tests_left;
    if (!box_tree_query(cx, &shape->triangles, &query, &search->triangles)) return false;
    search->tests_left -=
        search->triangles.count < search->tests_left ? search->triangles.count + 1 : search->tests_left;
    if (!search->triangles.count || !search->tests_left) return true;

    Affine frame_from_local = affine_multiply(&search->frame_from_world, &obstacle->world_from_local);
    uint8_t sides = cut->mesh->charts.at[cut->chart].sides;
    for (size_t i = 0; i < search->triangles.count; i++) {
        uint32_t triangle = search->triangles.at[i];
        Blocker blocker;
        uint8_t rises_on = 0;
        for (int k = 0; k < 3; k++) {
            double corner[3];
            transform_corner(shape->geometry, triangle, k, &frame_from_local, corner);
            blocker.corners[k] = (dvec2){corner[0], corner[1]};
            blocker.heights[k] = corner[2];
            rises_on |= corner[2] > cut->tolerance ? FRONT_BIT : corner[2] < -cut->tolerance ? BACK_BIT : 0;
        }
        if (!(rises_on & sides) || is_beside(search, &blocker)) continue;
        blocker.normal = unit_normal(shape->geometry, triangle, &obstacle->world_from_local);
        blocker.area = (float)(cut->density * cut->density * shape->component_areas[triangle] * obstacle->area_scale);
        if (largest(abs3(blocker.normal)) > 0 && !add_contacts_of(cx, search, &blocker, rises_on & sides)) return false;
    }
    return true;
}

bool find_contacts(Context *cx, const Obstacles *obstacles, const Receiver *receiver, ChartCut *cut) {
    SCOPED(search_free)
    Search search = {.obstacles = obstacles, .world_from_local = &receiver->world_from_local, .cut = cut};
    const Buckets *triangles = &cut->mesh->triangles;
    vec2 size = cut->mesh->charts.at[cut->chart].size * (float)cut->density + 1;
    search.tests_left =
        TESTS_A_CHART + TESTS_A_TEXEL * ((size_t)minf(size[0] * size[1], 1e9f) + bucket_size(triangles, cut->chart));
    for (uint32_t i = 0; i < bucket_size(triangles, cut->chart) && search.tests_left; i++) {
        if (!enter_triangle(&search, bucket_items(triangles, cut->chart)[i])) continue;
        BoxQuery query = query_from(&search, &search.world_from_frame);
        if (!box_tree_query(cx, &obstacles->tree, &query, &search.instances)) return false;
        for (size_t k = 0; k < search.instances.count && search.tests_left; k++) {
            const Obstacle *obstacle = &obstacles->instances.at[search.instances.at[k]];
            if (level_meets(receiver->lod, obstacle->lod) && !search_obstacle(cx, &search, obstacle)) return false;
        }
    }
    if (!search.tests_left) cut->contacts.count = 0;
    return true;
}
