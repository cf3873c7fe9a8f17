// The tables of a frame's radiance cache. See frame/radiance_cache.h.
#ifndef SHADERS_LAYOUT_RADIANCE_CACHE_H
#define SHADERS_LAYOUT_RADIANCE_CACHE_H

#include "shaders/layout/math.h"

#define RADIANCE_SLOTS 65536u

// Which cell a slot holds, and the frame of the oldest sample that its entry may have.
STRUCT(RadianceKey) { uint cell, oldest; };
DEVICE_ARRAY(RadianceKeys, RadianceKey, 8)

// What a white diffuse surface reflects, of all light but the analytic lights' direct light. It has two running means,
// and the recent one takes the other's place from time to time. So light that has gone leaves no tail.
STRUCT(RadianceEntry) {
    Float3 position;   // Of the latest sample.
    uint recent_since; // A frame.
    Float3 mean;
    float count;
    Float3 recent_mean;
    float recent_count;
};
DEVICE_ARRAY(RadianceEntries, RadianceEntry, 16)

// A point from which a path asks that a slot's next sample be traced.
STRUCT(RadianceRequest) {
    Float3 position;
    uint cell;
    uint geometric_normal, normal; // From pack_direction().
    uint starts_anew, padding;     // Whatever the slot holds is to be dropped.
};
DEVICE_ARRAY(RadianceRequests, RadianceRequest, 16)

// A vote has a random priority above one more than its request's index. So the winner does not depend on their order.
#define REQUEST_BITS 21u
#define MOST_REQUESTS ((1u << REQUEST_BITS) - 1u)

STRUCT(RadianceCache) {
    RadianceKeys keys; // These three have RADIANCE_SLOTS each.
    RadianceEntries entries;
    Uints votes;               // The highest of the latest frame, or 0.
    RadianceRequests requests; // One for each block of pixels.
    Uints voted, voted_count;  // The slots that have a vote, in any order.
    uint frame;
    uint lifetime; // No sample is used for so many frames.
};
DEVICE_TABLE(RadianceCacheAddress, RadianceCache, 8)

#endif
