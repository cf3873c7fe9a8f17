#include "world/snapshot.h"

#include "base/map.h"
#include "world/deformer.h"
#include "world/internal.h"

#include <stdlib.h>

bool fits_floats(const Affine *affine) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (!(fabs(affine->m[row][column]) < 1e30)) return false;
    return true;
}

bool entity_is_drawn(Entity *entity) {
    if (!entity->renderer || !entity->renderer->enabled || !entity->renderer->mesh->primitive_count) return false;
    const Placement *placement = entity_placement(entity);
    Affine inverse;
    return entity_takes_part(entity) && fits_floats(&placement->world_from_local) &&
           affine_invert(&placement->world_from_local, &inverse) && fits_floats(&inverse);
}

static bool shines(Entity *entity) {
    if (!entity->light || !entity->light->settings.enabled) return false;
    const Placement *placement = entity_placement(entity);
    return entity_takes_part(entity) && fits_floats(&placement->world_from_local);
}

static uint32_t slot_count(const Mesh *mesh) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) count = maxu(count, mesh->primitives[i].slot + 1);
    return count;
}

static bool add_mesh(Context *cx, const World *world, Entity *entity, Snapshot *snapshot) {
    const MeshRenderer *renderer = entity->renderer;
    const Placement *placement = entity_placement(entity);
    if (!array_reserve(cx, &snapshot->meshes, snapshot->meshes.count + 1)) return false;
    PlacedMesh *placed = &snapshot->meshes.at[snapshot->meshes.count++];
    *placed = (PlacedMesh){.entity = entity->id,
                           .name = mem_string(cx, entity->name),
                           .world_from_local = placement->world_from_local,
                           .mesh = retain(renderer->mesh),
                           .lightmap = retain(renderer->lightmap),
                           .movable = placement->movable,
                           .role = placement->role,
                           .density = placement->density,
                           .cast_shadows = renderer->cast_shadows && placement->model_casts_shadows,
                           .receive_shadows = renderer->receive_shadows && placement->model_receives_shadows};
    uint32_t slots = slot_count(renderer->mesh);
    placed->materials = NEW(cx, Material *, slots);
    if (!placed->name || !placed->materials) return false;
    placed->material_count = slots;
    for (uint32_t i = 0; i < renderer->mesh->primitive_count; i++) {
        const Primitive *primitive = &renderer->mesh->primitives[i];
        REPLACE_HELD(placed->materials[primitive->slot], world_material(world, renderer, primitive));
    }
    return true;
}

static bool add_listed(Context *cx, const World *world, const Light *light, Indices *listed) {
    size_t first = listed->count;
    for (uint32_t i = 0; i < (light->include_count ? light->include_count : light->exclude_count); i++) {
        const Entity *root = world_find(world, light->listed[i]);
        for (const Entity *at = root; at; at = entity_next_within(at, root))
            if (at->renderer && !array_push(cx, listed, at->id.index)) return false;
    }
    if (listed->count > first) qsort(&listed->at[first], listed->count - first, sizeof *listed->at, compare_indices);
    return true;
}

static bool add_light(Context *cx, const World *world, Entity *entity, Snapshot *snapshot) {
    const Placement *placement = entity_placement(entity);
    uint32_t first_listed = (uint32_t)snapshot->listed.count;
    return add_listed(cx, world, entity->light, &snapshot->listed) &&
           array_push(cx, &snapshot->lights,
                      (PlacedLight){.entity = entity->id,
                                    .world_from_local = affine_rigid(&placement->world_from_local),
                                    .light = entity->light->settings,
                                    .movable = placement->movable,
                                    .baked_in = retain(entity->light->baked_in),
                                    .first_listed = first_listed,
                                    .listed_count = (uint32_t)snapshot->listed.count - first_listed,
                                    .has_lists = entity->light->include_count || entity->light->exclude_count,
                                    .includes = entity->light->include_count > 0});
}

static PlacedLight placed_point_light(const lx_point_light *point) {
    lx_vec3 at = point->position;
    return (PlacedLight){.world_from_local = {{{1, 0, 0, at.x}, {0, 1, 0, at.y}, {0, 0, 1, at.z}}},
                         .light = LX_DESC(lx_light, .type = LX_LIGHT_POINT, .mode = LX_LIGHT_MODE_REALTIME,
                                          .cast_shadows = point->cast_shadows, .color = point->color,
                                          .intensity = point->intensity, .range = point->range, .radius = point->radius,
                                          .glow = point->glow),
                         .movable = true};
}

bool world_snapshot_lights(Context *cx, World *world, Snapshot *snapshot) {
    while (snapshot->lights.count) release(snapshot->lights.at[--snapshot->lights.count].baked_in);
    snapshot->listed.count = 0;
    for (size_t i = 0; i < world->lights.count; i++)
        if (shines(world->lights.at[i]) && !add_light(cx, world, world->lights.at[i], snapshot)) return false;
    for (uint32_t i = 0; i < world->point_light_count; i++)
        if (!array_push(cx, &snapshot->lights, placed_point_light(&world->point_lights[i]))) return false;
    return true;
}

BakedLighting *world_leading_lighting(World *world, Affine *world_from_bake) {
    for (Entity *entity = world->lighting ? NULL : world->oldest; entity; entity = entity->newer) {
        BakedLighting *lighting = entity->model && entity->model->asset ? entity->model->asset->lighting : NULL;
        if (!lighting || !entity->model->enabled || !entity_is_shown(entity)) continue;
        Affine inverse;
        *world_from_bake = affine_multiply(&entity_placement(entity)->world_from_local, &lighting->scene_from_bake);
        if (fits_floats(world_from_bake) && affine_invert(world_from_bake, &inverse) && fits_floats(&inverse))
            return lighting;
    }
    *world_from_bake = world->lighting ? world->lighting->scene_from_bake : AFFINE_IDENTITY;
    return world->lighting;
}

bool world_snapshot_surroundings(World *world, Snapshot *snapshot) {
    Snapshot before = *snapshot;
    const Entity *sky = world_active_environment(world);
    snapshot->environment.settings = sky ? sky->environment->settings : LX_DESC(lx_environment);
    REPLACE_HELD(snapshot->environment.sky, sky ? sky->environment->sky : NULL);
    REPLACE_HELD(snapshot->lighting, world_leading_lighting(world, &snapshot->world_from_bake));
    return !same_bits(&before, snapshot, sizeof before);
}

bool world_snapshot(Context *cx, World *world, Snapshot *snapshot) {
    world_snapshot_surroundings(world, snapshot);
    for (Entity *entity = world->oldest; entity; entity = entity->newer)
        if (entity_is_drawn(entity) && !add_mesh(cx, world, entity, snapshot)) return false;
    return world_snapshot_volumes(cx, world, snapshot) && world_snapshot_lights(cx, world, snapshot);
}

static void placed_mesh_free(PlacedMesh *placed) {
    for (uint32_t slot = 0; slot < placed->material_count; slot++) release(placed->materials[slot]);
    mem_free(placed->materials);
    mem_free(placed->name);
    release(placed->mesh);
    release(placed->lightmap);
}

void snapshot_keep_static(Snapshot *snapshot) {
    size_t meshes = 0, lights = 0;
    for (size_t i = 0; i < snapshot->meshes.count; i++) {
        PlacedMesh *placed = &snapshot->meshes.at[i];
        release(TAKE(placed->lightmap));
        if (placed->movable)
            placed_mesh_free(placed);
        else
            snapshot->meshes.at[meshes++] = *placed;
    }
    for (size_t i = 0; i < snapshot->lights.count; i++) {
        PlacedLight *placed = &snapshot->lights.at[i];
        release(TAKE(placed->baked_in));
        if (!placed->movable && placed->light.mode != LX_LIGHT_MODE_REALTIME) snapshot->lights.at[lights++] = *placed;
    }
    size_t volumes = 0;
    for (size_t i = 0; i < snapshot->volumes.count; i++) {
        if (snapshot->volumes.at[i].movable)
            release(snapshot->volumes.at[i].voxels);
        else
            snapshot->volumes.at[volumes++] = snapshot->volumes.at[i];
    }
    snapshot->volumes.count = volumes;
    snapshot->meshes.count = meshes;
    snapshot->lights.count = lights;
    release(TAKE(snapshot->lighting));
}

bool snapshot_freeze_materials(Context *cx, Snapshot *snapshot) {
    OWNED ARRAY(Material *) copies = {0};
    OWNED Map copy_by_original = {0};
    for (size_t i = 0; i < snapshot->meshes.count; i++) {
        for (uint32_t slot = 0; slot < snapshot->meshes.at[i].material_count; slot++) {
            Material **material = &snapshot->meshes.at[i].materials[slot];
            if (!*material) continue;
            uint32_t earlier = map_get(&copy_by_original, pointer_key(*material));
            HELD Material *copy = earlier < copies.count ? retain(copies.at[earlier]) : material_copy(cx, *material);
            if (!copy || !map_put(cx, &copy_by_original, pointer_key(*material), (uint32_t)copies.count) ||
                !array_push(cx, &copies, copy))
                return false;
            REPLACE_HELD(*material, copy);
        }
    }
    return true;
}

void snapshot_free(Snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->meshes.count; i++) placed_mesh_free(&snapshot->meshes.at[i]);
    for (size_t i = 0; i < snapshot->lights.count; i++) release(snapshot->lights.at[i].baked_in);
    for (size_t i = 0; i < snapshot->volumes.count; i++) release(snapshot->volumes.at[i].voxels);
    array_free(&snapshot->volumes);
    array_free(&snapshot->meshes);
    array_free(&snapshot->lights);
    array_free(&snapshot->listed);
    release(TAKE(snapshot->environment.sky));
    release(TAKE(snapshot->lighting));
}

Bounds world_bounds(World *world, Entity *root) {
    Bounds bounds = BOUNDS_EMPTY;
    world_update_skin_poses(world);
    for (Entity *at = root ? root : world->oldest; at; at = root ? entity_next_within(at, root) : at->newer) {
        PlacedVolume volume;
        if (entity_volume(at, &volume)) bounds = bounds_join(bounds, placed_volume_bounds(&volume));
        if (!entity_is_drawn(at)) continue;
        const Affine *world_from_local = &entity_placement(at)->world_from_local;
        for (uint32_t i = 0; i < at->renderer->mesh->primitive_count; i++) {
            const Primitive *primitive = &at->renderer->mesh->primitives[i];
            const Geometry *geometry = primitive->geometry;
            const SkinPose *skin_pose = geometry->rig ? entity_skin_pose(world, at) : NULL;
            Bounds local = skin_pose ? rig_bounds(geometry->rig, skin_pose) : geometry->bounds;
            if (world_material(world, at->renderer, primitive)->role != LX_ROLE_IGNORE && !bounds_empty(local))
                bounds = bounds_join(bounds, affine_bounds(world_from_local, local));
        }
    }
    return bounds;
}

void world_apply_bake(World *world, const Snapshot *baked, const BakedLighting *lighting) {
    for (Entity *entity = world->oldest; entity; entity = entity->newer) {
        if (entity->renderer) release(TAKE(entity->renderer->lightmap));
        if (entity->light) release(TAKE(entity->light->baked_in));
        world_note(world, entity);
    }
    for (size_t i = 0; i < baked->meshes.count; i++) {
        const PlacedMesh *placed = &baked->meshes.at[i];
        const Entity *entity = world_find(world, placed->entity);
        if (entity && entity->renderer && entity->renderer->mesh == placed->mesh)
            entity->renderer->lightmap = retain(placed->lightmap);
    }
    for (size_t i = 0; i < baked->lights.count; i++) {
        const Entity *entity = world_find(world, baked->lights.at[i].entity);
        if (entity && entity->light) entity->light->baked_in = retain(baked->lights.at[i].baked_in);
    }
    world_set_lighting(world, lighting);
}
