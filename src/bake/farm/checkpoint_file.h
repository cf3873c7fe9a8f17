// The file to which a bake appends the blocks that it has traced. A shard is a complete checkpoint file.
//
// docs/file-format.md has the format. Errors begin with the path.
#pragma once

#include "base/file.h"

#define MAX_NOTE_SIZE (1 << 20)

typedef struct CheckpointHeader {
    char magic[8];
    uint64_t fingerprint;        // Of the bake.
    uint64_t device;             // A hash of the name of the device that began it.
    uint32_t shard, shard_count; // From 0.
    uint32_t build;              // The hash of the sources of the library that wrote it.
    uint32_t note_size;
    uint64_t checksum; // Of all the above, and the note that follows.
} CheckpointHeader;

// All zeros is a closed one.
typedef struct CheckpointFile {
    const char *path;
    OsFile handle;
    uint64_t end; // The offset after the last record that was read whole, or written.
    CheckpointHeader header;
    Bytes note;
} CheckpointFile;

// Reads the header and the note. `file` starts closed, and is to be closed even after a failure.
bool checkpoint_file_open(Context *cx, CheckpointFile *file, const char *path);
void checkpoint_file_close(CheckpointFile *file);

// Opens or creates a file that nobody else is writing, and reads its header, which is all zeros if it has none
// from this build. It refuses a file of another kind.
bool checkpoint_file_open_to_write(Context *cx, CheckpointFile *file, const char *path);
// The same, and sets `busy` if it fails because somebody else is.
bool checkpoint_file_try_to_write(Context *cx, CheckpointFile *file, const char *path, bool *busy);

// Refuses a path that holds anything but a checkpoint file, or holds another shard of the set: it would be lost.
// `replaced` becomes the file's header, which is all zeros if it has none from this build.
bool checkpoint_file_may_replace(Context *cx, const char *path, uint32_t shard, uint32_t shard_count,
                                 CheckpointHeader *replaced);
bool checkpoint_file_rename(Context *cx, const CheckpointFile *file, const char *path); // Checks that first.

// Removes the file if it is a checkpoint file that nobody is writing.
bool checkpoint_file_remove(Context *cx, const char *path);

// Empties the file and gives it this header, whose magic, build, note size and checksum are filled in.
bool checkpoint_file_restart(Context *cx, CheckpointFile *file, CheckpointHeader header, Span note);

// Sets `block` to UINT32_MAX at the end, and at a record that is cut off, damaged or longer than `most_bytes`.
bool checkpoint_file_read(Context *cx, CheckpointFile *file, size_t most_bytes, uint32_t *block, Bytes *sums);

// After the last record that was read or written. checkpoint_file_sync() drops whatever lay beyond, and waits for the
// disk.
bool checkpoint_file_append(Context *cx, CheckpointFile *file, uint32_t block, Span sums);
bool checkpoint_file_sync(Context *cx, CheckpointFile *file);
