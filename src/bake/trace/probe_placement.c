#include "bake/trace/probe_placement.h"
#include "shaders/sampling/warps.h"

#include "asset/voxels.h"
#include "shaders/sampling/sampler.h"

#include <stdlib.h>

#define GRID_DEPTH 18
#define GRID_SIDE (1u << GRID_DEPTH)
#define POINTS_A_PROBE 8

// A cell of the octree, or the grid point at its low corner. Coordinates count the smallest cells.
typedef struct Box {
    uint32_t at[3];
    uint32_t side;
    uint32_t points;
} Box;

typedef struct Grid {
    vec3 origin;
    float size;
    uint32_t least_side;
    ARRAY(vec3) points;  // Scattered over the surfaces as texels are, in the grid's coordinates.
    ARRAY(Box) occupied; // The cells that hold any of them.
    ARRAY(Probe) probes;
    Map probe_by_point;
    Map in_use; // The points that have a probe, with the side of the cells that use it.
    Map split;  // The cells that have children.
    ARRAY(ProbeCell) cells;
} Grid;

static void grid_free(Grid *grid) {
    array_free(&grid->points);
    array_free(&grid->occupied);
    array_free(&grid->probes);
    array_free(&grid->cells);
    map_free(&grid->probe_by_point);
    map_free(&grid->in_use);
    map_free(&grid->split);
}

static uint64_t point_key(Box box) { return box.at[0] | (uint64_t)box.at[1] << 19 | (uint64_t)box.at[2] << 38; }
static uint64_t box_key(Box box) { return point_key(box) | (uint64_t)__builtin_ctz(box.side) << 57; }

// Moves a box by its side along the axes whose bits are set.
static Box shifted(Box box, uint32_t axes, int sign) {
    for (int axis = 0; axis < 3; axis++) box.at[axis] += (axes >> axis & 1) * (uint32_t)sign * box.side;
    return box;
}

static Box child_of(Box box, uint32_t child) {
    box.side /= 2;
    return shifted(box, child, 1);
}

// In texels, or for a surface that has none, in what it would have. A huge one counts as a hall's floor at most.
static float triangle_weight(const MeshInstance *placed, uint32_t primitive, uint32_t triangle, float density) {
    const Geometry *geometry = drawn_mesh(placed)->primitives[primitive].geometry;
    const PrimitiveLayout *baked = placed->lightmap ? &placed->lightmap->layout->primitives[primitive] : NULL;
    if (!baked || !baked->baked)
        return minf(world_area(geometry, triangle, &placed->world_from_local), 200) * square(density);

    const AtlasRect *rect = &baked->sides[has_place(&baked->sides[SIDE_FRONT]) ? SIDE_FRONT : SIDE_BACK];
    if (!has_place(rect)) return 0;
    const LightmapPage *page = &placed->lightmap->lighting->pages[rect->page];
    const uint32_t *corners = &geometry->indices[3 * (size_t)triangle];
    vec2 a = unpack2(geometry->lightmap_uvs[corners[0]]);
    float twice =
        cross2(unpack2(geometry->lightmap_uvs[corners[1]]) - a, unpack2(geometry->lightmap_uvs[corners[2]]) - a);
    return fabsf(0.5f * twice * rect->scale.x * rect->scale.y) * (float)page->width * (float)page->height;
}

typedef struct Scatter {
    Context *cx;
    Grid *grid;
    VoxelTree tree;
    Affine scene_from_cell;
    double face_weight, step, *total;
} Scatter;

// A side of a block counts as surface if the cell beyond its middle is empty.
static bool scatter_on_block(void *user, const VoxelBlock *block) {
    const Scatter *on = user;
    Grid *grid = on->grid;
    float side = (float)block->side;
    for (uint32_t face = 0; face < 6; face++) {
        vec3 middle = to_floats(block->low) + side / 2 + face_normal(face) * (side / 2);
        if (slot_at(on->tree, floor_to_ints(middle + face_normal(face) * 0.5f))) continue;
        *on->total += on->face_weight * side * side;
        while (((double)grid->points.count + 0.5) * on->step < *on->total) {
            vec2 u = (sample_2d(sampler_for(0, 0, 0, (uint32_t)grid->points.count, 0), DIM_POSITION) - 0.5f) * side;
            vec3 point = affine_point(&on->scene_from_cell, middle + from_face_axes(face, vec3(0, u[0], u[1])));
            if (!array_push(on->cx, &grid->points, (point - grid->origin) * (GRID_SIDE / grid->size))) return false;
        }
    }
    return true;
}

// With a `step` of infinity it only sums the weights.
static bool scatter(Context *cx, const SceneDesc *set, const GpuScene *scene, double step, Grid *grid, double *total) {
    float density = scene->bakes.count ? scene->bakes.at[0]->options.texels_per_meter : 1;
    *total = 0;
    for (size_t i = 0; i < set->meshes.count; i++) {
        if (!set->meshes.at[i].shown) continue;
        const Mesh *mesh = drawn_mesh(&set->meshes.at[i]);
        Affine transform = gpu_scene_from_world(scene, &set->meshes.at[i].world_from_local);
        for (uint32_t k = 0; k < mesh->primitive_count; k++) {
            if (gpu_scene_is_backdrop(scene, gpu_scene_instances_of(scene, (uint32_t)i).first + k)) continue;
            const Geometry *geometry = mesh->primitives[k].geometry;
            for (uint32_t triangle = 0; triangle < geometry->triangle_count; triangle++) {
                *total += triangle_weight(&set->meshes.at[i], k, triangle, density);
                while (((double)grid->points.count + 0.5) * step < *total) {
                    vec2 where =
                        sample_triangle(sample_2d(sampler_for(0, 0, 0, (uint32_t)grid->points.count, 0), DIM_POSITION));
                    vec3 a = corner_position(geometry, triangle, 0);
                    vec3 local = a + (corner_position(geometry, triangle, 1) - a) * where[0] +
                                 (corner_position(geometry, triangle, 2) - a) * where[1];
                    if (!array_push(cx, &grid->points,
                                    (affine_point(&transform, local) - grid->origin) * (GRID_SIDE / grid->size)))
                        return false;
                }
            }
        }
    }
    for (size_t i = 0; i < set->volumes.count; i++) {
        const VolumeInstance *placed = &set->volumes.at[i];
        double face_area = pow(fabs(affine_determinant(&placed->world_from_cell)), 2.0 / 3);
        Scatter on = {cx,
                      grid,
                      voxels_tree(placed->voxels),
                      gpu_scene_from_world(scene, &placed->world_from_cell),
                      face_area * square(density),
                      step,
                      total};
        if (!voxels_visit(placed->voxels, scatter_on_block, &on)) return false;
    }
    return true;
}

// Moves the points below `middle` to the front, and counts them.
static uint32_t partition(vec3 *points, uint32_t count, int axis, float middle) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        vec3 point = points[i];
        points[i] = points[below];
        points[below] = point;
        below += !(point[axis] >= middle);
    }
    return below;
}

static bool list_occupied_cells(Context *cx, Grid *grid, Box box, vec3 *points) {
    if (!array_push(cx, &grid->occupied, box)) return false;
    if (box.side / 2 < grid->least_side) return true;
    uint32_t starts[9] = {[8] = box.points};
    for (int axis = 2; axis >= 0; axis--) {
        uint32_t half = 1u << axis, middle = box.at[axis] + box.side / 2;
        for (uint32_t low = 0; low < 8; low += 2 * half)
            starts[low + half] = starts[low] + partition(points + starts[low], starts[low + 2 * half] - starts[low],
                                                         axis, (float)middle);
    }
    for (uint32_t i = 0; i < 8; i++) {
        Box child = child_of(box, i);
        child.points = starts[i + 1] - starts[i];
        if (child.points > 1 && !list_occupied_cells(cx, grid, child, points + starts[i])) return false;
    }
    return true;
}

// A parent comes before its children.
static int fullest_first(const void *left, const void *right) {
    const Box *a = left, *b = right;
    if (a->points != b->points) return a->points > b->points ? -1 : 1;
    return box_key(*a) > box_key(*b) ? -1 : box_key(*a) < box_key(*b);
}

// All eight cells round a probe must exist, or its light would end at a face.
static bool use_point(Context *cx, Grid *grid, Box point) {
    if (map_get(&grid->in_use, box_key(point)) != MAP_ABSENT) return true;
    uint32_t probe = map_get(&grid->probe_by_point, point_key(point));
    if (probe == MAP_ABSENT) {
        probe = (uint32_t)grid->probes.count;
        float at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = grid->origin[axis] + grid->size * (float)point.at[axis] / GRID_SIDE;
        Probe added = {.position = {at[0], at[1], at[2]}, .spacing = grid->size};
        if (!array_push(cx, &grid->probes, added) || !map_put(cx, &grid->probe_by_point, point_key(point), probe))
            return false;
    }
    grid->probes.at[probe].spacing = minf(grid->probes.at[probe].spacing, grid->size * (float)point.side / GRID_SIDE);

    for (uint32_t i = 0; i < 8 && point.side < GRID_SIDE; i++) {
        Box parent = shifted(point, i, -1);
        if (parent.at[0] >= GRID_SIDE || parent.at[1] >= GRID_SIDE || parent.at[2] >= GRID_SIDE) continue;
        parent.side *= 2;
        for (int axis = 0; axis < 3; axis++) parent.at[axis] &= ~(parent.side - 1);
        if (!map_put(cx, &grid->split, box_key(parent), 0)) return false;
    }
    return map_put(cx, &grid->in_use, box_key(point), probe);
}

static bool write_cell(Context *cx, Grid *grid, Box box, uint32_t index) {
    for (uint32_t i = 0; i < 8; i++)
        grid->cells.at[index].corners[i] = map_get(&grid->in_use, box_key(shifted(box, i, 1)));
    if (map_get(&grid->split, box_key(box)) == MAP_ABSENT) return true;
    uint32_t first = grid->cells.at[index].children = (uint32_t)grid->cells.count;
    for (uint32_t i = 0; i < 8; i++)
        if (!array_push(cx, &grid->cells, (ProbeCell){0})) return false;
    for (uint32_t i = 0; i < 8; i++)
        if (!write_cell(cx, grid, child_of(box, i), first + i)) return false;
    return true;
}
_Static_assert(MAP_ABSENT == NO_PROBE, "a corner that is not in use has no probe");

bool place_probe_grid(Context *cx, const SceneDesc *set, const GpuScene *scene, uint32_t most_probes,
                      float least_spacing, ProbeVolume *volume) {
    // Off centre by an odd amount, so that a scene's own round numbers do not put its floors on the grid's planes.
    SCOPED(grid_free) Grid grid = {.size = 1.13f * largest(scene->bounds.max - scene->bounds.min)};
    if (!(grid.size > 0)) return true;
    grid.origin = (scene->bounds.min + scene->bounds.max) * 0.5f - 0.4789f * grid.size;
    grid.least_side = (uint32_t)clampf(least_spacing / grid.size * GRID_SIDE, 1, GRID_SIDE / 8.0f);

    double total;
    if (!scatter(cx, set, scene, INFINITY, &grid, &total)) return false;
    if (total > 0 && !scatter(cx, set, scene, total / (POINTS_A_PROBE * (double)most_probes), &grid, &total))
        return false;
    if (!grid.points.count) return true;
    Box root = {.side = GRID_SIDE, .points = (uint32_t)grid.points.count};
    if (!list_occupied_cells(cx, &grid, root, grid.points.at)) return false;
    qsort(grid.occupied.at, grid.occupied.count, sizeof(Box), fullest_first);

    for (size_t i = 0; i < grid.occupied.count && grid.probes.count + 8 <= most_probes; i++)
        for (uint32_t corner = 0; corner < 8; corner++)
            if (!use_point(cx, &grid, shifted(grid.occupied.at[i], corner, 1))) return false;
    if (!array_push(cx, &grid.cells, (ProbeCell){0}) || !write_cell(cx, &grid, root, 0)) return false;

    *volume = (ProbeVolume){.origin = {grid.origin[0], grid.origin[1], grid.origin[2]},
                            .size = grid.size,
                            .probe_count = (uint32_t)grid.probes.count,
                            .cell_count = (uint32_t)grid.cells.count,
                            .probes = TAKE(grid.probes.at),
                            .cells = TAKE(grid.cells.at)};
    for (int axis = 0; axis < 3; axis++) {
        volume->low[axis] = clampf(scene->bounds.min[axis] - grid.origin[axis], 0, grid.size);
        volume->high[axis] = clampf(scene->bounds.max[axis] - grid.origin[axis], 0, grid.size);
    }
    return true;
}
