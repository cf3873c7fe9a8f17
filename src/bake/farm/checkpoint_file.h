// A journal: a file to which a bake appends the blocks that it has traced. Checkpoints and shards are both journals.
//
// docs/farms.md has the format. Errors begin with the path.
#pragma once

#include "base/file.h"

#define MAX_NOTE_SIZE (1 << 20)

typedef struct JournalHeader {
    char magic[8];
    uint64_t fingerprint;        // Of the bake.
    uint64_t device;             // A hash of the name of the device that began it.
    uint32_t shard, shard_count; // From 0.
    uint32_t build;              // The hash of the sources of the library that wrote it.
    uint32_t note_size;
    uint64_t checksum; // Of all the above, and the note that follows.
} JournalHeader;

typedef struct Journal {
    const char *path;
    int file;
    uint64_t end; // Of what has been read whole, or written.
    JournalHeader header;
    Bytes note;
} Journal;
#define JOURNAL_CLOSED ((Journal){.file = -1})

// Reads the header and the note. `journal` starts as JOURNAL_CLOSED, and is to be closed even after a failure.
bool journal_open(Context *cx, Journal *journal, const char *path);
void journal_close(Journal *journal);

// Opens or creates a file that nobody else is writing, and reads its header, which is all zeros if it has none
// from this build. It refuses a file of another kind.
bool journal_open_to_write(Context *cx, Journal *journal, const char *path);

// Refuses a path that holds anything but a journal, since putting one there would lose it.
bool journal_may_replace(Context *cx, const char *path);
bool journal_rename(Context *cx, const Journal *journal, const char *path); // Checks that first.

// Removes the file if it is a journal that nobody is writing.
bool journal_remove(Context *cx, const char *path);

// Empties the journal and gives it this header, whose magic, build, note size and checksum are filled in.
bool journal_restart(Context *cx, Journal *journal, JournalHeader header, Span note);

// Sets `block` to UINT32_MAX at the end, and at a record that is cut off, damaged or longer than `most_bytes`.
bool journal_read(Context *cx, Journal *journal, size_t most_bytes, uint32_t *block, Bytes *sums);

// After the last record that was read or written. journal_sync() drops whatever lay beyond, and waits for the disk.
bool journal_append(Context *cx, Journal *journal, uint32_t block, Span sums);
bool journal_sync(Context *cx, Journal *journal);
