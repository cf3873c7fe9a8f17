// Entities' keys. The map goes by their hashes, and the rare key whose hash is taken is found by a walk.
#include "world/internal.h"

static uint64_t hash_of(const char *key) { return hash_bytes(0, key, strlen(key)); }

static Entity *next_with_hash(Entity *entity, uint64_t hash) {
    while (entity && !(entity->key && hash_of(entity->key) == hash)) entity = entity->newer;
    return entity;
}

Entity *world_find_key(const World *world, const char *key) {
    uint64_t hash = hash_of(key);
    uint32_t index = map_get(&world->index_by_key, hash);
    Entity *entity = index == MAP_ABSENT ? NULL : world_entity_at(world, index);
    if (entity && strcmp(entity->key, key) == 0) return entity;
    entity = world->keys_collide ? next_with_hash(world->oldest, hash) : NULL;
    while (entity && strcmp(entity->key, key) != 0) entity = next_with_hash(entity->newer, hash);
    return entity;
}

bool world_set_key(Context *cx, World *world, Entity *entity, const char *key) {
    world_capture_entity(world, entity);
    OWNED char *copy = key ? mem_string(cx, key) : NULL;
    if (key && !copy) return false;
    bool taken = key && map_get(&world->index_by_key, hash_of(key)) != MAP_ABSENT;
    if (key && !taken && !map_put(cx, &world->index_by_key, hash_of(key), entity->id.index)) return false;
    world->keys_collide |= taken;
    if (entity->key && map_get(&world->index_by_key, hash_of(entity->key)) == entity->id.index)
        map_remove(&world->index_by_key, hash_of(entity->key));
    mem_free(entity->key);
    entity->key = TAKE(copy);
    return true;
}

void world_pass_key(World *world, Entity *from, Entity *to) {
    to->key = TAKE(from->key);
    if (map_get(&world->index_by_key, hash_of(to->key)) == from->id.index)
        map_replace(&world->index_by_key, hash_of(to->key), to->id.index);
}
