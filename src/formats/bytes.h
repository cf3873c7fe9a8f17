// Little-endian numbers in files, at any alignment.
#pragma once

#include "base/file.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are read and written in the host's byte order");

static inline uint32_t load_u32(const uint8_t *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint64_t load_u64(const uint8_t *at) { return load_u32(at) | (uint64_t)load_u32(at + 4) << 32; }

static inline bool span_holds(Span span, uint64_t offset, uint64_t size) {
    return offset <= span.size && size <= span.size - offset;
}

// Takes the first `size` bytes off a span. Null if it has too few.
static inline const uint8_t *span_take(Span *span, size_t size) {
    if (size > span->size) return NULL;
    *span = (Span){span->at + size, span->size - size};
    return span->at - size;
}

static inline bool span_has_at(Span span, size_t offset, const char *text) {
    return span_holds(span, offset, strlen(text)) && !memcmp(span.at + offset, text, strlen(text));
}

// Whether a file claims so high a compression ratio that it should be decoded once without storing the result, before
// memory is allocated for it. This guards against decompression bombs, and real files rarely need it.
static inline bool is_suspiciously_dense(uint64_t decoded_size, size_t file_size) {
    return decoded_size > (64u << 20) && decoded_size / 64 > file_size;
}
