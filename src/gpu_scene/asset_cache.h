// Assets' data on a device. It is sent once, and stays for as long as anything else holds the asset.
#pragma once

#include "base/map.h"
#include "device/device.h"

typedef struct CachedBuffer {
    uint64_t key;
    Buffer buffer;
} CachedBuffer;

typedef struct CachedAsset {
    const RefCounted *asset; // Held.
    ARRAY(CachedBuffer) buffers;
} CachedAsset;

// All zeros is an empty set.
typedef struct AssetCache {
    ARRAY(CachedAsset) list;
    Map index_by_asset;
} AssetCache;

// `key` tells one asset's buffers apart. Null if there is none such.
const Buffer *asset_cache_find(const AssetCache *cache, const void *asset, uint64_t key);

// Takes over `buffer`, which may be no buffer, whatever the result.
bool asset_cache_add(Context *cx, AssetCache *cache, const void *asset, uint64_t key, Buffer buffer);

// Whether over a quarter of their bytes belong to assets that nothing else holds.
bool asset_cache_wants_sweeping(const AssetCache *cache);
bool asset_cache_sweep(Context *cx, AssetCache *cache); // Lets those go. No acceleration structure may still use them.
void asset_cache_free(AssetCache *cache);
