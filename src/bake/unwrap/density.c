// The automatic density, and its falloff on huge surfaces such as a ground plane: fine near the rest of the scene,
// and coarse far from it.
#include "bake/unwrap/surfaces.h"

#include <stdlib.h>

#define HUGE_RATIO 16.0   // A huge surface's diameter, squared, is this many times the area of all smaller ones.
#define VAST_RATIO 4096.0 // At this ratio ground is huge even if it would fit the texels.
#define HUGE_SHARE 0.08   // Of the texels, what huge surfaces may take even though the rest could use it.
#define LEVELS_PER_OCTAVE 1.5f
#define MAX_LEVEL 24
#define LANDMARK_GRID 16
#define REACHES_ACROSS 48 // At most, across all landmarks together. Each square reach near them takes triangles.

// More than this is not worth the time: a texel a centimetre, or for a small scene 320 along its diagonal.
#define ENOUGH_PER_METER 100.0
#define ENOUGH_ACROSS 320.0
#define USUAL_MAX_TEXELS 4e6

// Instances that span levels get copies of their mesh, up to this many of them or this many triangles.
#define FEW_COPIES 16
#define FEW_COPIED_TRIANGLES 262144

typedef struct Extent {
    float diameter;
    double area;
} Extent;

static int compare_extents(const void *first, const void *second) {
    const Extent *a = first, *b = second;
    return a->diameter != b->diameter ? COMPARE(a->diameter, b->diameter) : COMPARE(a->area, b->area);
}

// Whether it alone would take twice the usual texels, at the density that is enough.
static bool outgrows_texels(float diameter) { return pow(diameter * ENOUGH_PER_METER, 2) / 2 >= 2 * USUAL_MAX_TEXELS; }

// Of the surface that a smooth group is a part of, or 0 if that cannot be huge.
static float diameter_of(const Surfaces *surfaces, size_t mesh, size_t smooth_group) {
    Surface surface = surfaces->of_smooth_group[surfaces->firsts[mesh] + smooth_group];
    return surface.is_ground || outgrows_texels(surface.diameter) ? surface.diameter : 0;
}

// The diameter from which surfaces are huge: the first wide gap in the scene's range of sizes.
static bool find_huge_diameter(Context *cx, const Plan *plan, const Surfaces *surfaces, float *diameter) {
    OWNED ARRAY(Extent) extents = {0};
    double smaller_area = 0;
    for (size_t i = 0; i < plan->meshes.count; i++) {
        const UnwrapMesh *mesh = &plan->meshes.at[i];
        OWNED double *areas = NEW(cx, double, mesh->welded.smooth_groups.count);
        if (!areas) return false;
        for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
            const Face *face = &mesh->welded.faces[t];
            if (face->smooth_group != NONE)
                areas[face->smooth_group] += face->area * (double)mesh->group->instances.count;
        }
        for (size_t k = 0; k < mesh->welded.smooth_groups.count; k++) {
            Extent extent = {diameter_of(surfaces, i, k), areas[k]};
            if (extent.diameter == 0)
                smaller_area += extent.area;
            else if (!array_push(cx, &extents, extent))
                return false;
        }
    }
    if (extents.count) qsort(extents.at, extents.count, sizeof(Extent), compare_extents);
    *diameter = INFINITY;
    for (size_t i = 0; i < extents.count && isinf(*diameter); i++) {
        Extent extent = extents.at[i];
        double ratio = outgrows_texels(extent.diameter) ? HUGE_RATIO : VAST_RATIO;
        bool first_of_its_size = !i || extent.diameter > extents.at[i - 1].diameter;
        if (first_of_its_size && smaller_area > 0 && pow(extent.diameter, 2) > ratio * smaller_area)
            *diameter = extent.diameter;
        smaller_area += extent.area;
    }
    return true;
}

static bool mark_huge_triangles(Context *cx, Plan *plan, const Surfaces *surfaces, float diameter) {
    for (size_t i = 0; i < plan->meshes.count; i++) {
        UnwrapMesh *mesh = &plan->meshes.at[i];
        for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
            uint32_t smooth_group = mesh->welded.faces[t].smooth_group;
            if (smooth_group == NONE || diameter_of(surfaces, i, smooth_group) < diameter) continue;
            if (!mesh->levels) mesh->levels = NEW(cx, uint8_t, mesh->geometry->triangle_count);
            if (!mesh->levels) return false;
            mesh->levels[t] = NEAREST_LEVEL;
        }
    }
    return true;
}

// Joins the world box of each instance of each mesh, less its huge smooth groups, into the cell of a grid over `extent`
// that holds its centre. With an empty extent, all go into the first.
static void gather_landmarks(const Plan *plan, const Surfaces *surfaces, float huge_diameter, Bounds extent,
                             Bounds *cells) {
    for (size_t i = 0; i < plan->meshes.count; i++) {
        const UnwrapMesh *mesh = &plan->meshes.at[i];
        // One mesh may hold a whole level, and then its smooth groups count one by one.
        size_t group_count = mesh->welded.smooth_groups.count,
               stride = mesh->group->instances.count > 1 ? group_count : 1;
        for (size_t first = 0; first < group_count; first += stride) {
            Bounds local = BOUNDS_EMPTY;
            for (size_t k = first; k < first + stride; k++)
                if (diameter_of(surfaces, i, k) < huge_diameter)
                    local = bounds_join(local, mesh->welded.smooth_groups.at[k].local_bounds);
            for (size_t k = 0; k < mesh->group->instances.count && !bounds_empty(local); k++) {
                const Receiver *receiver = &plan->receivers[mesh->group->instances.at[k].receiver];
                Bounds box = affine_bounds(&receiver->world_from_local, local);
                int cell = 0;
                for (int axis = 0; axis < 3 && !bounds_empty(extent); axis++) {
                    float along = ((box.min + box.max) / 2 - extent.min)[axis] / length(extent.max - extent.min);
                    cell = cell * LANDMARK_GRID + (int)clampf(along * LANDMARK_GRID, 0, LANDMARK_GRID - 1);
                }
                cells[cell] = bounds_join(cells[cell], box);
            }
        }
    }
}

static bool list_landmarks(Context *cx, Plan *plan, const Surfaces *surfaces, float huge_diameter, Bounds extent) {
    size_t count = LANDMARK_GRID * LANDMARK_GRID * LANDMARK_GRID;
    OWNED Bounds *cells = NEW(cx, Bounds, count);
    if (!cells) return false;
    for (size_t i = 0; i < count; i++) cells[i] = BOUNDS_EMPTY;
    gather_landmarks(plan, surfaces, huge_diameter, extent, cells);
    for (size_t i = 0; i < count; i++)
        if (!bounds_empty(cells[i]) && !array_push(cx, &plan->falloff.landmarks, cells[i])) return false;
    return true;
}

typedef struct Demand {
    double ordinary, huge; // Texels at one a metre.
} Demand;

static Demand measure_demand(const Plan *plan) {
    Demand demand = {0};
    for (size_t i = 0; i < plan->meshes.count; i++) {
        const UnwrapMesh *mesh = &plan->meshes.at[i];
        for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
            uint8_t level = triangle_level(mesh, t);
            if (level == FULL_DENSITY)
                demand.ordinary += triangle_demand(mesh, t);
            else
                demand.huge += ldexp(triangle_demand(mesh, t), 2 * (NEAREST_LEVEL - level));
        }
    }
    return demand;
}

// Their share, or half of what the rest is sure to leave.
static double huge_texels(Demand demand, double max_texels, float texels_per_meter) {
    return fmax(HUGE_SHARE * max_texels, max_texels / 2 - demand.ordinary * texels_per_meter * texels_per_meter);
}

static bool choose_falloff(Context *cx, Plan *plan, double max_texels, float *texels_per_meter) {
    SCOPED(surfaces_free) Surfaces surfaces = {0};
    float huge_diameter;
    if (!surfaces_find(cx, plan, &surfaces) || !find_huge_diameter(cx, plan, &surfaces, &huge_diameter) ||
        !mark_huge_triangles(cx, plan, &surfaces, huge_diameter))
        return false;

    Bounds extent = BOUNDS_EMPTY;
    gather_landmarks(plan, &surfaces, huge_diameter, BOUNDS_EMPTY, &extent);
    double across = bounds_empty(extent) ? INFINITY : fmax(length(extent.max - extent.min), 1e-6);
    double enough = fmax(ENOUGH_PER_METER, ENOUGH_ACROSS / across) * sqrt(fmax(max_texels / USUAL_MAX_TEXELS, 1));
    Demand demand = measure_demand(plan);
    *texels_per_meter = (float)(demand.ordinary > 0 ? fmin(enough, sqrt(max_texels / demand.ordinary)) : enough);
    if (isinf(huge_diameter)) return true;

    // The last level is coarse enough that all huge surfaces together would take a quarter of their texels at it.
    double excess = demand.huge * pow(*texels_per_meter, 2) / huge_texels(demand, max_texels, *texels_per_meter);
    plan->falloff.last_level = (uint8_t)(NEAREST_LEVEL + fmin(ceil(log2(fmax(4 * excess, 1)) / 2), MAX_LEVEL));
    if (!list_landmarks(cx, plan, &surfaces, huge_diameter, extent)) return false;
    double spread = 0;
    for (size_t i = 0; i < plan->falloff.landmarks.count; i++)
        spread = hypot(spread, length(plan->falloff.landmarks.at[i].max - plan->falloff.landmarks.at[i].min));
    double reach = fmax(fmin(sqrt(demand.ordinary), across) / 6, 16 / *texels_per_meter);
    plan->falloff.reach = (float)fmax(reach, spread / REACHES_ACROSS);
    return true;
}

static float distance_from_box(const DensityFalloff *falloff, Bounds box) {
    float least_square = INFINITY;
    for (size_t i = 0; i < falloff->landmarks.count; i++) {
        Bounds landmark = falloff->landmarks.at[i];
        vec3 gap = max3(max3(landmark.min - box.max, box.min - landmark.max), vec3(0, 0, 0));
        least_square = minf(least_square, dot(gap, gap));
    }
    return sqrtf(least_square);
}

// Finds the `distance` of a group of several instances with huge surfaces, and gives each a variant: its level, or a
// number of its own if it spans several. Returns whether they differ.
static bool sort_by_distance(const Plan *plan, Group *group, uint32_t *variants) {
    const DensityFalloff *falloff = &plan->falloff;
    Bounds local = BOUNDS_EMPTY;
    double triangles = 0, copies = 0;
    for (const UnwrapMesh *mesh = group->meshes; mesh < group->meshes + group->mesh_count; mesh++) {
        triangles += mesh->geometry->triangle_count;
        if (mesh->levels) local = bounds_join(local, mesh->geometry->bounds);
    }
    if (group->instances.count == 1 || bounds_empty(local)) return false;

    bool differ = false;
    for (int sorting = 0; sorting < 2; sorting++) {
        bool may_copy = sorting && copies <= fmax(FEW_COPIES, FEW_COPIED_TRIANGLES / triangles);
        group->distance = INFINITY;
        for (size_t i = 0; i < group->instances.count; i++) {
            uint32_t receiver = group->instances.at[i].receiver;
            Bounds box = affine_bounds(&plan->receivers[receiver].world_from_local, local);
            float distance = distance_from_box(falloff, box);
            bool spans = level_at(falloff, distance) < falloff->last_level &&
                         spans_levels(falloff, length(box.max - box.min), distance);
            group->distance = minf(group->distance, distance);
            copies += spans;
            variants[receiver] = spans && may_copy ? UINT8_MAX + receiver : level_at(falloff, distance);
            differ |= variants[receiver] != variants[group->instances.at[0].receiver];
        }
    }
    return differ;
}

// Instances share their density along with their UVs, so tiles at different distances must not share a group.
bool find_huge_surfaces(Context *cx, Plan *plan, double max_texels, float *texels_per_meter) {
    OWNED uint32_t *variants = NEW(cx, uint32_t, count_receivers(plan));
    if (!variants) return false;
    for (bool regrouped = false;; regrouped = true) {
        if (!choose_falloff(cx, plan, max_texels, texels_per_meter)) return false;
        bool differ = false;
        for (size_t i = 0; i < plan->groups.count; i++) differ |= sort_by_distance(plan, &plan->groups.at[i], variants);
        if (!differ || regrouped) return true;
        if (!regroup_receivers(cx, plan, variants)) return false;
    }
}

float landmark_distance(const Plan *plan, const Group *group, const vec3 *local_points, int count) {
    if (group->instances.count > 1) return group->distance;
    Bounds box = BOUNDS_EMPTY;
    for (int k = 0; k < count; k++)
        box = bounds_add(box, affine_point(&group->model->world_from_local, local_points[k]));
    return distance_from_box(&plan->falloff, box);
}

// However far its edges are, a triangle may have a landmark in its middle: but only if they are longer.
bool spans_levels(const DensityFalloff *falloff, float size, float distance) {
    return size > falloff->reach + distance / 2 && level_at(falloff, maxf(distance - size, 0)) < falloff->last_level;
}

uint8_t level_at(const DensityFalloff *falloff, float distance) {
    float level = NEAREST_LEVEL + LEVELS_PER_OCTAVE * log2f(1 + distance / falloff->reach);
    return (uint8_t)minf(level, falloff->last_level);
}

float level_factor(const DensityFalloff *falloff, uint8_t level) {
    return level == FULL_DENSITY ? 1 : ldexpf(falloff->near_factor, NEAREST_LEVEL - level);
}

void assign_levels(Plan *plan) {
    for (size_t i = 0; i < plan->meshes.count; i++) {
        UnwrapMesh *mesh = &plan->meshes.at[i];
        for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
            if (triangle_level(mesh, t) == FULL_DENSITY) continue;
            vec3 corners[3];
            for (int k = 0; k < 3; k++) corners[k] = corner_position(mesh->geometry, t, k);
            mesh->levels[t] = level_at(&plan->falloff, landmark_distance(plan, mesh->group, corners, 3));
        }
    }
}

void choose_near_factor(Plan *plan, double max_texels, float texels_per_meter) {
    Demand demand = measure_demand(plan);
    double wanted = demand.huge * texels_per_meter * texels_per_meter;
    double allowed = huge_texels(demand, max_texels, texels_per_meter);
    plan->falloff.near_factor = wanted > allowed ? (float)sqrt(allowed / wanted) : 1;
}
