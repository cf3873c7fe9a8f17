// What the stages of a layout share. They run in the order in which they are declared here.
#pragma once

#include "bake/unwrap/bin_packing.h"
#include "bake/unwrap/buckets.h"
#include "bake/unwrap/geometry_2d.h"
#include "bake/unwrap/welded_mesh.h"

// Sets of sides are bits. A pinned square holds charts with any set.
enum { BOTH_SIDES = FRONT_BIT | BACK_BIT, MIXED_SIDES, SIDE_SETS };

typedef struct Chart {
    vec2 size;     // Metres. Its UVs run from 0 to this.
    vec2 bend;     // Radians by which the shading normal turns along each side.
    float area;    // Square metres.
    uint8_t level; // Of the density falloff.
    uint8_t sides; // Those that any instance needs.

    // These change with the density.
    Footprint upright, turned;
    Place place; // On one of its group's blocks or, if it is loose, on a page.
} Chart;

// A primitive that gets a lightmap.
typedef struct UnwrapMesh {
    struct Group *group;
    uint32_t primitive;
    float density;      // A factor.
    Geometry *geometry; // Held: the primitive's own, or that subdivided or cut.
    uint32_t *parents;  // For each triangle, the primitive's own that it came from. Null if it is the same.
    WeldedMesh welded;
    uint8_t *sides;  // For each triangle, those that any instance needs.
    uint8_t *levels; // For each triangle, or null for all FULL_DENSITY.

    ARRAY(Chart) charts;
    uint32_t *chart_of; // For each triangle.
    Buckets triangles;  // Of each chart.
    vec2 *uvs;          // For each corner, in metres.
    ARRAY(Runs) runs;   // Of the charts' shapes, a few hundred charts to each.
} UnwrapMesh;

// Charts that keep their places relative to one another, because several instances or sides use their UVs.
typedef struct Block {
    Footprint shape;
    Runs runs;
    uint8_t sides; // Its charts'.
    Place *places; // For each instance and side. The bin is a page, or NONE.
} Block;

typedef struct Instance {
    uint32_t receiver;
    uint8_t needs[SIDE_SETS]; // The sides that it needs of the charts that have each set of sides.
} Instance;

// Instances of a mesh that are alike enough to share a layout.
typedef struct Group {
    const Receiver *model; // The largest, in whose scale the mesh is laid out.
    ARRAY(Instance) instances;
    UnwrapMesh *meshes;
    uint32_t mesh_count;
    float texels_per_meter;
    float distance; // From the nearest instance to a landmark, if there are several and they have huge surfaces.
    ARRAY(Block) blocks;
} Group;

// Level 0 is the full density. Level n of a huge surface has `near_factor` / 2^(n - 1) of it.
enum { FULL_DENSITY, NEAREST_LEVEL };

typedef struct DensityFalloff {
    ARRAY(Bounds) landmarks; // World boxes round all that is not huge. None when there is no falloff.
    float reach;             // Metres from them within which a surface is near.
    float near_factor;       // 0 until it is chosen.
    uint8_t last_level;
} DensityFalloff;

typedef struct Plan {
    const Receiver *receivers;
    const Obstacles *obstacles; // Or null.
    uint32_t page_side;
    uint32_t square_side; // Of each receiver when they are pinned, or else 0.
    ARRAY(Group) groups;
    ARRAY(UnwrapMesh) meshes; // In the order of their groups.
    DensityFalloff falloff;
    Bins pages;
} Plan;

// group_instances.c: fills `groups` and `meshes`, welded and with their sides.
bool group_receivers(Context *cx, Plan *plan, size_t receiver_count);
void plan_free(Plan *plan);
void unwrap_mesh_free(UnwrapMesh *mesh);
// The texels that a triangle takes at one a metre, over all instances and sides, before the falloff.
double triangle_demand(const UnwrapMesh *mesh, uint32_t triangle);

// A primitive has one place for each side, so one whose triangles need different sides would be split. This gives them
// all the same sides instead, wherever that adds no more than `most_demand`, in texels at one a metre.
void unify_sides(Plan *plan, double most_demand);
// Forms the groups anew, so that only receivers with the same variant share one. `variants` has one for each.
bool regroup_receivers(Context *cx, Plan *plan, const uint32_t *variants);

// density.c: marks the triangles of huge surfaces with NEAREST_LEVEL, and returns the most texels a metre worth trying.
// It may form the groups anew.
bool find_huge_surfaces(Context *cx, Plan *plan, double max_texels, float *texels_per_meter);
// From the box round some points of a group's mesh to the nearest landmark. For several instances, it is `distance`.
float landmark_distance(const Plan *plan, const Group *group, const vec3 *local_points, int count);
uint8_t level_at(const DensityFalloff *falloff, float distance);
bool spans_levels(const DensityFalloff *falloff, float size, float distance); // If so, it is worth subdividing.
float level_factor(const DensityFalloff *falloff, uint8_t level);

// subdivide.c: splits triangles that are larger than a page, or that span levels. May be run again.
bool subdivide_group(Context *cx, const Plan *plan, Group *group);

// density.c: gives each marked triangle its level, and then finds the `near_factor` at which they keep to their share.
void assign_levels(Plan *plan);
void choose_near_factor(Plan *plan, double max_texels, float texels_per_meter);

// charts.c
bool grow_charts(Context *cx, const Plan *plan, UnwrapMesh *mesh);

// cut.c: cuts charts along the lines where obstacles meet them. It replaces `groups` and `meshes`, and a mesh that has
// been cut has no `welded` or `levels`.
bool cut_charts(Context *cx, Plan *plan);

// group_instances.c: fills in each instance's `needs`.
void find_needs(const Plan *plan, Group *group);

// chart_footprints.c: gives each chart its shapes, at its group's density.
bool draw_footprints(Context *cx, const Plan *plan, UnwrapMesh *mesh);
// Where a UV lies in the chart's shape after some quarter turns. Texel centres are at whole numbers.
vec2 chart_texel(const Chart *chart, vec2 uv, uint32_t turns);

// pack_pages.c: draws footprints and packs them, at each group's density or in pinned squares. May be run again.
bool build_atlas(Context *cx, Plan *plan);
void free_blocks(Group *group);
bool chart_is_loose(const Plan *plan, const Group *group, const Chart *chart);

// build_meshes.c: makes the meshes and lightmaps.
bool emit_layout(Context *cx, const Plan *plan, Layout *layout);

static inline const char *name_of(const Receiver *receiver) {
    if (receiver->name && *receiver->name) return receiver->name;
    return receiver->mesh->name && *receiver->mesh->name ? receiver->mesh->name : "an unnamed object";
}

static inline size_t count_receivers(const Plan *plan) {
    size_t count = 0;
    for (size_t i = 0; i < plan->groups.count; i++) count += plan->groups.at[i].instances.count;
    return count;
}

static inline uint8_t triangle_level(const UnwrapMesh *mesh, uint32_t triangle) {
    return mesh->levels ? mesh->levels[triangle] : FULL_DENSITY;
}

static inline float mesh_density(const Plan *plan, const UnwrapMesh *mesh, uint8_t level) {
    return mesh->group->texels_per_meter * mesh->density * level_factor(&plan->falloff, level);
}

// The longest that a chart may be, in metres. A pinned receiver is never cut: its density falls until it fits.
static inline float max_chart_side(const Plan *plan, const UnwrapMesh *mesh, uint8_t level) {
    return plan->square_side ? INFINITY : (float)(plan->page_side - 1) / mesh_density(plan, mesh, level);
}

static inline const Geometry *source_geometry(const UnwrapMesh *mesh) {
    return mesh->group->model->mesh->primitives[mesh->primitive].geometry;
}

// Where one of the mesh's vertices lies on its source geometry.
static inline VertexOrigin origin_of(const UnwrapMesh *mesh, uint32_t vertex) {
    return mesh->parents ? mesh->geometry->origins[vertex] : (VertexOrigin){{vertex, vertex, vertex}, {1, 0, 0}};
}
