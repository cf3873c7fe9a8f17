#include "api/registry.h"

enum { SWEPT_PER_IMPLICIT_ID = 16 }; // So that those which nothing uses stay few, whatever the program does.

static Id id_at(const Registry *registry, uint32_t index) {
    return (Id){index, registry->ids.slots.at[index].generation};
}

bool registry_add(Context *cx, Registry *registry, RegistryEntry entry, Id *id) {
    *id = (Id){0};
    if (!entry.asset) return true;
    uint32_t index = map_get(&registry->index_by_address, pointer_key(entry.asset));
    if (index != MAP_ABSENT) {
        *id = id_at(registry, index);
        return true;
    }
    if (entry.implicit) registry_sweep(registry, SWEPT_PER_IMPLICIT_ID);
    RegistryEntry *copy = COPY(cx, &entry, 1);
    Id added;
    if (!copy || !id_add(cx, &registry->ids, copy, &added)) {
        mem_free(copy);
        return false;
    }
    (entry.implicit ? retain_in_cache : retain)(entry.asset);
    if (!map_put(cx, &registry->index_by_address, pointer_key(entry.asset), added.index)) {
        registry_remove(registry, added);
        return false;
    }
    *id = added;
    return true;
}

void error_set_stale(Context *cx, const char *name, Id id) {
    if (id.generation)
        error_set(cx, LX_ERROR_STALE_ID, "%s has been destroyed or released, or belongs to another app", name);
    else if (cx->error.status && cx->error.status != LX_ERROR_STALE_ID) // It may be what a failed call returned.
        error_set(cx, LX_ERROR_STALE_ID, "%s is null (the error before this one: %s)", name, cx->error.message);
    else
        error_set(cx, LX_ERROR_STALE_ID, "%s is null", name);
}

const RegistryEntry *registry_find(Context *cx, const Registry *registry, const char *name, Id id) {
    const RegistryEntry *entry = id_find(&registry->ids, id);
    if (!entry) error_set_stale(cx, name, id);
    return entry;
}

void registry_remove(Registry *registry, Id id) {
    OWNED RegistryEntry *entry = id_find(&registry->ids, id);
    id_remove(&registry->ids, id);
    map_remove(&registry->index_by_address, pointer_key(entry->asset));
    (entry->implicit ? release_from_cache : release)(entry->asset);
}

bool registry_replace(Context *cx, Registry *registry, Id id, void *asset) {
    RegistryEntry *entry = id_find(&registry->ids, id);
    if (!map_put(cx, &registry->index_by_address, pointer_key(asset), id.index)) return false;
    map_remove(&registry->index_by_address, pointer_key(entry->asset));
    (entry->implicit ? release_from_cache : release)(entry->asset);
    entry->asset = (entry->implicit ? retain_in_cache : retain)(asset);
    return true;
}

void registry_sweep(Registry *registry, size_t most) {
    size_t count = registry->ids.slots.count;
    for (size_t left = count < most ? count : most; left; left--) {
        uint32_t i = (uint32_t)(registry->cursor = sweep_next(registry->cursor, count));
        const RegistryEntry *entry = registry->ids.slots.at[i].object;
        if (entry && entry->implicit && is_only_cached(entry->asset)) registry_remove(registry, id_at(registry, i));
    }
}

void registry_free(Registry *registry) {
    for (uint32_t i = 0; i < registry->ids.slots.count; i++)
        if (registry->ids.slots.at[i].object) registry_remove(registry, id_at(registry, i));
    array_free(&registry->ids.slots);
    map_free(&registry->index_by_address);
}
