#include "base/memory.h"

#include "base/host.h"

#include <string.h>

// Stands before every block, so that freeing needs no context.
typedef struct Header {
    _Alignas(16) Host *host;
    size_t size;
} Header;

static void count_bytes(Host *host, size_t freed, size_t taken) {
    size_t live = atomic_fetch_add(&host->live_bytes, taken - freed) + taken - freed;
    size_t peak = host->peak_bytes;
    while (live > peak && !atomic_compare_exchange_weak(&host->peak_bytes, &peak, live)) continue;
}

void *mem_resize(Context *cx, void *block, size_t count, size_t size) {
    Host *host = cx->host;
    Header *header = block ? (Header *)block - 1 : NULL;
    size_t old_bytes = header ? header->size : 0;
    size_t bytes;
    bool absurd = __builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2;
    header = absurd ? NULL : host->allocate(host->allocate_user, header, sizeof(Header) + bytes);
    if (!header) {
        error_set(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, asking for %.0f bytes", (double)count * (double)size);
        return NULL;
    }
    *header = (Header){host, bytes};
    count_bytes(host, old_bytes, bytes);
    return header + 1;
}

void *mem_alloc(Context *cx, size_t count, size_t size) {
    void *block = mem_resize(cx, NULL, count, size);
    return block ? memset(block, 0, count * size) : NULL;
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
    Host *host = header->host;
    count_bytes(host, header->size, 0);
    host->allocate(host->allocate_user, header, 0);
}

size_t mem_live_bytes(const Context *cx) { return cx->host->live_bytes; }
size_t mem_peak_bytes(const Context *cx) { return cx->host->peak_bytes; }

void *shared_create(Context *cx, size_t size, void (*clear)(void *object)) {
    Shared *shared = mem_alloc(cx, 1, size);
    if (shared) *shared = (Shared){.holders = 1, .clear = clear};
    return shared;
}

void *retain(const void *object) {
    Shared *shared = (Shared *)object;
    if (shared) shared->holders++;
    return shared;
}

void release(const void *object) {
    Shared *shared = (Shared *)object;
    if (!shared || --shared->holders) return;
    if (shared->clear) shared->clear(shared);
    mem_free(shared);
}

static void *pointer_in(const void *variable) {
    void *pointer;
    memcpy(&pointer, variable, sizeof pointer);
    return pointer;
}

void free_variable(void *variable) { mem_free(pointer_in(variable)); }
void release_variable(void *variable) { release(pointer_in(variable)); }

void *retain_in_cache(const void *object) {
    if (object) ((Shared *)object)->caches++;
    return retain(object);
}

void release_from_cache(const void *object) {
    if (object) ((Shared *)object)->caches--;
    release(object);
}

bool is_only_cached(const void *object) { return ((Shared *)object)->holders == ((Shared *)object)->caches; }
