#include "bake/unwrap/obstacles.h"

#include "asset/voxels.h"
#include "bake/unwrap/welded_mesh.h"
#include "base/map.h"
#include "base/pool.h"
#include "base/union_find.h"
#include "shaders/layout/math.h"

#define CUT_OUT_WEIGHT (1.0f / 16) // A leaf card counts as this share of its area, and so cuts only if it is large.
#define CROP_MARGIN 4              // Cells.

// 0 for what lets most light through, as the test rays of shaders/bake do.
static float material_weight(const Material *material) {
    if (material->role == LX_ROLE_IGNORE || material->transmission * (1 - material->metallic) >= 0.5f) return 0;
    if (material->alpha_mode == LX_ALPHA_OPAQUE) return 1;
    if (material->alpha_mode == LX_ALPHA_MASK ? material->alpha < material->alpha_cutoff : material->alpha <= 0.5f)
        return 0;
    return material->textures[TEXTURE_BASE_COLOR].image ? CUT_OUT_WEIGHT : 1;
}

static float largest_area_scale(const Affine *transform) {
    vec3 x = unpack3(column_of(transform, 0)), y = unpack3(column_of(transform, 1)),
         z = unpack3(column_of(transform, 2));
    return maxf(maxf(length(cross(x, y)), length(cross(y, z))), length(cross(z, x)));
}

static bool add_obstacle(Context *cx, Obstacles *obstacles, Map *shape_of_geometry, const Geometry *geometry,
                         const Material *material, const Affine *world_from_local) {
    Obstacle obstacle = {.world_from_local = *world_from_local,
                         .shape = map_get(shape_of_geometry, pointer_key(geometry)),
                         .area_scale = material_weight(material) * largest_area_scale(world_from_local)};
    if (!(obstacle.area_scale > 0) || !affine_invert(world_from_local, &obstacle.local_from_world)) return true;
    if (obstacle.shape == MAP_ABSENT) {
        obstacle.shape = (uint32_t)obstacles->shapes.count;
        if (!map_put(cx, shape_of_geometry, pointer_key(geometry), obstacle.shape) ||
            !array_push(cx, &obstacles->shapes, (ObstacleShape){.geometry = retain(geometry)}))
            return false;
    }
    return array_push(cx, &obstacles->instances, obstacle);
}

// In cells: the part of a volume that the meshes' boxes reach.
static Bounds cells_near_meshes(const SceneDesc *desc, const VolumeInstance *volume) {
    Bounds near = BOUNDS_EMPTY, all = voxels_bounds(volume->voxels);
    Affine cell_from_world;
    if (!affine_invert(&volume->world_from_cell, &cell_from_world)) return near;
    for (size_t i = 0; i < desc->meshes.count; i++) {
        const MeshInstance *instance = &desc->meshes.at[i];
        Affine cell_from_local = affine_multiply(&cell_from_world, &instance->world_from_local);
        for (uint32_t k = 0; instance->role == LX_ROLE_RECEIVER && k < instance->mesh->primitive_count; k++) {
            Bounds box = affine_bounds(&cell_from_local, instance->mesh->primitives[k].geometry->bounds);
            box = bounds_widen(box, CROP_MARGIN);
            if (bounds_overlap(box, all))
                near = bounds_join(near, (Bounds){max3(box.min, all.min), min3(box.max, all.max)});
        }
    }
    return near;
}

typedef struct Crop {
    Context *cx;
    CellBox box;
    Voxels *voxels;
} Crop;

static bool crop_block(void *user, const VoxelBlock *block) {
    const Crop *crop = user;
    CellBox box = {max_ints(block->low, crop->box.low), min_ints(block->low + (block->side - 1), crop->box.high)};
    if (box.low[0] > box.high[0] || box.low[1] > box.high[1] || box.low[2] > box.high[2]) return true;
    if (!block->brick) return voxels_fill(crop->cx, crop->voxels, box, block->slot);
    VoxelCursor cursor = {0};
    for (uint32_t i = 0; i < COUNT_OF(block->brick->slots); i++)
        if (!voxels_set_next(crop->cx, crop->voxels, &cursor, block->low + child_offset(i), block->brick->slots[i]))
            return false;
    return true;
}

// A volume takes part as a mesh of its faces near the receivers.
static bool add_volume(Context *cx, Obstacles *obstacles, Map *shape_of_geometry, const SceneDesc *desc,
                       const VolumeInstance *volume) {
    Bounds near = cells_near_meshes(desc, volume);
    if (!volume->settings.cast_shadows || bounds_empty(near)) return true;
    HELD Voxels *cropped = voxels_create(cx, volume->voxels->palette);
    Crop crop = {cx, {floor_to_ints(near.min), floor_to_ints(near.max)}, cropped};
    if (!cropped || !voxels_visit(volume->voxels, crop_block, &crop)) return false;
    if (voxels_are_empty(cropped)) return true;
    HELD Mesh *mesh = voxels_mesh(cx, cropped, NULL, 1);
    for (uint32_t k = 0; mesh && k < mesh->primitive_count; k++)
        if (!add_obstacle(cx, obstacles, shape_of_geometry, mesh->primitives[k].geometry, mesh->primitives[k].material,
                          &volume->world_from_cell))
            return false;
    return mesh != NULL;
}

static bool measure_components(Context *cx, ObstacleShape *shape) {
    const Geometry *geometry = shape->geometry;
    OWNED uint32_t *parents = NEW(cx, uint32_t, geometry->vertex_count);
    OWNED double *areas = NEW(cx, double, geometry->vertex_count);
    OWNED Map vertex_at = {0};
    shape->component_areas = NEW(cx, float, geometry->triangle_count);
    if (!parents || !areas || !shape->component_areas) return false;
    for (uint32_t i = 0; i < geometry->vertex_count; i++) {
        uint64_t key = position_key(unpack3(geometry->positions[i]));
        parents[i] = minu(i, map_get(&vertex_at, key));
        if (parents[i] == i && !map_put(cx, &vertex_at, key, i)) return false;
    }
    const uint32_t *indices = geometry->indices;
    for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i++) {
        uint32_t a = union_find_root(parents, indices[i]), b = union_find_root(parents, indices[i - i % 3]);
        parents[maxu(a, b)] = minu(a, b);
    }
    for (size_t t = 0; t < geometry->triangle_count; t++)
        areas[union_find_root(parents, indices[3 * t])] += world_area(geometry, t, &AFFINE_IDENTITY);
    for (size_t t = 0; t < geometry->triangle_count; t++)
        shape->component_areas[t] = (float)areas[union_find_root(parents, indices[3 * t])];
    return true;
}

static bool index_triangles(Context *cx, ObstacleShape *shape) {
    const Geometry *geometry = shape->geometry;
    OWNED Bounds *boxes = NEW(cx, Bounds, geometry->triangle_count);
    if (!boxes) return false;
    for (uint32_t t = 0; t < geometry->triangle_count; t++) {
        boxes[t] = BOUNDS_EMPTY;
        for (int k = 0; k < 3; k++) boxes[t] = bounds_add(boxes[t], corner_position(geometry, t, k));
    }
    return box_tree_build(cx, boxes, geometry->triangle_count, &shape->triangles);
}

static bool prepare_shape(Context *cx, void *user, size_t index) {
    ObstacleShape *shape = (ObstacleShape *)user + index / 2;
    return index % 2 ? measure_components(cx, shape) : index_triangles(cx, shape);
}

bool obstacles_build(Context *cx, const SceneDesc *desc, Obstacles *obstacles) {
    OWNED Map shape_of_geometry = {0};
    for (size_t i = 0; i < desc->meshes.count; i++) {
        const MeshInstance *instance = &desc->meshes.at[i];
        size_t first = obstacles->instances.count;
        for (uint32_t k = 0; instance->cast_shadows && k < instance->mesh->primitive_count; k++) {
            const Primitive *primitive = &instance->mesh->primitives[k];
            if (!add_obstacle(cx, obstacles, &shape_of_geometry, primitive->geometry,
                              instance->materials[primitive->slot], &instance->world_from_local))
                return false;
        }
        for (size_t k = first; k < obstacles->instances.count; k++) obstacles->instances.at[k].lod = instance->lod;
    }
    for (size_t i = 0; i < desc->volumes.count; i++)
        if (!add_volume(cx, obstacles, &shape_of_geometry, desc, &desc->volumes.at[i])) return false;

    OWNED Bounds *boxes = NEW(cx, Bounds, obstacles->instances.count);
    if (!boxes) return false;
    for (size_t i = 0; i < obstacles->instances.count; i++) {
        const Obstacle *obstacle = &obstacles->instances.at[i];
        boxes[i] = affine_bounds(&obstacle->world_from_local, obstacles->shapes.at[obstacle->shape].geometry->bounds);
    }
    return box_tree_build(cx, boxes, (uint32_t)obstacles->instances.count, &obstacles->tree) &&
           parallel_for(cx, 2 * obstacles->shapes.count, prepare_shape, obstacles->shapes.at);
}

void obstacles_free(Obstacles *obstacles) {
    for (size_t i = 0; i < obstacles->shapes.count; i++) {
        release(obstacles->shapes.at[i].geometry);
        box_tree_free(&obstacles->shapes.at[i].triangles);
        mem_free(obstacles->shapes.at[i].component_areas);
    }
    array_free(&obstacles->shapes);
    array_free(&obstacles->instances);
    box_tree_free(&obstacles->tree);
}
