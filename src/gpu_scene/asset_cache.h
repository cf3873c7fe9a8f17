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
    DeviceBlas *blas;    // A geometry's, if it was preloaded.
    uint32_t edits;      // The rest are for an image. Those of its edits that the buffers have.
    bool is_in_material; // It is, or has been.
    bool has_spare_mips; // It has both sets, and nothing has used either.
} CachedAsset;

// All zeros is an empty set.
typedef struct AssetCache {
    ARRAY(CachedAsset) list;
    Map index_by_asset;
    size_t bytes, added_bytes; // All, and those that have come since the last sweep.
    size_t cursor;             // Of the sweep.
} AssetCache;

// `key` tells one asset's buffers apart. Null if there is none such.
const Buffer *asset_cache_find(const AssetCache *cache, const void *asset, uint64_t key);

// Null unless the geometry was preloaded.
const struct SharedBlas *asset_cache_blas(const AssetCache *cache, const void *geometry);

CachedAsset *asset_cache_entry(const AssetCache *cache, const void *asset);   // Or null.
void asset_cache_drop(AssetCache *cache, CachedAsset *cached, size_t buffer); // Its last buffer takes that place.

// Takes over `buffer`, which may be no buffer, whatever the result.
bool asset_cache_add(Context *cx, AssetCache *cache, const void *asset, uint64_t key, Buffer buffer);

// The share of its assets at which the next sweep should look, for unused ones to stay under a quarter of the bytes.
double asset_cache_sweep_share(const AssetCache *cache);
// Looks at that share of the assets, and lets go of those that nothing else holds.
void asset_cache_sweep(AssetCache *cache, double share);
void asset_cache_free(AssetCache *cache);

// How many of `count` entries make a share. A small cache is swept whole.
static inline size_t entries_to_sweep(size_t count, double share) {
    return smaller_size(count, 64 + (size_t)(share * (double)count));
}
