// Kernel: traces a whole path for each slot of the radiance cache that the frame before has voted for, and adds it to
// the slot's entry.
#ifndef SHADERS_FRAME_UPDATE_RADIANCE_CACHE_H
#define SHADERS_FRAME_UPDATE_RADIANCE_CACHE_H

#include "shaders/frame/radiance_cache.h"

#define SEQUENCE_BITS 6u // A cell's samples are stratified over 2 to this power of frames.

// Negative where a creature has moved over the point since the vote: its dark inside is no sample of the cell.
HOT_FN vec3 trace_request(FrameArgs args, RadianceRequest request, uint frame) {
    ShadingPoint sp = {unpack3(request.position), unpack_direction(request.geometric_normal),
                       unpack_direction(request.normal), NONE};
    Sampler rng =
        sampler_for(request.cell + (frame >> SEQUENCE_BITS), 0u, 0u, frame % (1u << SEQUENCE_BITS), SEQUENCE_BITS);
    Path path = path_from(sp, rng, MOST_TRACED_BOUNCES);
    path.real_time = path.traces_bounces = true;
    path.reads_bake = AT(args.view, 0).reads_bake != 0u;
    vec3 light = splat3(0.0f);
    WHILE_IN_STEP(path.alive) {
        light += path_next_event(args.scene, REF(path)).light;
        if (path.alive) light += path_extend(args.scene, REF(path), path_sample(path));
        path.alive = path.alive && !path.began_buried;
    }
    if (path.began_buried) return splat3(-1.0f);
    return min3(max3(light, splat3(0.0f)), splat3(BRIGHTEST_SIGNAL));
}

FN void add_to_entry(RadianceCache cache, uint slot, RadianceRequest request, vec3 light) {
    RadianceKey key = {request.cell, AT(cache.keys, slot).oldest};
    RadianceEntry entry = AT(cache.entries, slot);
    uint period = cache.lifetime / 2u, age = cache.frame - entry.recent_since;
    if (request.starts_anew != 0u || age >= cache.lifetime) {
        // Cells that come into view together do not all drop their older samples together.
        entry.recent_since = key.oldest = cache.frame - (request.cell >> 16) % period;
        entry.count = entry.recent_count = 0.0f;
    } else if (age >= period || !is_alive(cache, slot)) {
        key.oldest = entry.recent_since;
        entry.mean = entry.recent_mean;
        entry.count = entry.recent_count;
        entry.recent_since = cache.frame;
        entry.recent_count = 0.0f;
    }
    entry.position = request.position;
    entry.count += 1.0f;
    entry.recent_count += 1.0f;
    entry.mean = pack3(lerp3(light, unpack3(entry.mean), 1.0f - 1.0f / entry.count));
    entry.recent_mean = pack3(lerp3(light, unpack3(entry.recent_mean), 1.0f - 1.0f / entry.recent_count));
    AT(cache.keys, slot) = key;
    AT(cache.entries, slot) = entry;
}

FN void update_radiance_cache(FrameArgs args, uint index) {
    RadianceCache cache = AT(AT(args.signals, 0).cache, 0);
    if (index >= AT(cache.voted_count, 0)) return;
    uint slot = AT(cache.voted, index);
    RadianceRequest request = AT(cache.requests, (AT(cache.votes, slot) & MOST_REQUESTS) - 1u);
    AT(cache.votes, slot) = 0u;
    vec3 light = trace_request(args, request, cache.frame);
    if (light[0] >= 0.0f) add_to_entry(cache, slot, request, light);
}

#endif
