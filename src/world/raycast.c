#include "world/raycast.h"

#include "accel/cpu_accel.h"
#include "asset/texture_lookup.h"
#include "asset/voxels.h"
#include "base/map.h"
#include "world/deformer.h"
#include "world/describe.h"

#include "shaders/geometry/voxel_traversal.h"

typedef struct GeometryTree {
    const Geometry *geometry; // Held.
    CpuAccel *tree;
} GeometryTree;

struct Raycaster {
    Builder *builder;
    ARRAY(GeometryTree) trees;
    Map index_by_geometry;
};

Raycaster *raycaster_create(Context *cx) {
    OWNED Raycaster *raycaster = NEW(cx, Raycaster, 1);
    if (raycaster) raycaster->builder = builder_create(cx);
    return raycaster && raycaster->builder ? TAKE(raycaster) : NULL;
}

static void drop_last_tree(Raycaster *raycaster) {
    GeometryTree *last = &raycaster->trees.at[--raycaster->trees.count];
    map_remove(&raycaster->index_by_geometry, pointer_key(last->geometry));
    cpu_accel_free(last->tree);
    release_from_cache(last->geometry);
}

void raycaster_destroy(Raycaster *raycaster) {
    if (!raycaster) return;
    while (raycaster->trees.count) drop_last_tree(raycaster);
    array_free(&raycaster->trees);
    map_free(&raycaster->index_by_geometry);
    builder_destroy(raycaster->builder);
    mem_free(raycaster);
}

static bool drop_unused_trees(Context *cx, Raycaster *raycaster) {
    for (size_t i = raycaster->trees.count; i--;) {
        GeometryTree *at = &raycaster->trees.at[i], *last = &raycaster->trees.at[raycaster->trees.count - 1],
                     swapped = *at;
        if (!is_only_cached(at->geometry)) continue;
        if (!map_put(cx, &raycaster->index_by_geometry, pointer_key(last->geometry), (uint32_t)i)) return false;
        *at = *last;
        *last = swapped;
        drop_last_tree(raycaster);
    }
    return true;
}

static const CpuAccel *tree_of(Context *cx, Raycaster *raycaster, const Geometry *geometry) {
    uint32_t index = map_get(&raycaster->index_by_geometry, pointer_key(geometry));
    if (index != MAP_ABSENT) return raycaster->trees.at[index].tree;
    AccelInstance instance = {.positions = geometry->positions,
                              .indices = geometry->indices,
                              .vertex_count = geometry->vertex_count,
                              .triangle_count = geometry->triangle_count,
                              .world_from_local = AFFINE_IDENTITY,
                              .mask = 1};
    index = (uint32_t)raycaster->trees.count;
    CpuAccel *tree =
        array_reserve(cx, &raycaster->trees, index + 1) ? cpu_accel_build(cx, raycaster->builder, &instance, 1) : NULL;
    if (!tree || !map_put(cx, &raycaster->index_by_geometry, pointer_key(geometry), index)) {
        cpu_accel_free(tree);
        return NULL;
    }
    raycaster->trees.at[raycaster->trees.count++] = (GeometryTree){retain_in_cache(geometry), tree};
    return tree;
}

static bool has_pickable_mesh(Entity *entity) {
    return entity_is_drawn(entity) && entity->renderer->pickable && entity_placement(entity)->model_pickable;
}

static bool has_pickable_volume(Entity *entity, VolumeInstance *volume) {
    return entity_volume(entity, volume) && volume->settings.pickable;
}

bool entity_can_be_picked(Entity *entity, const lx_pick_options *options) {
    return (has_pickable_mesh(entity) || has_pickable_volume(entity, &(VolumeInstance){0})) &&
           (!options->filter || options->filter(options->filter_user, entity->id));
}

// Whether the ray meets the box, somewhat enlarged, and how far along it first does.
static bool enters(const WorldRay *ray, Bounds box, double *enter) {
    double leave = ray->length, margin = 1e-3 * length(box.max - box.min) + 1e-6 * largest(abs3(box.min));
    *enter = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = (box.min[axis] - margin - ray->origin[axis]) / ray->direction[axis];
        double high = (box.max[axis] + margin - ray->origin[axis]) / ray->direction[axis];
        *enter = fmax(*enter, fmin(low, high));
        leave = fmin(leave, fmax(low, high));
    }
    return *enter <= leave;
}

static vec3 floats_of(const double v[3]) { return vec3((float)v[0], (float)v[1], (float)v[2]); }

static Float3 facing_normal(const Geometry *geometry, uint32_t triangle, const Affine *world_from_local,
                            const WorldRay *ray) {
    vec3 a = corner_position(geometry, triangle, 0);
    vec3 across = cross(affine_vector(world_from_local, corner_position(geometry, triangle, 1) - a),
                        affine_vector(world_from_local, corner_position(geometry, triangle, 2) - a));
    vec3 along = floats_of(ray->direction), normal = unit_or(across, -along);
    return pack3(dot(normal, along) > 0 ? -normal : normal);
}

// A pose seldom lasts, so its triangles are all tried rather than put in a tree. Two triangles on an edge get exact
// opposites for the volume between it and the ray, so no ray passes between them.
static Hit trace_every_triangle(const Geometry *geometry, const Ray *ray) {
    Hit hit = {NONE, NONE, ray->far, vec2(0, 0)};
    for (uint32_t i = 0; i < geometry->triangle_count; i++) {
        vec3 a = corner_position(geometry, i, 0) - ray->origin, b = corner_position(geometry, i, 1) - ray->origin,
             c = corner_position(geometry, i, 2) - ray->origin;
        vec3 volumes =
            vec3(dot(cross(b, c), ray->direction), dot(cross(c, a), ray->direction), dot(cross(a, b), ray->direction));
        bool front = largest(volumes) <= 0, back = largest(-volumes) <= 0;
        if (front == back || (back && has(ray->flags, RAY_CULL_BACKS))) continue;
        vec3 across = cross(b - a, c - a);
        float distance = dot(across, a) / dot(across, ray->direction);
        if (distance > ray->near && distance < hit.distance)
            hit = (Hit){0, i, distance, vec2(volumes[1], volumes[2]) / (volumes[0] + volumes[1] + volumes[2])};
    }
    return hit;
}

// The triangles of a rigged geometry in a skin pose.
static Geometry *deformed_copy(Context *cx, const Geometry *geometry, const SkinPose *skin_pose) {
    Geometry *deformed = geometry_create(cx, geometry->vertex_count, geometry->triangle_count);
    if (!deformed) return NULL;
    memcpy(deformed->indices, geometry->indices, 3 * sizeof(uint32_t) * geometry->triangle_count);
    rig_pose(geometry->rig, skin_pose, (Vertices){.positions = deformed->positions});
    return deformed;
}

// In the entity's own space the ray keeps its distances, and starts at each box, where floats are fine enough.
static bool cast_at(Context *cx, Raycaster *raycaster, World *world, Entity *entity, const WorldRay *ray,
                    WorldHit *best) {
    const Affine *world_from_local = &entity_placement(entity)->world_from_local;
    Affine local_from_world = AFFINE_IDENTITY;
    affine_invert(world_from_local, &local_from_world);
    WorldRay local;
    affine_apply(&local_from_world, ray->origin, 1, local.origin);
    affine_apply(&local_from_world, ray->direction, 0, local.direction);

    const Mesh *mesh = entity->renderer->mesh;
    for (const Primitive *primitive = mesh->primitives; primitive < mesh->primitives + mesh->primitive_count;
         primitive++) {
        const Material *material = world_material(world, entity->renderer, primitive);
        double enter, start[3];
        local.length = best->distance;
        const Geometry *geometry = primitive->geometry;
        const SkinPose *skin_pose = geometry->rig ? entity_skin_pose(world, entity) : NULL;
        Bounds bounds = skin_pose ? rig_bounds(geometry->rig, skin_pose) : geometry->bounds;
        if (material->role == LX_ROLE_IGNORE || material->hidden_from_camera || bounds_empty(bounds) ||
            !enters(&local, bounds, &enter))
            continue;
        HELD Geometry *deformed = skin_pose ? deformed_copy(cx, geometry, skin_pose) : NULL;
        const CpuAccel *tree = skin_pose ? NULL : tree_of(cx, raycaster, geometry);
        if (!deformed && !tree) return false;
        for (int axis = 0; axis < 3; axis++) start[axis] = local.origin[axis] + enter * local.direction[axis];
        Ray near_ray = {floats_of(start),
                        floats_of(local.direction),
                        0,
                        (float)fmin(best->distance - enter, FAR_AWAY),
                        1,
                        material->double_sided || material_is_thick(material) ? 0 : RAY_CULL_BACKS};
        Hit hit;
        do {
            hit = deformed ? trace_every_triangle(deformed, &near_ray) : cpu_accel_trace(tree, &near_ray);
            near_ray.near = hit.distance * 1.000001f;
        } while (hit.instance != NONE && is_cut_away(material, geometry, hit.element, hit.barycentrics));
        if (hit.instance == NONE || (!LX_IS_NULL(best->entity) && enter + hit.distance >= best->distance)) continue;
        *best = (WorldHit){entity->id, enter + hit.distance,
                           .normal = facing_normal(deformed ? deformed : geometry, hit.element, world_from_local, ray)};
    }
    return true;
}

static void cast_at_volume(const VolumeInstance *volume, const WorldRay *ray, WorldHit *best) {
    Affine cell_from_world = AFFINE_IDENTITY;
    affine_invert(&volume->world_from_cell, &cell_from_world);
    WorldRay local = {.length = best->distance};
    affine_apply(&cell_from_world, ray->origin, 1, local.origin);
    affine_apply(&cell_from_world, ray->direction, 0, local.direction);
    double enter, start[3];
    if (!enters(&local, voxels_bounds(volume->voxels), &enter)) return;
    for (int axis = 0; axis < 3; axis++) start[axis] = local.origin[axis] + enter * local.direction[axis];
    for (uint32_t layer = GEOMETRY_OPAQUE; layer <= GEOMETRY_NON_OPAQUE; layer++) {
        float reach = (float)fmin(best->distance - enter, FAR_AWAY);
        Ray near_ray = {floats_of(start), floats_of(local.direction), 0, reach, 1, RAY_CULL_BACKS};
        Hit hit = trace_voxels(voxels_tree(volume->voxels), layer, near_ray, &(bool){false});
        if (hit.instance == NONE || (!LX_IS_NULL(best->entity) && enter + hit.distance >= best->distance)) continue;
        uint32_t face = face_of(hit.element);
        vec3 normal = normalize(floats_of(cell_from_world.m[face / 2])) * (face & 1 ? -1.0f : 1.0f);
        *best = (WorldHit){volume->entity, enter + hit.distance, pack3(normal), hit.element, pack2(hit.barycentrics)};
    }
}

bool world_raycast(Context *cx, Raycaster *raycaster, World *world, const WorldRay *ray, const lx_pick_options *options,
                   WorldHit *hit) {
    *hit = (WorldHit){.distance = ray->length};
    if (!drop_unused_trees(cx, raycaster)) return false;
    world_update_skin_poses(world);
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        if (!entity_can_be_picked(entity, options)) continue;
        if (has_pickable_mesh(entity) && !cast_at(cx, raycaster, world, entity, ray, hit)) return false;
        VolumeInstance volume;
        if (has_pickable_volume(entity, &volume)) cast_at_volume(&volume, ray, hit);
    }
    return true;
}
