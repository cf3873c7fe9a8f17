#include "base/memory.h"

#include "base/callbacks.h"
#include "base/pool.h"
#include "os/mapping.h"

#include <string.h>

// Precedes every block, so that freeing needs no context.
typedef struct Header {
    _Alignas(16) Callbacks *callbacks;
    size_t size;
} Header;

static void count_bytes(Callbacks *callbacks, size_t freed, size_t taken) {
    size_t live = atomic_fetch_add(&callbacks->live_bytes, taken - freed) + taken - freed;
    size_t peak = callbacks->peak_bytes;
    while (live > peak && !atomic_compare_exchange_weak(&callbacks->peak_bytes, &peak, live)) continue;
}

void *mem_resize(Context *cx, void *block, size_t count, size_t size) {
    if (cx->task && cx->task->cancelled) {
        error_set(cx, LX_ERROR_CANCELLED, "it was cancelled");
        return NULL;
    }
    Callbacks *callbacks = cx->callbacks;
    Header *header = block ? (Header *)block - 1 : NULL;
    size_t old_bytes = header ? header->size : 0;
    size_t bytes;
    bool too_large = __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2;
    header = too_large ? NULL : callbacks->allocate(callbacks->allocate_user, header, sizeof(Header) + bytes);
    if (!header) {
        error_set(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, asking for %.0f bytes", (double)count * (double)size);
        return NULL;
    }
    *header = (Header){callbacks, bytes};
    count_bytes(callbacks, old_bytes, bytes);
    return header + 1;
}

#define PIECE_BYTES ((size_t)2 << 20)

static bool clear_piece(Context *cx, void *block, size_t piece) {
    (void)cx;
    size_t at = piece * PIECE_BYTES, left = ((const Header *)block - 1)->size - at;
    memset((char *)block + at, 0, left < PIECE_BYTES ? left : PIECE_BYTES);
    return true;
}

// Touching memory for the first time costs a fault for each page. So a large block has huge pages, and all threads
// clear it.
void *mem_alloc(Context *cx, size_t count, size_t size) {
    void *block = mem_resize(cx, NULL, count, size);
    size_t bytes = count * size;
    if (!block || bytes < 4 * PIECE_BYTES) return block ? memset(block, 0, bytes) : NULL;
    os_prefer_huge_pages(block, bytes);
    parallel_for(cx, (bytes - 1) / PIECE_BYTES + 1, clear_piece, block);
    return block;
}

void *mem_copy(Context *cx, const void *source, size_t count, size_t size) {
    void *block = mem_resize(cx, NULL, count, size);
    return block && count ? memcpy(block, source, count * size) : block;
}

char *mem_string(Context *cx, const char *text) {
    if (!text) text = "";
    return mem_copy(cx, text, strlen(text) + 1, 1);
}

void mem_free(void *block) {
    if (!block) return;
    Header *header = (Header *)block - 1;
    Callbacks *callbacks = header->callbacks;
    count_bytes(callbacks, header->size, 0);
    callbacks->allocate(callbacks->allocate_user, header, 0);
}

size_t mem_live_bytes(const Context *cx) { return cx->callbacks->live_bytes; }
size_t mem_peak_bytes(const Context *cx) { return cx->callbacks->peak_bytes; }

void *ref_counted_create(Context *cx, size_t size, void (*clear)(void *object)) {
    RefCounted *ref = mem_alloc(cx, 1, size);
    if (ref) *ref = (RefCounted){.count = 1, .clear = clear};
    return ref;
}

#define CACHE_REFERENCE ((uint64_t)1 << 32)

static void *add_reference(const void *object, uint64_t reference) {
    RefCounted *ref = (RefCounted *)object;
    if (ref) atomic_fetch_add(&ref->count, reference);
    return ref;
}

static void drop_reference(const void *object, uint64_t reference) {
    RefCounted *ref = (RefCounted *)object;
    if (!ref || atomic_fetch_sub(&ref->count, reference) != reference) return;
    if (ref->clear) ref->clear(ref);
    mem_free(ref);
}

void *retain(const void *object) { return add_reference(object, 1); }
void release(const void *object) { drop_reference(object, 1); }
void *retain_in_cache(const void *object) { return add_reference(object, CACHE_REFERENCE); }
void release_from_cache(const void *object) { drop_reference(object, CACHE_REFERENCE); }
bool is_only_cached(const void *object) { return ((RefCounted *)object)->count % CACHE_REFERENCE == 0; }

static void *pointer_in(const void *variable) {
    void *pointer;
    memcpy(&pointer, variable, sizeof pointer);
    return pointer;
}

void free_variable(void *variable) { mem_free(pointer_in(variable)); }
void release_variable(void *variable) { release(pointer_in(variable)); }
