// Entities by name. Those whose names have one hash form a ring in order of creation, and the map has its oldest.
#include "world/internal.h"

static uint64_t hash_of(const char *name) { return hash_bytes(0, name, strlen(name)); }

static Entity *oldest_with_hash(const World *world, uint64_t hash) {
    uint32_t index = map_get(&world->index_by_name, hash);
    return index == MAP_ABSENT ? NULL : world_entity_at(world, index);
}

bool world_list_name(Context *cx, World *world, Entity *entity) {
    uint64_t hash = hash_of(entity->name);
    Entity *oldest = oldest_with_hash(world, hash);
    entity->next_by_name = oldest ? oldest : entity;
    entity->previous_by_name = oldest ? oldest->previous_by_name : entity;
    entity->next_by_name->previous_by_name = entity->previous_by_name->next_by_name = entity;
    return oldest || map_put(cx, &world->index_by_name, hash, entity->id.index);
}

void world_unlist_name(World *world, Entity *entity) {
    uint64_t hash = hash_of(entity->name);
    if (entity->next_by_name == entity)
        map_remove(&world->index_by_name, hash);
    else if (oldest_with_hash(world, hash) == entity)
        map_replace(&world->index_by_name, hash, entity->next_by_name->id.index);
    entity->next_by_name->previous_by_name = entity->previous_by_name;
    entity->previous_by_name->next_by_name = entity->next_by_name;
}

Entity *world_find_name(const World *world, const char *name) {
    Entity *oldest = oldest_with_hash(world, hash_of(name));
    for (Entity *at = oldest; at; at = at->next_by_name == oldest ? NULL : at->next_by_name)
        if (strcmp(at->name, name) == 0) return at;
    return NULL;
}
