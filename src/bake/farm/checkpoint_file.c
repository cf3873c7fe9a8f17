#include "bake/farm/checkpoint_file.h"

#include "base/map.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "LUXSUMS\n"

// Of the library's sources, from cmake/source_hash.cmake. Sums from other kernels, or another layout, would not fit.
extern const uint32_t source_hash;

typedef struct Record {
    uint32_t block, size;
    uint64_t checksum; // Of the above, and the sums that follow.
} Record;

static uint64_t header_checksum(const JournalHeader *header, Span note) {
    return hash_bytes(hash_bytes(0, header, offsetof(JournalHeader, checksum)), note.at, note.size);
}

static uint64_t record_checksum(const Record *record, Span sums) {
    return hash_bytes(hash_bytes(0, record, offsetof(Record, checksum)), sums.at, sums.size);
}

// Sets `whole` to whether the file had that much.
static bool read_at(Context *cx, const Journal *journal, uint64_t offset, void *data, size_t size, bool *whole) {
    size_t done = 0;
    *whole = false;
    for (ssize_t got = 1; done < size && got != 0;) {
        got = pread(journal->file, (char *)data + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno != EINTR) return fail_from_errno(cx, LX_ERROR_IO, journal->path, "read");
        if (got > 0) done += (size_t)got;
    }
    *whole = done == size;
    return true;
}

static bool read_bytes(Context *cx, const Journal *journal, uint64_t offset, size_t size, Bytes *bytes, bool *whole) {
    if (!array_reserve(cx, bytes, size + 1)) return false;
    bytes->count = size;
    return read_at(cx, journal, offset, bytes->at, size, whole);
}

static bool write_at_end(Context *cx, Journal *journal, Span head, Span body) {
    if (lseek(journal->file, (off_t)journal->end, SEEK_SET) < 0 ||
        !write_pieces(journal->file, (Span[]){head, body}, 2))
        return fail_from_errno(cx, LX_ERROR_IO, journal->path, "write");
    journal->end += head.size + body.size;
    return true;
}

static bool open_file(Context *cx, Journal *journal, const char *path, int flags) {
    journal->path = path;
    if (!may_access_file(cx, flags == O_RDONLY ? LX_FILE_READ : LX_FILE_WRITE, path)) return false;
    journal->file = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    struct stat status;
    if (journal->file < 0 || fstat(journal->file, &status))
        return fail_from_errno(cx, errno == ENOENT ? LX_ERROR_NOT_FOUND : LX_ERROR_IO, path,
                               flags == O_RDONLY ? "read" : "write");
    return S_ISREG(status.st_mode) || fail(cx, LX_ERROR_IO, "%s: is not a regular file", path);
}

typedef enum HeaderKind { HEADER_SOUND, HEADER_DAMAGED, HEADER_OF_OTHER_BUILD, HEADER_FOREIGN } HeaderKind;

// Any but a sound header is left as zeros. An empty file counts as a journal that was cut off.
static bool read_header(Context *cx, Journal *journal, HeaderKind *kind) {
    JournalHeader header = {.magic = MAGIC};
    bool whole;
    if (!read_at(cx, journal, 0, &header, sizeof header, &whole)) return false;
    *kind = memcmp(header.magic, MAGIC, sizeof header.magic) != 0 ? HEADER_FOREIGN : HEADER_DAMAGED;
    if (*kind == HEADER_FOREIGN || !whole || header.note_size > MAX_NOTE_SIZE || header.shard >= header.shard_count)
        return true;
    if (!read_bytes(cx, journal, sizeof header, header.note_size, &journal->note, &whole)) return false;
    if (!whole || header.checksum != header_checksum(&header, span_of(&journal->note))) return true;
    *kind = header.build == source_hash ? HEADER_SOUND : HEADER_OF_OTHER_BUILD;
    if (*kind != HEADER_SOUND) return true;
    journal->header = header;
    journal->end = sizeof header + header.note_size;
    return true;
}

bool journal_open(Context *cx, Journal *journal, const char *path) {
    static const char *const faults[] = {[HEADER_DAMAGED] = "is cut off or damaged",
                                         [HEADER_OF_OTHER_BUILD] =
                                             "was traced by another build of Luxel, and only that one can merge it",
                                         [HEADER_FOREIGN] = "is not a shard"};
    HeaderKind kind;
    return open_file(cx, journal, path, O_RDONLY) && read_header(cx, journal, &kind) &&
           (kind == HEADER_SOUND || fail(cx, LX_ERROR_BAD_FILE, "%s: %s", path, faults[kind]));
}

// It lasts until the file is closed. A file system that has no locks refuses nobody.
static bool lock(const Journal *journal) {
    return flock(journal->file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool journal_open_to_write(Context *cx, Journal *journal, const char *path) {
    HeaderKind kind;
    if (!open_file(cx, journal, path, O_RDWR | O_CREAT)) return false;
    if (!lock(journal)) return fail(cx, LX_ERROR_IO, "%s: another bake is writing it", path);
    if (!read_header(cx, journal, &kind)) return false;
    if (kind == HEADER_OF_OTHER_BUILD)
        log_info(cx, "%s is from another build of Luxel, so the bake starts afresh", path);
    return kind != HEADER_FOREIGN || fail(cx, LX_ERROR_BAD_FILE, "%s: is not a checkpoint", path);
}

// Opens a file that is to be replaced or removed. One that is missing is left closed.
static bool open_earlier(Context *cx, Journal *journal, const char *path, HeaderKind *kind) {
    Context attempt = context_fork(cx);
    if (open_file(&attempt, journal, path, O_RDWR)) return read_header(cx, journal, kind);
    if (attempt.error.status == LX_ERROR_NOT_FOUND) return true;
    cx->error = attempt.error;
    return false;
}

bool journal_may_replace(Context *cx, const char *path) {
    SCOPED(journal_close) Journal earlier = JOURNAL_CLOSED;
    HeaderKind kind = HEADER_DAMAGED;
    return open_earlier(cx, &earlier, path, &kind) &&
           (kind != HEADER_FOREIGN ||
            fail(cx, LX_ERROR_IO, "%s: is not a shard, and a shard would overwrite it", path));
}

bool journal_rename(Context *cx, const Journal *journal, const char *path) {
    return journal_may_replace(cx, path) &&
           (rename(journal->path, path) == 0 || fail_from_errno(cx, LX_ERROR_IO, path, "write"));
}

bool journal_remove(Context *cx, const char *path) {
    SCOPED(journal_close) Journal earlier = JOURNAL_CLOSED;
    HeaderKind kind = HEADER_FOREIGN;
    return open_earlier(cx, &earlier, path, &kind) && (kind == HEADER_FOREIGN || !lock(&earlier) || unlink(path) == 0 ||
                                                       fail_from_errno(cx, LX_ERROR_IO, path, "remove"));
}

void journal_close(Journal *journal) {
    close_variable(&journal->file);
    array_free(&journal->note);
    *journal = JOURNAL_CLOSED;
}

bool journal_restart(Context *cx, Journal *journal, JournalHeader header, Span note) {
    memcpy(header.magic, MAGIC, sizeof header.magic);
    header.build = source_hash;
    header.note_size = (uint32_t)note.size;
    header.checksum = header_checksum(&header, note);
    journal->header = header;
    journal->end = 0;
    // Emptied first, so that no old record can ever follow the new header.
    return journal_sync(cx, journal) &&
           write_at_end(cx, journal, (Span){(const uint8_t *)&header, sizeof header}, note);
}

bool journal_read(Context *cx, Journal *journal, size_t most_bytes, uint32_t *block, Bytes *sums) {
    *block = UINT32_MAX;
    Record record;
    bool whole;
    if (!read_at(cx, journal, journal->end, &record, sizeof record, &whole)) return false;
    if (!whole || record.size > most_bytes) return true;
    if (!read_bytes(cx, journal, journal->end + sizeof record, record.size, sums, &whole)) return false;
    if (!whole || record.checksum != record_checksum(&record, span_of(sums))) return true;
    journal->end += sizeof record + record.size;
    *block = record.block;
    return true;
}

bool journal_append(Context *cx, Journal *journal, uint32_t block, Span sums) {
    Record record = {block, (uint32_t)sums.size, 0};
    record.checksum = record_checksum(&record, sums);
    return write_at_end(cx, journal, (Span){(const uint8_t *)&record, sizeof record}, sums);
}

bool journal_sync(Context *cx, Journal *journal) {
    return (ftruncate(journal->file, (off_t)journal->end) == 0 && fdatasync(journal->file) == 0) ||
           fail_from_errno(cx, LX_ERROR_IO, journal->path, "write");
}
