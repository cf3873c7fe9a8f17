#include "gpu_scene/asset_cache.h"

CachedAsset *asset_cache_entry(const AssetCache *cache, const void *asset) {
    uint32_t index = map_get(&cache->index_by_asset, pointer_key(asset));
    return index == MAP_ABSENT ? NULL : &cache->list.at[index];
}

const Buffer *asset_cache_find(const AssetCache *cache, const void *asset, uint64_t key) {
    const CachedAsset *cached = asset_cache_entry(cache, asset);
    for (size_t i = 0; cached && i < cached->buffers.count; i++)
        if (cached->buffers.at[i].key == key) return &cached->buffers.at[i].buffer;
    return NULL;
}

const struct SharedBlas *asset_cache_blas(const AssetCache *cache, const void *geometry) {
    const CachedAsset *cached = asset_cache_entry(cache, geometry);
    return cached && cached->blas ? blas_shared(cached->blas) : NULL;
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
    if (!cached || !array_push(cx, &cached->buffers, (CachedBuffer){key, buffer})) {
        buffer_free(&buffer);
        return false;
    }
    cache->bytes += buffer.size;
    cache->added_bytes += buffer.size;
    return true;
}

void asset_cache_drop(AssetCache *cache, CachedAsset *cached, size_t buffer) {
    cache->bytes -= cached->buffers.at[buffer].buffer.size;
    buffer_free(&cached->buffers.at[buffer].buffer);
    cached->buffers.at[buffer] = cached->buffers.at[--cached->buffers.count];
}

static void evict(AssetCache *cache, CachedAsset *cached) {
    while (cached->buffers.count) asset_cache_drop(cache, cached, 0);
    array_free(&cached->buffers);
    blas_free(cached->blas);
    release_from_cache(cached->asset);
}

double asset_cache_sweep_share(const AssetCache *cache) {
    return cache->bytes ? fmin(4.0 * (double)cache->added_bytes / (double)cache->bytes, 1) : 0;
}

void asset_cache_sweep(AssetCache *cache, double share) {
    cache->added_bytes = 0;
    for (size_t left = entries_to_sweep(cache->list.count, share); left; left--) {
        cache->cursor = sweep_next(cache->cursor, cache->list.count);
        CachedAsset *cached = &cache->list.at[cache->cursor];
        if (!is_only_cached(cached->asset)) continue;
        const CachedAsset *last = &cache->list.at[--cache->list.count];
        map_replace(&cache->index_by_asset, pointer_key(last->asset), (uint32_t)cache->cursor);
        map_remove(&cache->index_by_asset, pointer_key(cached->asset));
        evict(cache, cached);
        *cached = *last;
    }
}

void asset_cache_free(AssetCache *cache) {
    for (size_t i = 0; i < cache->list.count; i++) evict(cache, &cache->list.at[i]);
    array_free(&cache->list);
    map_free(&cache->index_by_asset);
}
