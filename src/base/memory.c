#include "base/memory.h"

#include "base/callbacks.h"
#include "base/pool.h"
#include "os/mapping.h"

#include <string.h>

// Precedes every block, so that freeing needs no context.
typedef struct Header {
    _Alignas(16) Callbacks *callbacks;
    uint64_t size : 63, is_mapped : 1;
} Header;

static Header *header_of(void *block) { return block ? (Header *)block - 1 : NULL; }
static size_t size_of(void *block) { return block ? header_of(block)->size : 0; }

static void count_bytes(Callbacks *callbacks, size_t freed, size_t taken) {
    size_t live = atomic_fetch_add(&callbacks->live_bytes, taken - freed) + taken - freed;
    size_t peak = callbacks->peak_bytes;
    while (live > peak && !atomic_compare_exchange_weak(&callbacks->peak_bytes, &peak, live)) continue;
}

static bool may_allocate(Context *cx) {
    return !cx->task || !cx->task->cancelled || fail(cx, LX_ERROR_CANCELLED, "it was cancelled");
}

static void *out_of_memory(Context *cx, size_t count, size_t size) {
    error_set(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, asking for %.0f bytes", (double)count * (double)size);
    return NULL;
}

static bool is_possible(size_t count, size_t size) {
    size_t bytes;
    return !__builtin_mul_overflow(count, size, &bytes) && bytes <= PTRDIFF_MAX / 2;
}

static void *reallocate(Context *cx, void *block, size_t count, size_t size) {
    if (!may_allocate(cx)) return NULL;
    if (!is_possible(count, size)) return out_of_memory(cx, count, size);
    Callbacks *callbacks = cx->callbacks;
    size_t old_bytes = size_of(block), bytes = count * size;
    Header *header = callbacks->allocate(callbacks->allocate_user, header_of(block), sizeof(Header) + bytes);
    if (!header) return out_of_memory(cx, count, size);
    *header = (Header){callbacks, bytes, false};
    count_bytes(callbacks, old_bytes, bytes);
    return header + 1;
}

void *mem_alloc_raw(Context *cx, size_t count, size_t size) { return reallocate(cx, NULL, count, size); }

#define MAPPED_BYTES ((size_t)1 << 20)

// They are not huge pages, each of which would stall the frame that first touches it.
static void *extend_pages(Context *cx, void *block, size_t bytes) {
    size_t old_bytes = size_of(block);
    bool was_mapped = block && header_of(block)->is_mapped;
    Header *header =
        os_extend_pages(was_mapped ? header_of(block) : NULL, sizeof(Header) + old_bytes, sizeof(Header) + bytes);
    if (!header) return out_of_memory(cx, bytes, 1);
    *header = (Header){cx->callbacks, bytes, true};
    if (block && !was_mapped) {
        memcpy(header + 1, block, old_bytes);
        mem_free(block);
    }
    count_bytes(cx->callbacks, was_mapped ? old_bytes : 0, bytes);
    return header + 1;
}

void *mem_extend(Context *cx, void *block, size_t count, size_t size) {
    if (!is_possible(count, size)) return out_of_memory(cx, count, size);
    size_t old_bytes = size_of(block), bytes = count * size;
    if (block && bytes <= old_bytes) return block;
    if (bytes >= MAPPED_BYTES && !cx->callbacks->is_users_allocator)
        return may_allocate(cx) ? extend_pages(cx, block, bytes) : NULL;
    char *extended = reallocate(cx, block, bytes, 1);
    if (extended) memset(extended + old_bytes, 0, bytes - old_bytes);
    return extended;
}

#define PIECE_BYTES ((size_t)2 << 20)

static bool clear_piece(Context *cx, void *block, size_t piece) {
    (void)cx;
    size_t at = piece * PIECE_BYTES, left = size_of(block) - at;
    memset((char *)block + at, 0, left < PIECE_BYTES ? left : PIECE_BYTES);
    return true;
}

// Touching memory for the first time costs a fault for each page. So a large block has huge pages, and all threads
// clear it.
void *mem_alloc(Context *cx, size_t count, size_t size) {
    void *block = mem_alloc_raw(cx, count, size);
    size_t bytes = count * size;
    if (!block || bytes < 4 * PIECE_BYTES) return block ? memset(block, 0, bytes) : NULL;
    os_prefer_huge_pages(block, bytes);
    parallel_for(cx, (bytes - 1) / PIECE_BYTES + 1, clear_piece, block);
    return block;
}

void *mem_copy(Context *cx, const void *source, size_t count, size_t size) {
    void *block = mem_alloc_raw(cx, count, size);
    return block && count ? memcpy(block, source, count * size) : block;
}

char *mem_string(Context *cx, const char *text) {
    if (!text) text = "";
    return mem_copy(cx, text, strlen(text) + 1, 1);
}

void mem_free(void *block) {
    if (!block) return;
    Header *header = header_of(block);
    Callbacks *callbacks = header->callbacks;
    count_bytes(callbacks, header->size, 0);
    if (header->is_mapped)
        os_free_pages(header, sizeof(Header) + header->size);
    else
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
