// The buffers of a frame's radiance cache. See shaders/frame/radiance_cache.h.
#pragma once

#include "device/device.h"
#include "shaders/layout/radiance_cache.h"

// All zeros is an empty one.
typedef struct HostRadianceCache {
    Buffer root, keys, entries, votes, requests, voted, voted_count;
    uint32_t frames; // That have used it in a row.
    bool has_votes;  // Of the frame before, which are still to be traced.
} HostRadianceCache;

struct Frame;

// Readies it for a frame, and sets `address` to its own, or to null if the frame reuses no paths. It will use no sample
// for `lifetime` frames.
bool radiance_cache_begin(Context *cx, struct Frame *frame, uint32_t lifetime, RadianceCacheAddress *address);
void radiance_cache_free(HostRadianceCache *cache);
