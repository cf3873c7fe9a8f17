#include "world/internal.h"

const SceneChanges *world_changes(const World *world) { return &world->changes; }

bool world_has_changed(const World *world) {
    const SceneChanges *changes = &world->changes;
    return changes->meshes.count || changes->lights || changes->environment || changes->volumes || changes->materials ||
           changes->weather || world->joints_moved;
}

Entity *world_entity_at(const World *world, uint32_t index) { return world->ids.slots.at[index].object; }

void world_mark_dirty(World *world, const Entity *entity) {
    SceneChanges *changes = &world->changes;
    bool affects_environment = entity->environment || entity->owns_probes;
    world->joints_moved |= entity->is_joint || entity->deformer;
    changes->lights |= entity->light || entity->lists_point_lights;
    changes->volumes |= entity->volume != NULL;
    changes->environment |= affects_environment;
    if (!(entity->renderer || entity->volume || entity->light || affects_environment) ||
        world->is_dirty.at[entity->id.index])
        return;
    world->is_dirty.at[entity->id.index] = true;
    changes->meshes.at[changes->meshes.count++] = entity->id.index;
}

// Invalidation stops at a placement that is invalid already, so an entity that leaves the list must have a valid one.
void world_clear_changes(World *world) {
    Indices entities = world->changes.meshes;
    for (; entities.count; entities.count--) {
        uint32_t index = entities.at[entities.count - 1];
        Entity *entity = world_entity_at(world, index);
        if (entity) entity_placement(entity);
        world->is_dirty.at[index] = false;
    }
    world->changes = (SceneChanges){.meshes = entities};
}

void world_mark_material_edited(World *world, Material *material) {
    material->edits++;
    world->baked_material_edited |= material->may_be_baked;
    world->changes.materials = true;
}
