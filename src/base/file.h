// Reading and writing whole files. Errors begin with the path.
#pragma once

#include "base/array.h"
#include "os/file.h"

typedef struct Span {
    const uint8_t *at;
    size_t size;
} Span;

static inline Span span_of(const Bytes *bytes) { return (Span){bytes->at, bytes->count}; }

// Appends a regular file of at most `limit` bytes to `bytes`.
bool file_read(Context *cx, const char *path, size_t limit, Bytes *bytes);

// Writes the pieces, in order, to a temporary file beside `path` and renames it, so an earlier file is replaced whole
// or not at all. A device or a pipe is written to directly.
bool file_write(Context *cx, const char *path, const Span *pieces, size_t piece_count);

// Fails if file_write() would be refused the file or its folder. It leaves both as they are.
bool file_check_writable(Context *cx, const char *path);

typedef struct FolderFile {
    char name[40];
    Span bytes;
} FolderFile;

// Makes the folder if it is missing. No file in it is replaced until all have been written, and others are left alone.
bool folder_write(Context *cx, const char *folder, const FolderFile *files, size_t count);

// For code that keeps a file open, as `SCOPED(os_file_close) OsFile file = {0}`.
// Asks the program's file callback, and opens a regular file. `file` is to be closed even after a failure.
bool file_open(Context *cx, OsFile *file, const char *path, OsOpenMode mode);
bool write_pieces(OsFile file, const Span *pieces, size_t piece_count); // Leaves errno set on failure.
bool fail_from_errno(Context *cx, lx_status status, const char *path, const char *action);
