#include "world/deformer.h"
#include "world/internal.h"

const SceneChanges *world_changes(const World *world) { return &world->changes; }

bool world_scene_has_changed(const World *world) {
    const SceneChanges *changes = &world->changes;
    return changes->all || changes->meshes.count || changes->lights || changes->point_lights || changes->environment ||
           changes->volumes.count || changes->materials || changes->weather || world->outdated_deformers;
}

bool world_has_changed(const World *world) {
    return world_scene_has_changed(world) || world->changes.edited_images.count;
}

Entity *world_entity_at(const World *world, uint32_t index) { return world->ids.slots.at[index].object; }
size_t world_index_limit(const World *world) { return world->ids.slots.count; }

static void list_once(World *world, Indices *list, uint8_t bit, uint32_t index) {
    if (!(world->listed_in.at[index] & bit)) list->at[list->count++] = index;
    world->listed_in.at[index] |= bit;
}

void world_mark_moved(World *world, const Entity *entity) {
    list_once(world, &world->moved, LISTED_AS_MOVED, entity->id.index);
}

void world_mark_posed(World *world, const Entity *entity) {
    list_once(world, &world->changes.volumes, LISTED_AS_VOLUME, entity->id.index);
}

void world_mark_dirty(World *world, const Entity *entity) {
    SceneChanges *changes = &world->changes;
    bool affects_environment = entity->environment || entity->owns_probes;
    if (entity->skeletons || entity->deformer) world_outdate_skin_poses(world, entity);
    if (entity->animator_sleeps || entity->sleepers || entity->origin.asset) world_wake_animators(world, entity);
    changes->lights |= entity->light != NULL;
    changes->point_lights |= entity->lists_point_lights;
    changes->environment |= affects_environment;
    if (entity->renderer || entity->volume) world_mark_moved(world, entity);
    if (entity->volume) world_mark_posed(world, entity);
    if (entity->renderer || entity->light || affects_environment)
        list_once(world, &changes->meshes, LISTED_AS_CHANGED, entity->id.index);
}

// Invalidation stops at a placement that is invalid already, so an entity that leaves the list must have a valid one.
static Indices emptied(World *world, Indices entities, uint8_t bit) {
    for (; entities.count; entities.count--) {
        uint32_t index = entities.at[entities.count - 1];
        Entity *entity = world_entity_at(world, index);
        if (entity) entity_placement(entity);
        world->listed_in.at[index] &= (uint8_t)~bit;
    }
    return entities;
}

void world_clear_changes(World *world) {
    world->lists_taken++;
    world_forget_edits(world);
    world->has_reader = true;
    world->changes = (SceneChanges){.meshes = emptied(world, world->changes.meshes, LISTED_AS_CHANGED),
                                    .volumes = emptied(world, world->changes.volumes, LISTED_AS_VOLUME),
                                    .edited_materials = world->changes.edited_materials,
                                    .edited_images = world->changes.edited_images};
}

void world_begin_relisting(World *world) {
    world->next_to_relist = world->oldest;
    world->relisted_serials = world->next_serial;
}

Entity *world_next_to_relist(const World *world) {
    Entity *next = world->next_to_relist;
    return next && next->serial < world->relisted_serials ? next : NULL;
}

void world_relist_next(World *world) {
    const Entity *entity = world->next_to_relist;
    world->next_to_relist = entity->newer;
    world->changes.lights |= entity->light != NULL;
    if (entity->volume) world_mark_posed(world, entity);
    if (entity->renderer || entity->light)
        list_once(world, &world->changes.meshes, LISTED_AS_CHANGED, entity->id.index);
}
