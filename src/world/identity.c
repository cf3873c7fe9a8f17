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

IdentitySource identity_source(const Entity *entity) {
    bool has_mesh = entity->renderer != NULL;
    if (entity->key) return (IdentitySource){hash_bytes(KEY_SEED, entity->key, strlen(entity->key)), true, has_mesh};
    if (stored_cache_key(entity)) return (IdentitySource){stored_cache_key(entity)->key_hash, true, has_mesh};
    return (IdentitySource){0, entity->model && !has_mesh, has_mesh};
}

bool identify(Context *cx, Map *uses, IdentitySource source, const char *name, uint64_t above, uint64_t *hash) {
    *hash = source.has_hash ? source.hash : source.has_mesh || *name ? hash_bytes(above, name, strlen(name)) : above;
    if (!source.has_mesh) return true;
    for (uint32_t earlier; (earlier = map_get(uses, *hash)) != MAP_ABSENT; *hash = hash_u64(*hash + earlier))
        if (!map_put(cx, uses, *hash, earlier + 1)) return false;
    return map_put(cx, uses, *hash, 1);
}

bool identities_find(Context *cx, World *world, Identities *identities) {
    OWNED Map uses = {0};
    for (const Entity *root = world_oldest(world); root; root = root->newer) {
        for (const Entity *entity = root->parent ? NULL : root; entity; entity = entity_next_within(entity, root)) {
            uint64_t above = identity_of(identities, entity->parent), hash;
            if (!identify(cx, &uses, identity_source(entity), entity->name, above, &hash) ||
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
