// The baked light that a world shows.
#include "world/internal.h"

BakedLighting *world_lighting(const World *world) { return world->lighting; }

void world_set_lighting(World *world, const BakedLighting *lighting) {
    REPLACE_HELD(world->lighting, lighting);
    world->changes.environment = true;
}

BakedLighting *world_active_lighting(World *world, Affine *world_from_bake) {
    for (Entity *entity = world->lighting ? NULL : world->oldest; entity; entity = entity->newer) {
        BakedLighting *lighting = entity->model && entity->model->asset ? entity->model->asset->lighting : NULL;
        if (!lighting || !entity->model->enabled || !entity_is_shown(entity)) continue;
        *world_from_bake = affine_multiply(&entity_placement(entity)->world_from_local, &lighting->scene_from_bake);
        if (is_traceable(world_from_bake)) return lighting;
    }
    *world_from_bake = world->lighting ? world->lighting->scene_from_bake : AFFINE_IDENTITY;
    return world->lighting;
}

void world_apply_bake(World *world, const BakeResult *result) {
    for (Entity *entity = world->oldest; entity; entity = entity->newer) {
        if (entity->renderer) release(TAKE(entity->renderer->lightmap));
        if (entity->light) release(TAKE(entity->light->baked_in));
        world_mark_dirty(world, entity);
    }
    for (size_t i = 0; i < result->meshes.count; i++) {
        const LightmapBinding *baked = &result->meshes.at[i];
        const Entity *entity = world_find(world, baked->entity);
        if (entity && entity->renderer && entity->renderer->mesh == baked->mesh)
            entity->renderer->lightmap = retain(baked->lightmap);
    }
    for (size_t i = 0; i < result->lights.count; i++) {
        const Entity *entity = world_find(world, result->lights.at[i].entity);
        if (entity && entity->light) entity->light->baked_in = retain(result->lights.at[i].baked_in);
    }
    world_set_lighting(world, result->lighting);
}
