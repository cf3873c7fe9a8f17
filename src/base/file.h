// Whole files. Errors begin with the path.
#pragma once

#include "base/array.h"

typedef struct Span {
    const uint8_t *at;
    size_t size;
} Span;

static inline Span span_of(const Bytes *bytes) { return (Span){bytes->at, bytes->count}; }

// Appends a regular file of at most `limit` bytes to `bytes`.
bool file_read(Context *cx, const char *path, size_t limit, Bytes *bytes);

// Writes the pieces, in order, beside `path` and then renames, so an earlier file is replaced whole or not at all.
bool file_write(Context *cx, const char *path, const Span *pieces, size_t piece_count);

typedef struct FolderFile {
    char name[40];
    Span bytes;
} FolderFile;

// Makes the folder if it is missing. No file in it is replaced until all have been written, and others are left alone.
bool folder_write(Context *cx, const char *folder, const FolderFile *files, size_t count);

// For those who hold a file open: `SCOPED(close_variable) int file = open(...)`.
void close_variable(const int *file);
bool write_pieces(int file, const Span *pieces, size_t piece_count); // Leaves errno set on failure.
bool fail_from_errno(Context *cx, lx_status status, const char *path, const char *action);
