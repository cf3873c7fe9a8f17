#include "bake/farm/checkpoint_file.h"

#include "base/map.h"

#include <string.h>

#define MAGIC "LUXSUMS\n"

// Of the library's sources, from cmake/source_hash.cmake. Sums from other kernels, or another layout, would not fit.
extern const uint32_t source_hash;

typedef struct Record {
    uint32_t block, size;
    uint64_t checksum; // Of the above, and the sums that follow.
} Record;

static uint64_t header_checksum(const CheckpointHeader *header, Span note) {
    return hash_bytes(hash_bytes(0, header, offsetof(CheckpointHeader, checksum)), note.at, note.size);
}

static uint64_t record_checksum(const Record *record, Span sums) {
    return hash_bytes(hash_bytes(0, record, offsetof(Record, checksum)), sums.at, sums.size);
}

// Sets `whole` to whether the file had that much.
static bool read_at(Context *cx, const CheckpointFile *file, uint64_t offset, void *data, size_t size, bool *whole) {
    size_t done = 0;
    *whole = false;
    if (!os_file_read_at(file->handle, offset, data, size, &done))
        return fail_from_errno(cx, LX_ERROR_IO, file->path, "read");
    *whole = done == size;
    return true;
}

static bool read_bytes(Context *cx, const CheckpointFile *file, uint64_t offset, size_t size, Bytes *bytes,
                       bool *whole) {
    if (!array_reserve(cx, bytes, size + 1)) return false;
    bytes->count = size;
    return read_at(cx, file, offset, bytes->at, size, whole);
}

static bool write_at_end(Context *cx, CheckpointFile *file, Span head, Span body) {
    if (!os_file_seek(file->handle, file->end) || !write_pieces(file->handle, (Span[]){head, body}, 2))
        return fail_from_errno(cx, LX_ERROR_IO, file->path, "write");
    file->end += head.size + body.size;
    return true;
}

static bool open_file(Context *cx, CheckpointFile *file, const char *path, OsOpenMode mode) {
    file->path = path;
    return file_open(cx, &file->handle, path, mode);
}

typedef enum HeaderKind { HEADER_VALID, HEADER_DAMAGED, HEADER_OF_OTHER_BUILD, HEADER_FOREIGN } HeaderKind;

// Any but a valid header is left as zeros. An empty file counts as a checkpoint that was cut off.
static bool read_header(Context *cx, CheckpointFile *file, HeaderKind *kind) {
    CheckpointHeader header = {.magic = MAGIC};
    bool whole;
    if (!read_at(cx, file, 0, &header, sizeof header, &whole)) return false;
    *kind = memcmp(header.magic, MAGIC, sizeof header.magic) != 0 ? HEADER_FOREIGN : HEADER_DAMAGED;
    if (*kind == HEADER_FOREIGN || !whole || header.note_size > MAX_NOTE_SIZE || header.shard >= header.shard_count)
        return true;
    if (!read_bytes(cx, file, sizeof header, header.note_size, &file->note, &whole)) return false;
    if (!whole || header.checksum != header_checksum(&header, span_of(&file->note))) return true;
    *kind = header.build == source_hash ? HEADER_VALID : HEADER_OF_OTHER_BUILD;
    if (*kind != HEADER_VALID) return true;
    file->header = header;
    file->end = sizeof header + header.note_size;
    return true;
}

bool checkpoint_file_open(Context *cx, CheckpointFile *file, const char *path) {
    static const char *const faults[] = {[HEADER_DAMAGED] = "is cut off or damaged",
                                         [HEADER_OF_OTHER_BUILD] =
                                             "was traced by another build of Luxel, and only that one can merge it",
                                         [HEADER_FOREIGN] = "is not a shard"};
    HeaderKind kind;
    return open_file(cx, file, path, OS_OPEN_READ) && read_header(cx, file, &kind) &&
           (kind == HEADER_VALID || fail(cx, LX_ERROR_BAD_FILE, "%s: %s", path, faults[kind]));
}

bool checkpoint_file_open_to_write(Context *cx, CheckpointFile *file, const char *path) {
    return checkpoint_file_try_to_write(cx, file, path, &(bool){false});
}

bool checkpoint_file_try_to_write(Context *cx, CheckpointFile *file, const char *path, bool *busy) {
    HeaderKind kind;
    if (!open_file(cx, file, path, OS_OPEN_UPDATE_OR_CREATE)) return false;
    *busy = !os_file_try_lock(file->handle);
    if (*busy) return fail(cx, LX_ERROR_IO, "%s: another bake is writing it", path);
    if (!read_header(cx, file, &kind)) return false;
    if (kind == HEADER_OF_OTHER_BUILD)
        log_info(cx, "%s is from another build of Luxel, so the bake starts afresh", path);
    return kind != HEADER_FOREIGN || fail(cx, LX_ERROR_BAD_FILE, "%s: is not a checkpoint", path);
}

// Opens a file that is to be replaced or removed. One that is missing is left closed.
static bool open_earlier(Context *cx, CheckpointFile *file, const char *path, HeaderKind *kind) {
    Context attempt = context_fork(cx);
    if (open_file(&attempt, file, path, OS_OPEN_UPDATE)) return read_header(cx, file, kind);
    if (attempt.error.status == LX_ERROR_NOT_FOUND) return true;
    cx->error = attempt.error;
    return false;
}

bool checkpoint_file_may_replace(Context *cx, const char *path, uint32_t shard, uint32_t shard_count,
                                 CheckpointHeader *replaced) {
    SCOPED(checkpoint_file_close) CheckpointFile earlier = {0};
    HeaderKind kind = HEADER_DAMAGED;
    if (!open_earlier(cx, &earlier, path, &kind)) return false;
    *replaced = earlier.header;
    if (kind == HEADER_VALID && earlier.header.shard_count == shard_count && earlier.header.shard != shard)
        return fail(cx, LX_ERROR_IO, "%s: holds shard %u/%u; give each shard a file of its own", path,
                    earlier.header.shard + 1, shard_count);
    return kind != HEADER_FOREIGN || fail(cx, LX_ERROR_IO, "%s: is not a shard, and a shard would overwrite it", path);
}

bool checkpoint_file_rename(Context *cx, const CheckpointFile *file, const char *path) {
    return checkpoint_file_may_replace(cx, path, file->header.shard, file->header.shard_count,
                                       &(CheckpointHeader){0}) &&
           (os_rename(file->path, path) || fail_from_errno(cx, LX_ERROR_IO, path, "write"));
}

bool checkpoint_file_remove(Context *cx, const char *path) {
    SCOPED(checkpoint_file_close) CheckpointFile earlier = {0};
    HeaderKind kind = HEADER_FOREIGN;
    return open_earlier(cx, &earlier, path, &kind) &&
           (kind == HEADER_FOREIGN || !os_file_try_lock(earlier.handle) || os_remove_file(path) ||
            fail_from_errno(cx, LX_ERROR_IO, path, "remove"));
}

void checkpoint_file_close(CheckpointFile *file) {
    os_file_close(&file->handle);
    array_free(&file->note);
    *file = (CheckpointFile){0};
}

bool checkpoint_file_restart(Context *cx, CheckpointFile *file, CheckpointHeader header, Span note) {
    memcpy(header.magic, MAGIC, sizeof header.magic);
    header.build = source_hash;
    header.note_size = (uint32_t)note.size;
    header.checksum = header_checksum(&header, note);
    file->header = header;
    file->end = 0;
    // Emptied first, so that no old record can ever follow the new header.
    return checkpoint_file_sync(cx, file) &&
           write_at_end(cx, file, (Span){(const uint8_t *)&header, sizeof header}, note);
}

bool checkpoint_file_read(Context *cx, CheckpointFile *file, size_t most_bytes, uint32_t *block, Bytes *sums) {
    *block = UINT32_MAX;
    Record record;
    bool whole;
    if (!read_at(cx, file, file->end, &record, sizeof record, &whole)) return false;
    if (!whole || record.size > most_bytes) return true;
    if (!read_bytes(cx, file, file->end + sizeof record, record.size, sums, &whole)) return false;
    if (!whole || record.checksum != record_checksum(&record, span_of(sums))) return true;
    file->end += sizeof record + record.size;
    *block = record.block;
    return true;
}

bool checkpoint_file_append(Context *cx, CheckpointFile *file, uint32_t block, Span sums) {
    Record record = {block, (uint32_t)sums.size, 0};
    record.checksum = record_checksum(&record, sums);
    return write_at_end(cx, file, (Span){(const uint8_t *)&record, sizeof record}, sums);
}

bool checkpoint_file_sync(Context *cx, CheckpointFile *file) {
    return (os_file_truncate(file->handle, file->end) && os_file_sync(file->handle)) ||
           fail_from_errno(cx, LX_ERROR_IO, file->path, "write");
}
