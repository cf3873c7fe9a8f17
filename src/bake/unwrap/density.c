// The automatic density, and its falloff on huge surfaces such as a ground plane: fine near the rest of the scene,
// and coarse far from it.
#include "bake/unwrap/plan.h"

#include <stdlib.h>

#define HUGE_METERS 40.0f // No smaller surface is huge.
#define HUGE_RATIO 16.0   // A huge surface's diameter, squared, is this many times the area of all smaller ones.
#define HUGE_SHARE 0.08   // Of the texels, what huge surfaces may take even though the rest could use it.
#define LEVELS_PER_OCTAVE 1.5f
#define MAX_LEVEL 24
#define LANDMARK_GRID 16
#define REACHES_ACROSS 48 // At most, across all landmarks together. Each square reach near them takes triangles.

// More than this is not worth the time: a texel a centimetre, or for a small scene 320 along its diagonal.
#define ENOUGH_PER_METER 100.0
#define ENOUGH_ACROSS 320.0
#define USUAL_MAX_TEXELS 4e6

typedef struct Extent {
    float diameter;
    double area;
} Extent;

static int compare_extents(const void *first, const void *second) {
    const Extent *a = first, *b = second;
    return a->diameter != b->diameter ? COMPARE(a->diameter, b->diameter) : COMPARE(a->area, b->area);
}

// The diameter from which smooth groups are huge: the first wide gap in the scene's range of sizes.
static bool find_huge_diameter(Context *cx, const Plan *plan, float *diameter) {
    OWNED ARRAY(Extent) large = {0};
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
            Extent extent = {mesh->welded.smooth_groups.at[k].diameter, areas[k]};
            if (extent.diameter < HUGE_METERS)
                smaller_area += extent.area;
            else if (!array_push(cx, &large, extent))
                return false;
        }
    }
    if (large.count) qsort(large.at, large.count, sizeof(Extent), compare_extents);
    *diameter = INFINITY;
    for (size_t i = 0; i < large.count && isinf(*diameter); i++) {
        if (smaller_area > 0 && pow(large.at[i].diameter, 2) > HUGE_RATIO * smaller_area)
            *diameter = large.at[i].diameter;
        smaller_area += large.at[i].area;
    }
    return true;
}

static bool mark_huge_triangles(Context *cx, UnwrapMesh *mesh, float diameter) {
    for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
        uint32_t smooth_group = mesh->welded.faces[t].smooth_group;
        if (smooth_group == NONE || mesh->welded.smooth_groups.at[smooth_group].diameter < diameter) continue;
        if (!mesh->levels) mesh->levels = NEW(cx, uint8_t, mesh->geometry->triangle_count);
        if (!mesh->levels) return false;
        mesh->levels[t] = NEAREST_LEVEL;
    }
    return true;
}

// Joins the world box of each instance of each mesh, less its huge smooth groups, into the cell of a grid over `extent`
// that holds its centre. With an empty extent, all go into the first.
static void gather_landmarks(const Plan *plan, float huge_diameter, Bounds extent, Bounds *cells) {
    for (size_t i = 0; i < plan->meshes.count; i++) {
        const UnwrapMesh *mesh = &plan->meshes.at[i];
        // One mesh may hold a whole level, and then its smooth groups count one by one.
        size_t group_count = mesh->welded.smooth_groups.count,
               stride = mesh->group->instances.count > 1 ? group_count : 1;
        for (size_t first = 0; first < group_count; first += stride) {
            Bounds local = BOUNDS_EMPTY;
            for (const SmoothGroup *smooth_group = &mesh->welded.smooth_groups.at[first], *end = smooth_group + stride;
                 smooth_group < end; smooth_group++)
                if (smooth_group->diameter < huge_diameter) local = bounds_join(local, smooth_group->local_bounds);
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

static bool list_landmarks(Context *cx, Plan *plan, float huge_diameter, Bounds extent) {
    size_t count = LANDMARK_GRID * LANDMARK_GRID * LANDMARK_GRID;
    OWNED Bounds *cells = NEW(cx, Bounds, count);
    if (!cells) return false;
    for (size_t i = 0; i < count; i++) cells[i] = BOUNDS_EMPTY;
    gather_landmarks(plan, huge_diameter, extent, cells);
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

bool find_huge_surfaces(Context *cx, Plan *plan, double max_texels, float *texels_per_meter) {
    float huge_diameter;
    if (!find_huge_diameter(cx, plan, &huge_diameter)) return false;
    for (size_t i = 0; i < plan->meshes.count; i++)
        if (!mark_huge_triangles(cx, &plan->meshes.at[i], huge_diameter)) return false;

    Bounds extent = BOUNDS_EMPTY;
    gather_landmarks(plan, huge_diameter, BOUNDS_EMPTY, &extent);
    double across = bounds_empty(extent) ? INFINITY : fmax(length(extent.max - extent.min), 1e-6);
    double enough = fmax(ENOUGH_PER_METER, ENOUGH_ACROSS / across) * sqrt(fmax(max_texels / USUAL_MAX_TEXELS, 1));
    Demand demand = measure_demand(plan);
    *texels_per_meter = (float)(demand.ordinary > 0 ? fmin(enough, sqrt(max_texels / demand.ordinary)) : enough);
    if (isinf(huge_diameter)) return true;

    // The last level is coarse enough that all huge surfaces together would take a quarter of their texels at it.
    double excess = demand.huge * pow(*texels_per_meter, 2) / huge_texels(demand, max_texels, *texels_per_meter);
    plan->falloff.last_level = (uint8_t)(NEAREST_LEVEL + fmin(ceil(log2(fmax(4 * excess, 1)) / 2), MAX_LEVEL));
    if (!list_landmarks(cx, plan, huge_diameter, extent)) return false;
    double spread = 0;
    for (size_t i = 0; i < plan->falloff.landmarks.count; i++)
        spread = hypot(spread, length(plan->falloff.landmarks.at[i].max - plan->falloff.landmarks.at[i].min));
    double reach = fmax(fmin(sqrt(demand.ordinary), across) / 6, 16 / *texels_per_meter);
    plan->falloff.reach = (float)fmax(reach, spread / REACHES_ACROSS);
    return true;
}

float landmark_distance(const Plan *plan, const Group *group, const vec3 *local_points, int count) {
    float least_square = INFINITY;
    for (size_t i = 0; i < group->instances.count; i++) {
        const Affine *world_from_local = &plan->receivers[group->instances.at[i].receiver].world_from_local;
        Bounds box = BOUNDS_EMPTY;
        for (int k = 0; k < count; k++) box = bounds_add(box, affine_point(world_from_local, local_points[k]));
        for (size_t k = 0; k < plan->falloff.landmarks.count; k++) {
            Bounds landmark = plan->falloff.landmarks.at[k];
            vec3 gap = max3(max3(landmark.min - box.max, box.min - landmark.max), vec3(0, 0, 0));
            least_square = minf(least_square, dot(gap, gap));
        }
    }
    return sqrtf(least_square);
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
