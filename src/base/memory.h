// Memory: plain blocks, blocks that are freed with their scope, and reference-counted objects.
#pragma once

#include "base/context.h"

#include <string.h>

// Zeroed and aligned to 16 bytes. Null only on failure, even for a count of 0.
void *mem_alloc(Context *cx, size_t count, size_t size);
void *mem_alloc_raw(Context *cx, size_t count, size_t size); // Not zeroed.
void *mem_copy(Context *cx, const void *source, size_t count, size_t size);
char *mem_string(Context *cx, const char *text); // Null copies as "".

// Grows a block, or null, with zeros. On failure it is left as it was. A large one gets pages of its own, so that it is
// never copied again.
void *mem_extend(Context *cx, void *block, size_t count, size_t size);
void mem_free(void *block);

size_t mem_live_bytes(const Context *cx);
size_t mem_peak_bytes(const Context *cx);

#define NEW(cx, type, count) ((type *)mem_alloc(cx, count, sizeof(type)))
#define COPY(cx, source, count) mem_copy(cx, source, count, sizeof *(source))

// The first member of a reference-counted object. Any thread may retain and release it, and the last release frees it.
typedef struct RefCounted {
    _Atomic uint64_t count;      // Caches' references count in the high half, so that one read sees both kinds.
    void (*clear)(void *object); // Frees what the object owns, but not the object. May be null.
} RefCounted;

// A zeroed object with one reference.
void *ref_counted_create(Context *cx, size_t size, void (*clear)(void *object));
void *retain(const void *object); // Both accept null.
void release(const void *object);

// Retains `object`, stores it in `variable`, and releases what that held before.
#define REPLACE_HELD(variable, object)   \
    ({                                   \
        const void *former = (variable); \
        (variable) = retain(object);     \
        release(former);                 \
    })

// retain() and release() for a cache, which drops an object once is_only_cached(). Waiting for a count of 1 instead
// would keep an object for ever that is in two caches.
void *retain_in_cache(const void *object);
void release_from_cache(const void *object);
bool is_only_cached(const void *object);

// A cache is swept a little at a time, downward and round again, so that its last entry may fill a place that is freed.
static inline size_t sweep_next(size_t cursor, size_t count) { return (cursor && cursor < count ? cursor : count) - 1; }

// Compares bytes, padding included. It suits a test for change in which a false alarm does no harm.
static inline bool same_bits(const void *a, const void *b, size_t size) { return memcmp(a, b, size) == 0; }

// `OWNED float *weights = NEW(...)` is freed, and `HELD Mesh *mesh = ...` released, when its scope ends.
// TAKE(variable) moves the value out first.
void free_variable(void *variable);
void release_variable(void *variable);
#define SCOPED(function) __attribute__((cleanup(function)))
#define OWNED SCOPED(free_variable)
#define HELD SCOPED(release_variable)
#define TAKE(variable)                   \
    ({                                   \
        __auto_type taken_ = (variable); \
        (variable) = NULL;               \
        taken_;                          \
    })

#define SWAP(a, b)                 \
    do {                           \
        __auto_type swapped = (a); \
        (a) = (b);                 \
        (b) = swapped;             \
    } while (0)
