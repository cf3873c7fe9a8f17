#include "gpu_scene/residents.h"

const Buffer *residents_find(const Residents *residents, const void *asset, uint64_t key) {
    uint32_t place = map_get(&residents->place_by_asset, pointer_key(asset));
    const Resident *resident = place == MAP_ABSENT ? NULL : &residents->list.at[place];
    for (size_t i = 0; resident && i < resident->buffers.count; i++)
        if (resident->buffers.at[i].key == key) return &resident->buffers.at[i].buffer;
    return NULL;
}

static Resident *admit(Context *cx, Residents *residents, const void *asset) {
    uint32_t place = map_get(&residents->place_by_asset, pointer_key(asset));
    if (place != MAP_ABSENT) return &residents->list.at[place];
    place = (uint32_t)residents->list.count;
    if (!array_reserve(cx, &residents->list, place + 1) ||
        !map_put(cx, &residents->place_by_asset, pointer_key(asset), place))
        return NULL;
    residents->list.at[residents->list.count++] = (Resident){.asset = retain_in_cache(asset)};
    return &residents->list.at[place];
}

bool residents_add(Context *cx, Residents *residents, const void *asset, uint64_t key, Buffer buffer) {
    Resident *resident = admit(cx, residents, asset);
    if (resident && array_push(cx, &resident->buffers, (ResidentBuffer){key, buffer})) return true;
    buffer_free(&buffer);
    return false;
}

static bool is_forsaken(const Resident *resident) { return is_only_cached(resident->asset); }

bool residents_want_sweeping(const Residents *residents) {
    size_t all = 0, forsaken = 0;
    for (size_t i = 0; i < residents->list.count; i++) {
        const Resident *resident = &residents->list.at[i];
        size_t bytes = 0;
        for (size_t k = 0; k < resident->buffers.count; k++) bytes += resident->buffers.at[k].buffer.size;
        all += bytes;
        if (is_forsaken(resident)) forsaken += bytes;
    }
    return forsaken > all / 4;
}

static void evict(Resident *resident) {
    for (size_t i = 0; i < resident->buffers.count; i++) buffer_free(&resident->buffers.at[i].buffer);
    array_free(&resident->buffers);
    release_from_cache(resident->asset);
}

bool residents_sweep(Context *cx, Residents *residents) {
    for (size_t i = residents->list.count; i--;) {
        Resident *resident = &residents->list.at[i], *last = &residents->list.at[residents->list.count - 1];
        if (!is_forsaken(resident)) continue;
        if (!map_put(cx, &residents->place_by_asset, pointer_key(last->asset), (uint32_t)i)) return false;
        map_remove(&residents->place_by_asset, pointer_key(resident->asset));
        evict(resident);
        *resident = *last;
        residents->list.count--;
    }
    return true;
}

void residents_free(Residents *residents) {
    for (size_t i = 0; i < residents->list.count; i++) evict(&residents->list.at[i]);
    array_free(&residents->list);
    map_free(&residents->place_by_asset);
}
