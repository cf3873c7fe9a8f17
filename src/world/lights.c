// The Light component.
#include "world/internal.h"

// The list has room.
static void set_membership(Entities *list, Entity *entity, bool was_member, bool is_member) {
    if (is_member && !was_member) list->at[list->count++] = entity;
    if (was_member && !is_member) world_unlist(list, entity);
}

void world_remove_light(World *world, Entity *entity) {
    Light *light = entity->light;
    if (!light) return;
    world_mark_dirty(world, entity);
    set_membership(&world->distant_lights, entity, light_is_distant(&light->settings), false);
    set_membership(&world->linked_lights, entity, light_has_lists(light), false);
    if (!light->link.next) world->lights_end = light->link.from;
    link_remove(&light->link);
    world->light_count--;
    mem_free(light->listed);
    release(light->profile);
    entity_drop_baked_light(entity);
    mem_free(TAKE(entity->light));
}

bool world_set_light(Context *cx, World *world, Entity *entity, const lx_light *light, const LightProfile *profile) {
    world_capture_entity(world, entity);
    if (!light) {
        world_remove_light(world, entity);
        return true;
    }
    bool was_distant = entity->light && light_is_distant(&entity->light->settings);
    if (light_is_distant(light) && !was_distant &&
        !array_reserve(cx, &world->distant_lights, world->distant_lights.count + 1))
        return false;
    if (!entity->light) {
        if (!(entity->light = NEW(cx, Light, 1))) return false;
        entity->light->entity = entity;
        link_insert(world->lights_end, &entity->light->link);
        world->lights_end = &entity->light->link.next;
        world->light_count++;
    }
    set_membership(&world->distant_lights, entity, was_distant, light_is_distant(light));
    entity->light->settings = *light;
    REPLACE_HELD(entity->light->profile, profile);
    world_mark_dirty(world, entity);
    return true;
}

static void note_listed(World *world, Entity *listed) {
    if (!listed || listed->is_listed_by_light) return;
    listed->is_listed_by_light = true;
    world_invalidate_placements(world, listed);
}

bool world_set_light_lists(Context *cx, World *world, Entity *entity, const lx_light_lists *lists) {
    world_capture_entity(world, entity);
    size_t count = (size_t)lists->include_count + lists->exclude_count;
    OWNED lx_entity *listed = NEW(cx, lx_entity, count);
    if (!listed || !array_reserve(cx, &world->linked_lights, world->linked_lights.count + 1)) return false;
    for (size_t i = 0; i < count; i++) {
        listed[i] = i < lists->include_count ? lists->include_only[i] : lists->exclude[i - lists->include_count];
        note_listed(world, world_find(world, listed[i]));
    }
    Light *light = entity->light;
    set_membership(&world->linked_lights, entity, light_has_lists(light), count > 0);
    SWAP(light->listed, listed);
    light->include_count = lists->include_count;
    light->exclude_count = lists->exclude_count;
    world->changes.light_lists = true;
    world_mark_dirty(world, entity);
    return true;
}
