// Bisects triangles that are larger than a page, or that span levels of the density falloff.
//
// Whether an edge is split depends on that edge alone, so the triangles on both sides of it agree without knowing of
// each other, in one primitive or in two, and there are no T-junctions.
#include "bake/unwrap/plan.h"

#include "base/map.h"

#define MAX_DEPTH 64                // Only reached where floats are too coarse to halve an edge.
#define MAX_ADDED_TRIANGLES 2000000 // To a primitive.

// Why an edge may need splitting, as one number: the greatest density factor among the triangles that asked for it,
// with the lowest bit set if one of them has a falloff. 0 leaves the edge whole.
typedef uint32_t Rule;

typedef struct Splitter {
    const Plan *plan;
    const Group *group;
    Map rule_of_edge; // Of the mesh's own edges, by their ends' positions.

    // For the mesh at hand.
    const UnwrapMesh *mesh;
    uint32_t parent;
    Map midpoints;
    ARRAY(VertexOrigin) origins;
    ARRAY(vec3) positions;
    Indices indices, parents;
} Splitter;

static Rule rule_of_triangle(const UnwrapMesh *mesh, uint32_t triangle) {
    if (!mesh->sides[triangle] || mesh->welded.faces[triangle].area == 0) return 0;
    return (float_bits(mesh->density) & ~1u) | (triangle_level(mesh, triangle) != FULL_DENSITY);
}

static uint64_t edge_key(vec3 a, vec3 b) { return position_key(a) + position_key(b); }

// The edge's length in metres if it must be split, and otherwise 0.
static float excess_length(const Splitter *splitter, vec3 a, vec3 b, Rule rule) {
    if (!rule) return 0;
    const DensityFalloff *falloff = &splitter->plan->falloff;
    float meters = length(affine_vector(&splitter->group->model->world_from_local, b - a));
    float texels = meters * splitter->group->texels_per_meter * bits_float(rule & ~1u);
    float most = (float)(splitter->plan->page_side - 1);
    if (rule & 1 && (meters > falloff->reach || texels > most)) {
        float distance = landmark_distance(splitter->plan, splitter->group, (vec3[]){a, b}, 2);
        if (splitter->group->instances.count == 1 && spans_levels(falloff, meters, distance)) return meters;
        texels *= level_factor(falloff, level_at(falloff, maxf(distance - meters, 0)));
    }
    return texels > most ? meters : 0;
}

// Whether a triangle fits a page in the frame that it would have as the seed of a chart.
static bool fits_page(const Plan *plan, const UnwrapMesh *mesh, uint32_t triangle) {
    uint32_t edge = middle_edge(&mesh->welded, triangle);
    vec3 base = edge_vector(&mesh->welded, edge);
    float apex = dot(edge_vector(&mesh->welded, next_corner(edge)), normalize(base)) + length(base);
    return maxf(apex, length(base)) - minf(apex, 0) <= max_chart_side(plan, mesh, FULL_DENSITY);
}

static bool find_long_edges(Context *cx, Splitter *splitter, const UnwrapMesh *mesh) {
    for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
        Rule rule = rule_of_triangle(mesh, t);
        if (!rule || (!(rule & 1) && fits_page(splitter->plan, mesh, t))) continue;
        for (int k = 0; k < 3; k++) {
            vec3 a = corner_position(mesh->geometry, t, k), b = corner_position(mesh->geometry, t, (k + 1) % 3);
            if (excess_length(splitter, a, b, rule) == 0) continue;
            Rule other = map_get(&splitter->rule_of_edge, edge_key(a, b));
            Rule joint = other == MAP_ABSENT ? rule : maxu(rule, other) | ((rule | other) & 1);
            if (!map_put(cx, &splitter->rule_of_edge, edge_key(a, b), joint)) return false;
        }
    }
    return true;
}

// Both lie on one triangle, so between them they name at most three vertices.
static VertexOrigin halfway(VertexOrigin a, VertexOrigin b) {
    for (int k = 0; k < 3; k++) a.weights[k] /= 2;
    for (int k = 0; k < 3 && b.weights[k] != 0; k++) {
        int slot = 0;
        while (slot < 2 && a.weights[slot] != 0 && a.vertices[slot] != b.vertices[k]) slot++;
        a.vertices[slot] = b.vertices[k];
        a.weights[slot] += b.weights[k] / 2;
    }
    return a;
}

static bool find_midpoint(Context *cx, Splitter *splitter, uint32_t a, uint32_t b, uint32_t *middle) {
    uint64_t key = (uint64_t)minu(a, b) << 32 | maxu(a, b);
    *middle = map_get(&splitter->midpoints, key);
    if (*middle != MAP_ABSENT) return true;
    *middle = (uint32_t)splitter->origins.count;
    VertexOrigin origin = halfway(splitter->origins.at[a], splitter->origins.at[b]);
    vec3 position = (splitter->positions.at[a] + splitter->positions.at[b]) / 2;
    return array_push(cx, &splitter->origins, origin) && array_push(cx, &splitter->positions, position) &&
           map_put(cx, &splitter->midpoints, key, *middle);
}

static bool split(Context *cx, Splitter *splitter, const uint32_t vertices[3], const Rule rules[3], int depth) {
    int edge = -1;
    float longest = 0;
    for (int k = 0; k < 3 && depth < MAX_DEPTH; k++) {
        const vec3 *positions = splitter->positions.at;
        float meters = excess_length(splitter, positions[vertices[k]], positions[vertices[(k + 1) % 3]], rules[k]);
        if (meters <= longest) continue;
        longest = meters;
        edge = k;
    }
    if (edge < 0) {
        if (splitter->parents.count > (size_t)splitter->parent + MAX_ADDED_TRIANGLES)
            return fail(cx, LX_ERROR_LIMIT,
                        "%s: is too large to unwrap, as it would be cut into over %d triangles; "
                        "check its scale, or try larger pages or a lower density",
                        name_of(splitter->group->model), MAX_ADDED_TRIANGLES);
        for (int k = 0; k < 3; k++)
            if (!array_push(cx, &splitter->indices, vertices[k])) return false;
        return array_push(cx, &splitter->parents, splitter->parent);
    }
    int next = (edge + 1) % 3, last = (edge + 2) % 3;
    uint32_t middle;
    Rule inner = rule_of_triangle(splitter->mesh, splitter->parent);
    return find_midpoint(cx, splitter, vertices[edge], vertices[next], &middle) &&
           split(cx, splitter, (uint32_t[]){vertices[edge], middle, vertices[last]},
                 (Rule[]){rules[edge], inner, rules[last]}, depth + 1) &&
           split(cx, splitter, (uint32_t[]){middle, vertices[next], vertices[last]},
                 (Rule[]){rules[edge], rules[next], inner}, depth + 1);
}

// Gives each new triangle its parent's value.
static bool inherit(Context *cx, const Indices *parents, uint8_t **values) {
    if (!*values) return true;
    uint8_t *inherited = NEW(cx, uint8_t, parents->count);
    if (!inherited) return false;
    for (size_t i = 0; i < parents->count; i++) inherited[i] = (*values)[parents->at[i]];
    mem_free(*values);
    *values = inherited;
    return true;
}

static bool subdivide_mesh(Context *cx, Splitter *splitter, UnwrapMesh *mesh) {
    const Geometry *source = mesh->geometry;
    splitter->mesh = mesh;
    splitter->origins.count = splitter->positions.count = splitter->indices.count = splitter->parents.count = 0;
    map_free(&splitter->midpoints);
    for (uint32_t i = 0; i < source->vertex_count; i++)
        if (!array_push(cx, &splitter->origins, origin_of(mesh, i)) ||
            !array_push(cx, &splitter->positions, unpack3(source->positions[i])))
            return false;

    for (uint32_t t = 0; t < source->triangle_count; t++) {
        Rule rules[3];
        for (int k = 0; k < 3; k++) {
            uint64_t key = edge_key(corner_position(source, t, k), corner_position(source, t, (k + 1) % 3));
            rules[k] = map_get(&splitter->rule_of_edge, key);
            if (rules[k] == MAP_ABSENT) rules[k] = 0;
        }
        splitter->parent = t;
        if (!split(cx, splitter, &source->indices[3 * (size_t)t], rules, 0)) return false;
    }
    if (splitter->parents.count == source->triangle_count) return true;

    Geometry *finer =
        geometry_resample(cx, source_geometry(mesh), splitter->origins.at, (uint32_t)splitter->origins.count,
                          splitter->indices.at, (uint32_t)splitter->parents.count);
    if (!finer) return false;
    release(mesh->geometry);
    mesh->geometry = finer;
    welded_mesh_free(&mesh->welded);
    if (!inherit(cx, &splitter->parents, &mesh->sides) || !inherit(cx, &splitter->parents, &mesh->levels)) return false;
    for (size_t i = 0; mesh->parents && i < splitter->parents.count; i++)
        splitter->parents.at[i] = mesh->parents[splitter->parents.at[i]];
    mem_free(mesh->parents);
    mesh->parents = COPY(cx, splitter->parents.at, splitter->parents.count);
    return mesh->parents && welded_mesh_build(cx, finer, &mesh->group->model->world_from_local, &mesh->welded);
}

static void splitter_free(Splitter *splitter) {
    map_free(&splitter->rule_of_edge);
    map_free(&splitter->midpoints);
    array_free(&splitter->origins);
    array_free(&splitter->positions);
    array_free(&splitter->indices);
    array_free(&splitter->parents);
}

bool subdivide_group(Context *cx, const Plan *plan, Group *group) {
    SCOPED(splitter_free) Splitter splitter = {.plan = plan, .group = group};
    for (uint32_t i = 0; i < group->mesh_count; i++)
        if (!find_long_edges(cx, &splitter, &group->meshes[i])) return false;
    for (uint32_t i = 0; i < group->mesh_count && splitter.rule_of_edge.count; i++)
        if (!subdivide_mesh(cx, &splitter, &group->meshes[i])) return false;
    return true;
}
