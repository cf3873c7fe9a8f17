#include "gpu_scene/asset_cache.h"

const Buffer *asset_cache_find(const AssetCache *cache, const void *asset, uint64_t key) {
    uint32_t index = map_get(&cache->index_by_asset, pointer_key(asset));
    const CachedAsset *cached = index == MAP_ABSENT ? NULL : &cache->list.at[index];
    for (size_t i = 0; cached && i < cached->buffers.count; i++)
        if (cached->buffers.at[i].key == key) return &cached->buffers.at[i].buffer;
    return NULL;
}

static CachedAsset *find_or_add(Context *cx, AssetCache *cache, const void *asset) {
    uint32_t index = map_get(&cache->index_by_asset, pointer_key(asset));
    if (index != MAP_ABSENT) return &cache->list.at[index];
    index = (uint32_t)cache->list.count;
    if (!array_reserve(cx, &cache->list, index + 1) || !map_put(cx, &cache->index_by_asset, pointer_key(asset), index))
        return NULL;
    cache->list.at[cache->list.count++] = (CachedAsset){.asset = retain_in_cache(asset)};
    return &cache->list.at[index];
}

bool asset_cache_add(Context *cx, AssetCache *cache, const void *asset, uint64_t key, Buffer buffer) {
    CachedAsset *cached = find_or_add(cx, cache, asset);
    if (cached && array_push(cx, &cached->buffers, (CachedBuffer){key, buffer})) return true;
    buffer_free(&buffer);
    return false;
}

static bool is_unused(const CachedAsset *cached) { return is_only_cached(cached->asset); }

bool asset_cache_wants_sweeping(const AssetCache *cache) {
    size_t all = 0, unused = 0;
    for (size_t i = 0; i < cache->list.count; i++) {
        const CachedAsset *cached = &cache->list.at[i];
        size_t bytes = 0;
        for (size_t k = 0; k < cached->buffers.count; k++) bytes += cached->buffers.at[k].buffer.size;
        all += bytes;
        if (is_unused(cached)) unused += bytes;
    }
    return unused > all / 4;
}

static void evict(CachedAsset *cached) {
    for (size_t i = 0; i < cached->buffers.count; i++) buffer_free(&cached->buffers.at[i].buffer);
    array_free(&cached->buffers);
    release_from_cache(cached->asset);
}

bool asset_cache_sweep(Context *cx, AssetCache *cache) {
    for (size_t i = cache->list.count; i--;) {
        CachedAsset *cached = &cache->list.at[i], *last = &cache->list.at[cache->list.count - 1];
        if (!is_unused(cached)) continue;
        if (!map_put(cx, &cache->index_by_asset, pointer_key(last->asset), (uint32_t)i)) return false;
        map_remove(&cache->index_by_asset, pointer_key(cached->asset));
        evict(cached);
        *cached = *last;
        cache->list.count--;
    }
    return true;
}

void asset_cache_free(AssetCache *cache) {
    for (size_t i = 0; i < cache->list.count; i++) evict(&cache->list.at[i]);
    array_free(&cache->list);
    map_free(&cache->index_by_asset);
}
