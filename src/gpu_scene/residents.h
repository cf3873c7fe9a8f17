// Assets' data on a device. It is sent once, and stays for as long as anything else holds the asset.
#pragma once

#include "base/map.h"
#include "device/device.h"

typedef struct ResidentBuffer {
    uint64_t key;
    Buffer buffer;
} ResidentBuffer;

typedef struct Resident {
    const Shared *asset; // Held.
    ARRAY(ResidentBuffer) buffers;
} Resident;

// All zeros is an empty set.
typedef struct Residents {
    ARRAY(Resident) list;
    Map place_by_asset;
} Residents;

// `key` tells one asset's buffers apart. Null if there is none such.
const Buffer *residents_find(const Residents *residents, const void *asset, uint64_t key);

// Takes over `buffer`, which may be no buffer, whatever the result.
bool residents_add(Context *cx, Residents *residents, const void *asset, uint64_t key, Buffer buffer);

// Whether over a quarter of their bytes belong to assets that nothing else holds.
bool residents_want_sweeping(const Residents *residents);
bool residents_sweep(Context *cx, Residents *residents); // Lets those go. No tracer may still use them.
void residents_free(Residents *residents);
