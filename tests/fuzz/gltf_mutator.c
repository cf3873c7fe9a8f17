// Most changes of a byte break the JSON and get no further, so most mutations here change the tree instead.
#include "fuzz.h"

#include "base/map.h"
#include "formats/gltf/uri.h"

#include <jansson.h>
#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static Context context;

__attribute__((constructor)) static void start(void) { open_small_context(&context); }

static uint64_t roll(uint64_t *state, uint64_t sides) { return hash_u64(++*state) % sides; }

typedef struct Slot {
    json_t *holder, *value;
    const char *key; // Or null, with `index`.
    size_t index;
} Slot;

// Each value in the tree is as likely as any other.
static void pick_slot(json_t *holder, uint64_t *state, size_t *seen, Slot *slot) {
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach(holder, key, value) {
        if (!roll(state, ++*seen)) *slot = (Slot){holder, value, key, 0};
        pick_slot(value, state, seen, slot);
    }
    json_array_foreach(holder, index, value) {
        if (!roll(state, ++*seen)) *slot = (Slot){holder, value, NULL, index};
        pick_slot(value, state, seen, slot);
    }
}

static Slot any_slot(json_t *root, uint64_t *state) {
    Slot slot = {0};
    pick_slot(root, state, &(size_t){0}, &slot);
    return slot;
}

// A data URI with other bytes, as many as before so that the views still fit.
static json_t *mutate_data(const char *uri) {
    OWNED Bytes bytes = {0};
    if (!uri_decode_data(&context, uri, &bytes) || !bytes.count) return json_null();
    LLVMFuzzerMutate(bytes.at, bytes.count, bytes.count);
    OWNED char *text = NEW(&context, char, 3 * bytes.count + 7);
    char *end = stpcpy(text, "data:,");
    for (size_t i = 0; i < bytes.count; i++) end += sprintf(end, "%%%02x", bytes.at[i]);
    return json_string(text);
}

static json_t *mutate_value(json_t *value, uint64_t *state) {
    static const double edges[] = {-1,   0.5,  255,    256,    65535,  65536, 5120, 5121, 5122,  5123,
                                   5125, 5126, 0x1p30, 0x1p31, 0x1p32, 1e-30, 1e14, 3e38, -3e38, 1e300};
    if (json_is_string(value) && uri_is_data(json_string_value(value))) return mutate_data(json_string_value(value));
    switch (roll(state, 4)) {
    case 0: return json_real(edges[roll(state, COUNT_OF(edges))]);
    case 1: return json_real(json_number_value(value) + (double)roll(state, 9) - 4);
    default: return json_integer((json_int_t)roll(state, 7));
    }
}

static void mutate_tree(json_t *root, uint64_t *state) {
    Slot slot = any_slot(root, state), other = any_slot(root, state);
    json_t *buffers = json_object_get(root, "buffers");
    json_t *buffer = json_array_get(buffers, roll(state, json_array_size(buffers) + 1));
    if (!slot.value) return;
    json_t *value = NULL;
    switch (roll(state, 8)) {
    case 0: slot.key ? json_object_del(slot.holder, slot.key) : json_array_remove(slot.holder, slot.index); return;
    case 1: value = json_deep_copy(other.value); break;
    case 2: value = json_deep_copy(other.value), slot.key = slot.key && other.key ? other.key : slot.key; break;
    case 3:
    case 4: slot = (Slot){buffer, json_object_get(buffer, "uri"), "uri", 0}; break;
    default: break;
    }
    if (!value) value = mutate_value(slot.value, state);
    slot.key ? json_object_set_new(slot.holder, slot.key, value) : json_array_set_new(slot.holder, slot.index, value);
}

// Makes the text the one chunk of a .glb.
static size_t wrap_as_glb(uint8_t *data, size_t size) {
    uint32_t header[] = {0x46546c67, 2, (uint32_t)size + 20, (uint32_t)size, 0x4e4f534a};
    memmove(data + sizeof header, data, size);
    memcpy(data, header, sizeof header);
    return size + sizeof header;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    uint64_t state = hash_u64(seed);
    if (!roll(&state, 200) && size + 20 <= room) return wrap_as_glb(data, size);
    json_t *root = roll(&state, 8) ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    if (!root) return LLVMFuzzerMutate(data, size, room);
    mutate_tree(root, &state);
    size = json_dumpb(root, (char *)data, room, JSON_COMPACT);
    json_decref(root);
    return size < room ? size : room;
}
