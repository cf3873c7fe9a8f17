#include "world/identity.h"

#include <string.h>

#define KEY_SEED 0x6b6579 // So that a key is never taken for a name.

uint64_t identity_of(const Identities *identities, const Entity *entity) {
    return entity ? identities->hashes.at[map_get(&identities->index_by_entity, pointer_key(entity))] : 0;
}

// What a baked file says that the entity's node had, or null.
static const CacheKey *stored_cache_key(const Entity *entity) {
    const Origin *origin = &entity->origin;
    const Lightmap *lightmap =
        origin->asset && origin->node != NO_INDEX ? origin->asset->nodes.at[origin->node].lightmap : NULL;
    return lightmap && lightmap->cache_key.known ? &lightmap->cache_key : NULL;
}

static uint64_t first_choice(const Identities *identities, const Entity *entity) {
    if (entity->key) return hash_bytes(KEY_SEED, entity->key, strlen(entity->key));
    if (stored_cache_key(entity)) return stored_cache_key(entity)->key_hash;
    if (entity->model && !entity->renderer) return 0;
    uint64_t above = identity_of(identities, entity->parent);
    return entity->renderer || *entity->name ? hash_bytes(above, entity->name, strlen(entity->name)) : above;
}

static bool identify(Context *cx, const Identities *identities, Map *uses, const Entity *entity, uint64_t *hash) {
    *hash = first_choice(identities, entity);
    if (!entity->renderer) return true;
    for (uint32_t earlier; (earlier = map_get(uses, *hash)) != MAP_ABSENT; *hash = hash_u64(*hash + earlier))
        if (!map_put(cx, uses, *hash, earlier + 1)) return false;
    return map_put(cx, uses, *hash, 1);
}

bool identities_find(Context *cx, World *world, Identities *identities) {
    OWNED Map uses = {0};
    for (const Entity *root = world_oldest(world); root; root = root->newer) {
        for (const Entity *entity = root->parent ? NULL : root; entity; entity = entity_next_within(entity, root)) {
            uint64_t hash;
            if (!identify(cx, identities, &uses, entity, &hash) ||
                !map_put(cx, &identities->index_by_entity, pointer_key(entity), (uint32_t)identities->hashes.count) ||
                !array_push(cx, &identities->hashes, hash))
                return false;
        }
    }
    return true;
}

void identities_free(Identities *identities) {
    map_free(&identities->index_by_entity);
    array_free(&identities->hashes);
}
