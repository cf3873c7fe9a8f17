#include "formats/zstandard.h"

#include "base/pool.h"
#include "base/vector.h"
#include "formats/bytes.h"

#include <zstd.h>
#include <zstd_errors.h>

#define MAX_WORKERS 8 // Each takes several MiB.

static bool check(Context *cx, size_t result) {
    if (!ZSTD_isError(result)) return true;
    bool memory = ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation;
    return fail(cx, memory ? LX_ERROR_OUT_OF_MEMORY : LX_ERROR_BAD_FILE, "Zstandard: %s", ZSTD_getErrorName(result));
}

static void free_packer(ZSTD_CCtx **packer) { ZSTD_freeCCtx(*packer); }

// Zstandard gives the same bytes for any number of workers from 1, and where it was built without them it refuses the
// setting and works alone.
bool zstandard_compress(Context *cx, Span plain, int level, Bytes *file) {
    SCOPED(free_packer) ZSTD_CCtx *packer = ZSTD_createCCtx();
    if (!packer) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, packing an image");
    ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(packer, ZSTD_c_nbWorkers, (int)minu(pool_threads(cx->pool), MAX_WORKERS));
    ZSTD_inBuffer in = {plain.at, plain.size, 0};
    size_t room = plain.size < ZSTD_CStreamOutSize() ? ZSTD_compressBound(plain.size) : ZSTD_CStreamOutSize();
    for (size_t pending = 1; pending;) {
        if (!array_reserve(cx, file, file->count + room)) return false;
        ZSTD_outBuffer out = {file->at, file->capacity, file->count};
        pending = ZSTD_compressStream2(packer, &out, &in, ZSTD_e_end);
        if (!check(cx, pending)) return false;
        file->count = out.pos;
    }
    return true;
}

static bool check_unpacked(Context *cx, size_t result, size_t size) {
    return check(cx, result) &&
           (result == size || fail(cx, LX_ERROR_BAD_FILE, "Zstandard: the data is not of the image's size"));
}

// Unpacks in little memory, to see that there are `size` bytes.
static bool try_out(Context *cx, Span packed, size_t size) {
    OWNED uint8_t *scratch = NEW(cx, uint8_t, ZSTD_DStreamOutSize());
    if (!scratch) return false;
    ZSTD_DStream *stream = ZSTD_createDStream();
    if (!stream) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, unpacking an image");
    ZSTD_inBuffer in = {packed.at, packed.size, 0};
    size_t total = 0, result = 0;
    while (in.pos < in.size && total <= size && !ZSTD_isError(result)) {
        ZSTD_outBuffer out = {scratch, ZSTD_DStreamOutSize(), 0};
        result = ZSTD_decompressStream(stream, &out, &in);
        total += out.pos;
    }
    ZSTD_freeDStream(stream);
    return check(cx, result) && check_unpacked(cx, total, size);
}

void *zstandard_decompress(Context *cx, Span packed, size_t size) {
    if (is_suspiciously_dense(size, packed.size) && !try_out(cx, packed, size)) return NULL;
    OWNED void *plain = mem_alloc_raw(cx, size, 1);
    return plain && check_unpacked(cx, ZSTD_decompress(plain, size, packed.at, packed.size), size) ? TAKE(plain) : NULL;
}
