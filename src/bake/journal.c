#include "bake/journal.h"

#include "base/map.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "LUXSUMS\n"
#define VERSION 1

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
    journal->file = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    struct stat status;
    if (journal->file < 0 || fstat(journal->file, &status))
        return fail_from_errno(cx, errno == ENOENT ? LX_ERROR_NOT_FOUND : LX_ERROR_IO, path,
                               flags == O_RDONLY ? "read" : "write");
    return S_ISREG(status.st_mode) || fail(cx, LX_ERROR_IO, "%s: is not a regular file", path);
}

// A header that is cut off, damaged or of another version is left as zeros. `foreign` is a file with other magic.
static bool read_header(Context *cx, Journal *journal, bool *foreign) {
    JournalHeader header = {.magic = MAGIC};
    bool whole;
    if (!read_at(cx, journal, 0, &header, sizeof header, &whole)) return false;
    *foreign = memcmp(header.magic, MAGIC, sizeof header.magic) != 0;
    if (*foreign || !whole || header.version != VERSION || header.note_size > MAX_NOTE_SIZE ||
        header.shard >= header.shard_count)
        return true;
    if (!read_bytes(cx, journal, sizeof header, header.note_size, &journal->note, &whole)) return false;
    if (!whole || header.checksum != header_checksum(&header, span_of(&journal->note))) return true;
    journal->header = header;
    journal->end = sizeof header + header.note_size;
    return true;
}

bool journal_open(Context *cx, Journal *journal, const char *path) {
    bool foreign;
    if (!open_file(cx, journal, path, O_RDONLY) || !read_header(cx, journal, &foreign)) return false;
    return journal->end || fail(cx, LX_ERROR_BAD_FILE, "%s: %s", path,
                                foreign ? "is not a shard" : "is cut off or damaged, or is a shard of another release");
}

bool journal_open_to_write(Context *cx, Journal *journal, const char *path) {
    bool foreign;
    if (!open_file(cx, journal, path, O_RDWR | O_CREAT)) return false;
    if (flock(journal->file, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        return fail(cx, LX_ERROR_IO, "%s: another bake is writing it", path);
    return read_header(cx, journal, &foreign) &&
           (!foreign || fail(cx, LX_ERROR_BAD_FILE, "%s: is not a checkpoint", path));
}

void journal_close(Journal *journal) {
    close_variable(&journal->file);
    array_free(&journal->note);
    *journal = JOURNAL_CLOSED;
}

bool journal_restart(Context *cx, Journal *journal, JournalHeader header, Span note) {
    memcpy(header.magic, MAGIC, sizeof header.magic);
    header.version = VERSION;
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
