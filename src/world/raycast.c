#include "world/raycast.h"

#include "asset/texture_lookup.h"
#include "asset/voxel_pose.h"
#include "world/deformer.h"
#include "world/describe.h"
#include "world/entity_tree.h"
#include "world/geometry_trees.h"

#include "shaders/geometry/voxel_traversal.h"

enum { ENTITIES_PER_FRAME = 64, TREES_PER_FRAME = 16 }; // That raycaster_keep_up() follows, and sweeps.

struct Raycaster {
    EntityTree entities;
    GeometryTrees geometries;
};

Raycaster *raycaster_create(Context *cx) { return NEW(cx, Raycaster, 1); }

void raycaster_destroy(Raycaster *raycaster) {
    if (!raycaster) return;
    entity_tree_free(&raycaster->entities);
    geometry_trees_free(&raycaster->geometries);
    mem_free(raycaster);
}

GeometryTrees *raycaster_geometry_trees(Raycaster *raycaster) { return &raycaster->geometries; }
uint64_t raycaster_trees_built(const Raycaster *raycaster) { return raycaster->geometries.built; }

static bool follow_world(Context *cx, Raycaster *raycaster, World *world, size_t most) {
    world_update_skin_poses(world);
    return entity_tree_update(cx, &raycaster->entities, world, most);
}

bool raycaster_warm_up(Context *cx, Raycaster *raycaster, World *world) {
    if (!follow_world(cx, raycaster, world, SIZE_MAX)) return false;
    geometry_trees_sweep(&raycaster->geometries, SIZE_MAX);
    for (const Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        const Mesh *mesh = entity->renderer && entity->renderer->pickable ? entity->renderer->mesh : NULL;
        for (uint32_t i = 0; mesh && i < mesh->primitive_count; i++) {
            const Geometry *geometry = mesh->primitives[i].geometry;
            bool is_posed = geometry->rig && entity_skin_pose(world, entity);
            if (!is_posed && !geometry_trees_build(cx, &raycaster->geometries, geometry)) return false;
        }
    }
    return true;
}

bool raycaster_keep_up(Context *cx, Raycaster *raycaster, World *world) {
    geometry_trees_sweep(&raycaster->geometries, TREES_PER_FRAME);
    return follow_world(cx, raycaster, world, ENTITIES_PER_FRAME);
}

static bool has_pickable_mesh(Entity *entity) {
    return entity_is_drawn(entity) && entity->renderer->pickable && entity_placement(entity)->model_pickable;
}

static bool has_pickable_volume(Entity *entity, VolumeInstance *volume) {
    return entity_volume(entity, volume) && volume->settings.pickable;
}

static bool entity_can_be_picked(Entity *entity, const lx_pick_options *options) {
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
        const CpuAccel *tree = NULL;
        if (skin_pose ? !deformed : !geometry_trees_find(cx, &raycaster->geometries, geometry, &tree)) return false;
        const Geometry *shape = deformed ? deformed : geometry;
        for (int axis = 0; axis < 3; axis++) start[axis] = local.origin[axis] + enter * local.direction[axis];
        Ray near_ray = {floats_of(start),
                        floats_of(local.direction),
                        0,
                        (float)fmin(best->distance - enter, FAR_AWAY),
                        1,
                        material->double_sided || material_is_thick(material) ? 0 : RAY_CULL_BACKS};
        Hit hit;
        do {
            hit = tree ? cpu_accel_trace(tree, &near_ray) : trace_every_triangle(shape, &near_ray);
            near_ray.near = hit.distance * 1.000001f;
        } while (hit.instance != NONE && is_cut_away(material, geometry, hit.element, hit.barycentrics));
        if (hit.instance == NONE || (!LX_IS_NULL(best->entity) && enter + hit.distance >= best->distance)) continue;
        *best = (WorldHit){entity->id, enter + hit.distance,
                           .normal = facing_normal(shape, hit.element, world_from_local, ray)};
    }
    return true;
}

// The tree's cell (0, 0, 0) is the grid's `rest_cell`.
static void cast_at_cells(lx_entity entity, VoxelTree tree, ivec3 rest_cell, const Affine *world_from_grid,
                          const WorldRay *ray, WorldHit *best) {
    Affine cell_from_world;
    if (!affine_invert(world_from_grid, &cell_from_world)) return;
    for (int axis = 0; axis < 3; axis++) cell_from_world.m[axis][3] -= rest_cell[axis];
    WorldRay local = {.length = best->distance};
    affine_apply(&cell_from_world, ray->origin, 1, local.origin);
    affine_apply(&cell_from_world, ray->direction, 0, local.direction);
    double enter, start[3];
    if (!enters(&local, cell_box_bounds((CellBox){lowest_cell(tree), highest_cell(tree)}), &enter)) return;
    for (int axis = 0; axis < 3; axis++) start[axis] = local.origin[axis] + enter * local.direction[axis];
    for (uint32_t layer = GEOMETRY_OPAQUE; layer <= GEOMETRY_NON_OPAQUE; layer++) {
        float reach = (float)fmin(best->distance - enter, FAR_AWAY);
        Ray near_ray = {floats_of(start), floats_of(local.direction), 0, reach, 1, RAY_CULL_BACKS};
        Hit hit = trace_voxels(tree, layer, near_ray, &(bool){false});
        if (hit.instance == NONE || (!LX_IS_NULL(best->entity) && enter + hit.distance >= best->distance)) continue;
        uint32_t face = face_of(hit.element);
        vec3 normal = normalize(floats_of(cell_from_world.m[face / 2])) * (face & 1 ? -1.0f : 1.0f);
        hit = moved_by_cells(hit, rest_cell);
        *best = (WorldHit){entity, enter + hit.distance, pack3(normal), hit.element, pack2(hit.barycentrics)};
    }
}

static bool cast_at_volume(Context *cx, const VolumeInstance *volume, const WorldRay *ray, WorldHit *best) {
    if (!is_posed(&volume->pose)) {
        cast_at_cells(volume->entity, voxels_tree(volume->voxels), (ivec3){0}, &volume->world_from_cell, ray, best);
        return true;
    }
    const VoxelParts *parts = voxels_split(cx, volume->voxels);
    for (size_t i = 0; parts && i < parts->list.count; i++) {
        const VoxelPart *part = &parts->list.at[i];
        Affine posed_from_rest = voxel_bone_affine(volume->voxels, &volume->pose, part->bone);
        Affine world_from_rest = affine_multiply(&volume->world_from_cell, &posed_from_rest);
        cast_at_cells(volume->entity, voxel_part_tree(parts, part), part->cells.low, &world_from_rest, ray, best);
    }
    return parts != NULL;
}

typedef struct Cast {
    Context *cx;
    Raycaster *raycaster;
    World *world;
    const WorldRay *ray;
    const lx_pick_options *options;
    WorldHit best;
    Indices *accepted;
} Cast;

static bool try_entity(void *user, Entity *entity) {
    Cast *cast = user;
    if (!entity_can_be_picked(entity, cast->options)) return true;
    // Of hits at one distance the oldest entity's wins, so the ray goes a little past the best.
    const Entity *holder = world_find(cast->world, cast->best.entity);
    WorldHit hit = {.distance = holder ? cast->best.distance * (1 + 0x1p-20) : cast->ray->length};
    if (has_pickable_mesh(entity) && !cast_at(cast->cx, cast->raycaster, cast->world, entity, cast->ray, &hit))
        return false;
    VolumeInstance volume;
    if (has_pickable_volume(entity, &volume) && !cast_at_volume(cast->cx, &volume, cast->ray, &hit)) return false;
    if (LX_IS_NULL(hit.entity)) return true;
    if (!holder || hit.distance < cast->best.distance ||
        (hit.distance == cast->best.distance && entity->serial < holder->serial))
        cast->best = hit;
    return true;
}

static bool visit_along(Cast *cast, bool (*visit)(void *user, Entity *entity)) {
    cast->best = (WorldHit){.distance = cast->ray->length};
    return follow_world(cast->cx, cast->raycaster, cast->world, SIZE_MAX) &&
           entity_tree_visit(&cast->raycaster->entities, cast->world, cast->ray, &cast->best.distance, visit, cast);
}

bool world_raycast(Context *cx, Raycaster *raycaster, World *world, const WorldRay *ray, const lx_pick_options *options,
                   WorldHit *hit) {
    Cast cast = {cx, raycaster, world, ray, .options = options};
    geometry_trees_sweep(&raycaster->geometries, 1);
    bool done = visit_along(&cast, try_entity);
    *hit = cast.best;
    return done;
}

static bool list_if_accepted(void *user, Entity *entity) {
    Cast *cast = user;
    return !entity_can_be_picked(entity, cast->options) || array_push(cast->cx, cast->accepted, entity->id.index);
}

bool world_list_pickable(Context *cx, Raycaster *raycaster, World *world, const WorldRay *ray,
                         const lx_pick_options *options, Indices *accepted) {
    return visit_along(&(Cast){cx, raycaster, world, ray, options, .accepted = accepted}, list_if_accepted);
}
