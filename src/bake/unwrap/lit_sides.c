// The outside of a closed shell and the front of a single-sided surface count as lit from the start. Random walks
// decide the rest, a whole side of a shell at a time: first from each light, and then from each side that is still
// dark, looking for a way out. Light enters a thin-walled room past an open edge, so walks aim at those, and find a
// keyhole as surely as a door.
//
// The rays are bounded by the number of triangles, whatever their size. Every doubt ends in "lit", which only costs
// texels. The sky is found by leaving the scene, however dark it is, so changing it or a sun changes no layout.
#include "bake/unwrap/lit_sides.h"

#include "asset/voxels.h"
#include "base/map.h"
#include "shaders/sampling/warps.h"

#include <stdlib.h>

#define WALK_STEPS 32
#define LIT_STREAK 6      // A walk that lands on this many lit sides in a row is in the light.
#define BASE_BUDGET 65536 // Rays, besides those that grow with the triangles.
#define LEAST_RAYS 64     // For a side that is dark.
#define MOST_RAYS 8192
#define LEAST_SOURCE_RAYS 8
#define MOST_SOURCE_RAYS 1024
#define CARD_TRIANGLES 8
#define TRIANGLES_A_CHECK 16 // Of a closed shell, for each walk that checks its inside.
#define LEAST_GAP 0.001f     // Over the length of an open edge. A narrower gap beside it counts as shut.

typedef struct Search {
    ShellScene *scene;
    float reach;
    uint64_t random;
    uint64_t rays;
} Search;

static uint32_t random_below(Search *search, size_t count) { return (uint32_t)(hash_u64(++search->random) % count); }

static vec2 random_2d(Search *search) {
    uint64_t bits = hash_u64(++search->random);
    return vec2((float)(bits >> 40), (float)(bits & 0xffffff)) * 0x1p-24f;
}

static vec3 diffuse_direction(Search *search, vec3 normal) {
    return from_basis(basis_about(normal), sample_cosine_hemisphere(random_2d(search)));
}

// Clear of the facet, and of its edges.
static vec3 random_point_over(Search *search, const Facet *facet) {
    vec2 weights = 0.1f / 3 + 0.9f * sample_triangle(random_2d(search));
    const vec3 *corners = facet->corners;
    return corners[0] + (corners[1] - corners[0]) * weights[0] + (corners[2] - corners[0]) * weights[1] +
           facet->normal * (4 * facet->rounding);
}

static Facet facet_on_side(const ShellScene *scene, uint32_t mesh, uint32_t side, uint32_t triangle) {
    const Shells *shells = shells_of(scene, mesh);
    return facet_of(scene, shells, mesh, triangle, shells->front_sides[triangle] != side);
}

// A point just past an open edge, in its triangle's plane, and a point from which one side of the shell sees that.
typedef struct Gap {
    vec3 beyond, before;
} Gap;

static Gap gap_at(Search *search, uint32_t mesh, uint32_t side, uint32_t number) {
    const Shells *shells = shells_of(search->scene, mesh);
    uint32_t edge = shells->open_edge_list.at[bucket_items(&shells->open_edges, side / 2)[number]];
    Facet facet = facet_on_side(search->scene, mesh, side, edge / 3);
    vec3 from = facet.corners[edge % 3], along = facet.corners[(edge + 1) % 3] - from;
    vec3 outward = unit_or(cross(along, facet.normal), facet.normal);
    if (dot(outward, facet.corners[(edge + 2) % 3] - from) > 0) outward = -outward;
    vec3 point = from + along * (0.1f + 0.8f * random_2d(search)[0]);
    float width = maxf(LEAST_GAP * length(along), 4 * facet.rounding);
    return (Gap){point + outward * width, point + (facet.normal * 4 - outward * 2) * width};
}

static uint32_t open_edge_count(const ShellScene *scene, uint32_t mesh, uint32_t side) {
    return side == NONE ? 0 : bucket_size(&shells_of(scene, mesh)->open_edges, side / 2);
}

// ---- Walks ----

typedef enum WalkGoal {
    SPREAD_LIGHT, // It starts at a light.
    FIND_LIGHT,
    STAY_IN_LIGHT // It gives up at the first side that is dark.
} WalkGoal;

// Returns whether the walk is joined to a light, and then marks every side that it has touched. It stops short of each
// surface that it meets, so that no rounding takes it through a wall.
static bool walk(Search *search, vec3 origin, vec3 direction, WalkGoal goal, uint32_t steps) {
    bool *touched[WALK_STEPS], lit = goal == SPREAD_LIGHT;
    uint32_t touched_count = 0, streak = 0;
    Facet met, last = {.side = NONE};
    for (uint32_t step = 0; step < steps; step++, last = met) {
        search->rays++;
        float distance = trace_shells(search->scene, origin, direction, search->reach, &met);
        if (isinf(distance)) {
            lit = true;
            break;
        }
        if (met.side != NONE) {
            bool *flag = touched[touched_count++] = &shell_set_of(search->scene, met.mesh)->lit[met.side];
            streak = *flag ? streak + 1 : 0;
        }
        if (goal != SPREAD_LIGHT && streak == LIT_STREAK) {
            lit = true;
            break;
        }
        if ((goal == STAY_IN_LIGHT && !streak) || -0.1f * distance * dot(direction, met.normal) < met.rounding) break;

        origin += direction * (0.9f * distance);
        direction = diffuse_direction(search, met.normal);
        uint32_t edges = step % 2 ? open_edge_count(search->scene, last.mesh, last.side) : 0;
        if (edges)
            direction =
                unit_or(gap_at(search, last.mesh, last.side, random_below(search, edges)).beyond - origin, direction);
    }
    while (lit && touched_count) *touched[--touched_count] = true;
    return lit;
}

// ---- From the lights ----

// Light leaves the disk of `radius` about `position` on the side of `normal`, or with no normal the ball.
typedef struct Source {
    vec3 position, normal;
    float radius;
} Source;

typedef ARRAY(Source) Sources;

static void light_all_within(const ShellScene *scene, vec3 position, float range) {
    for (uint32_t i = 0; i < scene->desc->meshes.count; i++) {
        const Shells *shells = shells_of(scene, i);
        for (uint32_t k = 0; k < shells->mesh->primitive_count; k++) {
            Bounds box = affine_bounds(&scene->scene_from_local[i], shells->mesh->primitives[k].geometry->bounds);
            if (length(position - min3(max3(position, box.min), box.max)) > range) continue;
            memset(shell_set_of(scene, i)->lit, true, SIDES * shells->list.count);
            break;
        }
    }
}

static bool add_lights(Context *cx, const ShellScene *scene, Sources *sources) {
    for (size_t i = 0; i < scene->desc->lights.count; i++) {
        const LightInstance *instance = &scene->desc->lights.at[i];
        const lx_light *light = &instance->light;
        bool distant = light_is_distant(light);
        if (!(light->intensity > 0)) continue;
        Source source = {unpack3(column_of(&instance->world_from_local, 3)) - scene->origin, splat3(0), light->radius};
        if (light->type == LX_LIGHT_RECTANGLE) source.radius = minf(light->width, light->height) / 2;
        if (light->type == LX_LIGHT_RECTANGLE || light->type == LX_LIGHT_DISC)
            source.normal = unpack3(column_of(&instance->world_from_local, 2));
        if (!light->cast_shadows)
            light_all_within(scene, source.position, distant || light->range == 0 ? INFINITY : light->range);
        else if (!distant && !array_push(cx, sources, source))
            return false;
    }
    return true;
}

// A source on each side of each of up to this many triangles of an emissive shell.
#define SOURCES_A_SHELL 4

static bool add_emissive_shells(Context *cx, const ShellScene *scene, uint32_t mesh, const Shells *shells,
                                bool double_sided, Sources *sources) {
    for (size_t i = 0; i < shells->list.count; i++) {
        uint32_t triangles = bucket_size(&shells->triangles, i), count = minu(triangles, SOURCES_A_SHELL);
        for (uint32_t k = 0; k < count << double_sided; k++) {
            uint32_t triangle = bucket_items(&shells->triangles, i)[(uint64_t)(k % count) * triangles / count];
            Facet facet = facet_of(scene, shells, mesh, triangle, k >= count);
            vec3 centre = (facet.corners[0] + facet.corners[1] + facet.corners[2]) / 3;
            if (!array_push(cx, sources, (Source){centre + facet.normal * (4 * facet.rounding), facet.normal, 0}))
                return false;
        }
    }
    return true;
}

// Stops once there are more than `most`.
static bool add_emitters(Context *cx, const ShellScene *scene, size_t most, Sources *sources) {
    for (const ShellSet *set = scene->sets.at; set < scene->sets.at + scene->sets.count; set++) {
        const Mesh *mesh = scene->shells.at[set->shells].mesh;
        OWNED bool *emissive = NEW(cx, bool, mesh->primitive_count);
        if (!emissive) return false;
        bool any = false, double_sided = false;
        if (!scene->desc->meshes.at[set->instances.at[0]].shown) continue;
        for (size_t i = 0; i < set->instances.count; i++) {
            for (uint32_t k = 0; k < mesh->primitive_count; k++) {
                const Material *material =
                    scene->desc->meshes.at[set->instances.at[i]].materials[mesh->primitives[k].slot];
                if (!emits_light(material)) continue;
                emissive[k] = any = true;
                double_sided |= material->double_sided;
            }
        }
        SCOPED(shells_free) Shells shells = {0};
        if (any && !shells_find(cx, mesh, emissive, &shells)) return false;
        for (size_t i = 0; any && i < set->instances.count && sources->count <= most; i++)
            if (!add_emissive_shells(cx, scene, set->instances.at[i], &shells, double_sided, sources)) return false;
    }
    return true;
}

typedef struct VoxelSources {
    Context *cx;
    const ShellScene *scene;
    const VolumeInstance *volume;
    Sources *sources;
} VoxelSources;

// One source for a block that has any emissive cell.
static bool add_emissive_block(void *user, const VoxelBlock *block) {
    const VoxelSources *found = user;
    const Affine *world_from_cell = &found->volume->world_from_cell;
    for (uint32_t i = 0; i < (block->brick ? COUNT_OF(block->brick->slots) : 1); i++) {
        uint8_t slot = block->brick ? block->brick->slots[i] : block->slot;
        if (!slot || !emits_light(found->volume->voxels->palette[slot].material)) continue;
        float half = block->brick ? 0.5f : (float)block->side / 2;
        vec3 centre = affine_point(world_from_cell, to_floats(block->low + child_offset(i)) + half);
        float radius = length(affine_vector(world_from_cell, splat3(half)));
        return array_push(found->cx, found->sources, (Source){centre - found->scene->origin, splat3(0), radius});
    }
    return true;
}

static void walk_from_source(Search *search, Source source, uint32_t rays) {
    for (uint64_t end = search->rays + rays; search->rays < end;) {
        bool flat = dot(source.normal, source.normal) > 0;
        vec3 direction = flat ? diffuse_direction(search, source.normal) : sample_sphere(random_2d(search));
        vec3 offset = flat ? from_basis(basis_about(source.normal), sample_disk(random_2d(search))) : direction;
        vec3 origin = source.position + offset * (source.radius * random_2d(search)[0]) +
                      source.normal * (0x1p-20f * largest(abs3(source.position)));
        walk(search, origin, direction, SPREAD_LIGHT, minu(rays / 4, WALK_STEPS));
    }
}

static bool spread_light(Context *cx, Search *search, uint64_t budget) {
    const ShellScene *scene = search->scene;
    OWNED Sources sources = {0};
    if (!add_lights(cx, scene, &sources) || !add_emitters(cx, scene, budget / 2, &sources)) return false;
    for (size_t i = 0; i < scene->desc->volumes.count; i++) {
        const VolumeInstance *volume = &scene->desc->volumes.at[i];
        if (!voxels_visit(volume->voxels, add_emissive_block, &(VoxelSources){cx, scene, volume, &sources}))
            return false;
    }
    if (sources.count > budget / 2) {
        light_all_within(scene, splat3(0), INFINITY);
        return true;
    }
    for (size_t i = 0; i < sources.count; i++) {
        double share = (double)budget / 2 / (double)sources.count;
        walk_from_source(search, sources.at[i], (uint32_t)fmin(fmax(share, LEAST_SOURCE_RAYS), MOST_SOURCE_RAYS));
    }
    return true;
}

// ---- From the sides that are still dark ----

typedef struct DarkSide {
    const ShellSet *set;
    uint32_t side;
    float area; // Over the set's instances.
    uint32_t rays, edges_tried;
} DarkSide;

typedef ARRAY(DarkSide) DarkSides;

static uint32_t random_instance(Search *search, const DarkSide *dark) {
    return dark->set->instances.at[random_below(search, dark->set->instances.count)];
}

static bool walk_from_side(Search *search, const DarkSide *dark, WalkGoal goal) {
    const Buckets *triangles = &search->scene->shells.at[dark->set->shells].triangles;
    uint32_t shell = dark->side / 2, mesh = random_instance(search, dark);
    uint32_t triangle = bucket_items(triangles, shell)[random_below(search, bucket_size(triangles, shell))];
    Facet facet = facet_on_side(search->scene, mesh, dark->side, triangle);
    // A point over a sliver may lie across the next triangle.
    const vec3 *corners = facet.corners;
    float longest =
        maxf(maxf(length(corners[1] - corners[0]), length(corners[2] - corners[0])), length(corners[2] - corners[1]));
    search->rays++;
    if (length(cross(corners[1] - corners[0], corners[2] - corners[0])) <= 256 * facet.rounding * longest)
        return goal == FIND_LIGHT && bucket_size(triangles, shell) <= 2;
    vec3 origin = random_point_over(search, &facet);
    return walk(search, origin, diffuse_direction(search, facet.normal), goal, WALK_STEPS);
}

// Tries the side's next open edge, unless something stands against that. The two sides meet round a free edge.
static bool walk_past_edge(Search *search, DarkSide *dark, uint32_t edge_count) {
    uint32_t number = (uint32_t)(dark->edges_tried++ * 2654435761ULL % edge_count); // A prime, so each comes in turn.
    Gap gap = gap_at(search, random_instance(search, dark), dark->side, number);
    vec3 span = gap.beyond - gap.before, direction = unit_or(span, splat3(0));
    Facet met;
    search->rays++;
    // Foliage has so many cards that one with a free edge is not worth a walk.
    bool is_card =
        bucket_size(&search->scene->shells.at[dark->set->shells].triangles, dark->side / 2) <= CARD_TRIANGLES;
    bool lit = isinf(trace_shells(search->scene, gap.before, direction, 1.5f * length(span), &met)) &&
               (is_card || walk(search, gap.before, direction, FIND_LIGHT, WALK_STEPS));
    dark->set->lit[dark->side ^ 1] |= lit;
    return lit;
}

// Goes on until the side has had `rays`: half for its open edges, while any is untried.
static void search_from(Search *search, DarkSide *dark, uint32_t rays) {
    uint32_t edges = open_edge_count(search->scene, dark->set->instances.at[0], dark->side);
    bool *lit = &dark->set->lit[dark->side];
    for (uint64_t on_edges = 0, on_faces = 0; !*lit && dark->rays < rays;) {
        uint64_t before = search->rays;
        bool by_edge = on_edges <= on_faces && edges && dark->edges_tried < edges + dark->set->instances.count;
        if (by_edge ? walk_past_edge(search, dark, edges) : walk_from_side(search, dark, FIND_LIGHT)) *lit = true;
        *(by_edge ? &on_edges : &on_faces) += search->rays - before;
        dark->rays += (uint32_t)(search->rays - before);
    }
}

// A closed shell that passes through itself shows some of its inside.
static void check_inside(Search *search, const DarkSide *dark) {
    uint32_t triangles = bucket_size(&search->scene->shells.at[dark->set->shells].triangles, dark->side / 2);
    bool *lit = &dark->set->lit[dark->side];
    for (uint32_t i = 0; !*lit && i <= 1 + triangles / TRIANGLES_A_CHECK; i++)
        if (walk_from_side(search, dark, STAY_IN_LIGHT)) *lit = true;
}

// Also marks what counts as lit from the start. Only the shells of doubleSided triangles are listed.
static bool list_dark_sides(Context *cx, const ShellScene *scene, const ShellSet *set, bool may_be_sealed,
                            DarkSides *open, DarkSides *insides) {
    const Shells *shells = &scene->shells.at[set->shells];
    const MeshInstance *instance = &scene->desc->meshes.at[set->instances.at[0]];
    OWNED bool *double_sided = NEW(cx, bool, shells->list.count);
    if (!double_sided) return false;
    for (uint32_t i = 0; i < shells->mesh->primitive_count; i++) {
        bool both = instance->materials[shells->mesh->primitives[i].slot]->double_sided;
        for (uint32_t t = shells->first_triangles[i]; t < shells->first_triangles[i + 1]; t++) {
            uint32_t front = shells->front_sides[t];
            if (front != NONE) *(both ? &double_sided[front / 2] : &set->lit[front]) = true;
        }
    }
    float scale = (float)pow(fabs(affine_determinant(&instance->world_from_local)), 2.0 / 3);
    for (uint32_t side = 0; side < SIDES * shells->list.count; side++) {
        Shell shell = shells->list.at[side / 2];
        set->lit[side] |= shell.kind == SHELL_ONE_SIDED || (shell.kind == SHELL_CLOSED && side % 2 == 0);
        DarkSide dark = {set, side, shell.area * scale * (float)set->instances.count, 0, 0};
        DarkSides *list = shell.kind == SHELL_CLOSED && may_be_sealed ? insides : open;
        set->lit[side] |= !instance->shown && list == open;
        if (instance->shown && !set->lit[side] && double_sided[side / 2] && !array_push(cx, list, dark)) return false;
    }
    return true;
}

static int larger_first(const void *first, const void *second) {
    const DarkSide *a = first, *b = second;
    if (a->area != b->area) return COMPARE(b->area, a->area);
    return a->set != b->set ? COMPARE(a->set, b->set) : COMPARE(a->side, b->side);
}

// A short search settles most sides, and later walks can end on those. The dark ones then share the budget by area.
static void find_light(Search *search, DarkSides *sides, uint64_t budget) {
    if (sides->count) qsort(sides->at, sides->count, sizeof(DarkSide), larger_first);
    uint64_t end = search->rays + budget;
    double dark_area = 0;
    for (DarkSide *dark = sides->at; dark && dark < sides->at + sides->count; dark++) {
        dark->set->lit[dark->side] |= search->rays > end;
        search_from(search, dark, LEAST_RAYS / 2);
        if (!dark->set->lit[dark->side]) dark_area += dark->area;
    }
    for (uint32_t divisor = 2; divisor > 0; divisor--) {
        for (DarkSide *dark = sides->at; dark && dark < sides->at + sides->count; dark++) {
            double share = fmin(fmax((double)budget * dark->area / dark_area, LEAST_RAYS), MOST_RAYS);
            uint32_t edges = open_edge_count(search->scene, dark->set->instances.at[0], dark->side);
            search_from(search, dark, maxu((uint32_t)share, 2 * edges) / divisor);
        }
    }
}

// Rays do not meet a coarse level of detail. Its closed shells have an inside if any of the finest level has two sides.
static bool mark_coarse_levels(Context *cx, const ShellScene *scene) {
    OWNED Map hollow = {0};
    for (const ShellSet *set = scene->sets.at; set < scene->sets.at + scene->sets.count; set++) {
        bool two_sides = false;
        for (size_t i = 0; i < scene->shells.at[set->shells].list.count; i++)
            two_sides |= set->lit[2 * i] && set->lit[2 * i + 1];
        for (size_t i = 0; two_sides && i < set->instances.count; i++) {
            LevelOfDetail lod = scene->desc->meshes.at[set->instances.at[i]].lod;
            if (lod.object && !lod.level && !map_put(cx, &hollow, lod.object, 0)) return false;
        }
    }
    for (uint32_t i = 0; i < scene->desc->meshes.count; i++) {
        LevelOfDetail lod = scene->desc->meshes.at[i].lod;
        if (lod.level && map_get(&hollow, lod.object) != MAP_ABSENT)
            memset(shell_set_of(scene, i)->lit, true, SIDES * shells_of(scene, i)->list.count);
    }
    return true;
}

bool mark_lit_sides(Context *cx, ShellScene *scene, float ray_max) {
    Search search = {.scene = scene, .reach = ray_max > 0 ? ray_max : FAR_AWAY};
    uint64_t budget = BASE_BUDGET;
    for (const Shells *shells = scene->shells.at; shells < scene->shells.at + scene->shells.count; shells++)
        budget += shells->first_triangles[shells->mesh->primitive_count] / 4;

    OWNED DarkSides open = {0};
    OWNED DarkSides insides = {0};
    for (size_t i = 0; i < scene->sets.count; i++)
        if (!list_dark_sides(cx, scene, &scene->sets.at[i], ray_max == 0, &open, &insides)) return false;
    if (!spread_light(cx, &search, budget)) return false;
    find_light(&search, &open, budget);
    for (size_t i = 0; i < insides.count; i++) check_inside(&search, &insides.at[i]);
    return mark_coarse_levels(cx, scene);
}
