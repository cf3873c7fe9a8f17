#include "render/frame.h"

void radiance_cache_free(HostRadianceCache *cache) {
    Buffer *buffers[] = {&cache->root,     &cache->keys,  &cache->entries,    &cache->votes,
                         &cache->requests, &cache->voted, &cache->voted_count};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
    *cache = (HostRadianceCache){0};
}

static bool empty_cache(Context *cx, const Frame *frame, HostRadianceCache *cache, size_t request_bytes) {
    return frame_reserve_buffer(cx, frame, &cache->root, sizeof(RadianceCache)) &&
           frame_reserve_buffer(cx, frame, &cache->keys, RADIANCE_SLOTS * sizeof(RadianceKey)) &&
           frame_reserve_buffer(cx, frame, &cache->entries, RADIANCE_SLOTS * sizeof(RadianceEntry)) &&
           frame_reserve_buffer(cx, frame, &cache->votes, RADIANCE_SLOTS * sizeof(uint32_t)) &&
           frame_reserve_buffer(cx, frame, &cache->requests, request_bytes) &&
           frame_reserve_buffer(cx, frame, &cache->voted, RADIANCE_SLOTS * sizeof(uint32_t)) &&
           frame_reserve_buffer(cx, frame, &cache->voted_count, sizeof(uint32_t)) && buffer_clear(cx, &cache->keys) &&
           buffer_clear(cx, &cache->entries) && buffer_clear(cx, &cache->votes) &&
           buffer_clear(cx, &cache->voted_count);
}

bool radiance_cache_begin(Context *cx, Frame *frame, uint32_t lifetime, RadianceCacheAddress *address) {
    HostRadianceCache *cache = &frame->radiance_cache;
    const View *last = frame->viewports.count ? &frame->viewports.at[frame->viewports.count - 1].view : &(View){0};
    bool has_moved = false;
    for (int axis = 0; axis < 3; axis++) has_moved |= frame->previous.origin[axis] != frame->sync->scene.origin[axis];
    if (!last->reuse_bits || !frame->previous.count || has_moved) cache->frames = 0;
    cache->has_votes = cache->frames > 0;
    *address = NULL;
    if (!last->reuse_bits) return true;

    size_t requests = minu(last->first_block + (view_invocations(last) >> last->reuse_bits), MOST_REQUESTS);
    if (!cache->frames && !empty_cache(cx, frame, cache, requests * sizeof(RadianceRequest))) return false;
    RadianceCache root = {.keys = cache->keys.address,
                          .entries = cache->entries.address,
                          .votes = cache->votes.address,
                          .requests = cache->requests.address,
                          .voted = cache->voted.address,
                          .voted_count = cache->voted_count.address,
                          .frame = CONVERGED_FRAMES + cache->frames++, // So a slot of zeros has expired.
                          .lifetime = lifetime};
    *address = cache->root.address;
    return buffer_write(cx, &cache->root, 0, &root, sizeof root);
}
